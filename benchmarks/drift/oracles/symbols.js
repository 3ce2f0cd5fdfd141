// The definitions in JavaScript and TypeScript files, by the TypeScript compiler. Paths come on standard input.
const fs = require("fs");
const ts = require(process.argv[2]);
const K = ts.SyntaxKind;

function spell(node, out) {
  if (ts.isParenthesizedExpression(node)) return spell(node.expression, out);
  if (ts.isParenthesizedTypeNode(node)) return spell(node.type, out);
  if (node.kind === K.EmptyStatement || node.kind === K.SemicolonClassElement) return out;
  const isKey = node.parent.name === node;
  if (ts.isIdentifier(node) || ts.isPrivateIdentifier(node) || (isKey && ts.isStringLiteral(node))) {
    out.push(node.text);
    return out;
  }
  // forEachChild passes over these.
  const flags = ts.isVariableDeclarationList(node) ? node.flags & ts.NodeFlags.BlockScoped : "";
  out.push(`(${node.kind}:${node.operator ?? node.token ?? node.keywordToken ?? ""}:${flags}`);
  if (typeof node.text === "string") out.push(Buffer.from(node.text).toString("hex"));
  ts.forEachChild(node, (child) => void spell(child, out));
  out.push(")");
  return out;
}

function symbols(path) {
  const file = ts.createSourceFile(path, fs.readFileSync(path, "utf8"), ts.ScriptTarget.Latest, true);
  if (file.parseDiagnostics.length) return null;
  const line = (position) => file.getLineAndCharacterOfPosition(position).line + 1;
  const found = [];
  const add = (node, name, kind, owner = "") => {
    const at = { line: line((name ?? node).getStart()), first: line(node.getStart()), last: line(node.end) };
    found.push({ name: owner + (name?.text ?? "constructor"), kind, ...at, code: spell(node, []).join(" ") });
  };
  for (const node of file.statements) {
    if (ts.isFunctionDeclaration(node) && node.name) add(node, node.name, "function");
    if (ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node) || ts.isEnumDeclaration(node)) {
      add(node, node.name, "type");
    }
    if (ts.isVariableStatement(node) && node.declarationList.declarations.length === 1) {
      const { name, initializer } = node.declarationList.declarations[0];
      const isImport = /^require\(/.test(initializer?.getText() ?? "");
      if (ts.isIdentifier(name) && node.declarationList.flags & ts.NodeFlags.Const && !isImport) add(node, name, "constant");
    }
    if (ts.isClassDeclaration(node) && node.name) {
      add(node, node.name, "class");
      for (const member of node.members) {
        const isMethod = ts.isMethodDeclaration(member) || ts.isAccessor(member);
        if (ts.isConstructorDeclaration(member) || (isMethod && !ts.isComputedPropertyName(member.name))) {
          add(member, member.name, "method", `${node.name.text}.`);
        }
      }
    }
  }
  return found;
}

const paths = fs.readFileSync(0, "utf8").split("\n").filter(Boolean);
console.log(JSON.stringify(Object.fromEntries(paths.map((path) => [path, symbols(path)]))));
