// Where each name in some TypeScript files leads, by the compiler. One JSON list a line, as in compilers.py.
const [compiler, ...paths] = process.argv.slice(2);
const ts = require(compiler);
const options = { target: ts.ScriptTarget.ESNext, moduleResolution: ts.ModuleResolutionKind.Bundler, strict: true, types: [] };
const program = ts.createProgram(paths, options);
const checker = program.getTypeChecker();
const lineOf = (node) => node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1;

function isUse(node) {
  const parent = node.parent;
  if (ts.isPropertyAccessExpression(parent)) return true;
  return parent.name !== node && !ts.findAncestor(node, (each) => ts.isTypeNode(each) || ts.isImportOrExportSpecifier(each));
}

function isAbstract(declaration) {
  const isSignature = ts.isMethodSignature(declaration) || ts.isPropertySignature(declaration);
  const isOurs = !declaration.getSourceFile().isDeclarationFile;
  return isOurs && (isSignature || Boolean(ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.Abstract));
}

function visit(node) {
  if (ts.isMemberName(node) && isUse(node)) {
    let symbol = checker.getSymbolAtLocation(node);
    if (symbol?.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
    for (const each of symbol?.declarations ?? []) {
      const use = [node.getSourceFile().fileName, lineOf(node), node.text];
      console.log(JSON.stringify([...use, each.getSourceFile().fileName, lineOf(each.name ?? each), isAbstract(each)]));
    }
  }
  ts.forEachChild(node, visit);
}

for (const path of paths) visit(program.getSourceFile(path));
