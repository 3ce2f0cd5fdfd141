"""What each file defines, according to tools that share no code with cued."""

import ast
import json
import os
import re
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, String

from benchmarks.drift.corpus import GO, fetch, run, tools

_PROGRAMS = Path(__file__).with_name("oracles")
_PYTHON_BLOCKS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Definition(NamedTuple):
    name: str
    kind: str
    line: int
    spans: tuple[tuple[int, int], ...]
    code: str  # a spelling that is the same exactly when the code is

    @property
    def leaf(self) -> str:
        return self.name.rpartition(".")[2]

    def text(self, source: str) -> str:
        lines = source.split("\n")
        return "\n".join(line for first, last in self.spans for line in lines[first - 1 : last])


Definitions = dict[str, dict[str, Definition]]  # by path and name; a file that does not parse is left out


def definitions(folder: Path, language: str, files: dict[str, str]) -> Definitions:
    if language in ("python", "rust"):
        read = _python if language == "python" else _rust
        found = {path: read(text) for path, text in files.items()}
    elif language in ("c", "cpp"):
        found = _by_ctags(language, files)
    elif language in ("kotlin", "swift"):
        found = {path: _by_braces(language, text) for path, text in files.items()}
    else:
        found = _by_program(folder, language, files)
    return {path: _merge_overloads(each) for path, each in found.items() if each is not None}


@cache
def lex(language: str, text: str) -> list[tuple[int, object, str]]:
    """The offset, type and text of each token, by Pygments."""
    return list(get_lexer_by_name(language).get_tokens_unprocessed(text))


def _merge_overloads(found: list[dict]) -> dict[str, Definition]:
    merged: dict[str, Definition] = {}
    for each in found:
        earlier = merged.get(each["name"], Definition(each["name"], each["kind"], each["line"], (), ""))
        spans = (*earlier.spans, (each["first"], each["last"]))
        merged[each["name"]] = earlier._replace(spans=spans, code=f"{earlier.code} {each['code']}")
    return merged


def _by_program(folder: Path, language: str, files: dict[str, str]) -> dict[str, list[dict] | None]:
    if language == "go":
        command: list[object] = [_go_oracle(folder)]
    else:
        command = ["node", _PROGRAMS / "symbols.js", tools(folder) / "node_modules" / "typescript"]
    with tempfile.TemporaryDirectory() as scratch:
        write_files(Path(scratch), files)
        return json.loads(run(*command, cwd=Path(scratch), stdin="\n".join(files)))


@cache
def _go_oracle(folder: Path) -> Path:
    root, program = fetch(folder, "conda", "go", GO) / "go", folder / "go-symbols"
    environment = os.environ | {"GOROOT": str(root), "GOCACHE": str(folder / "go-cache"), "CGO_ENABLED": "0"}
    run(root / "bin" / "go", "build", "-buildvcs=false", "-o", program, _PROGRAMS / "symbols.go", env=environment)
    return program


def write_files(root: Path, files: dict[str, str]) -> None:
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")


def _python(text: str) -> list[dict] | None:
    try:
        module = ast.parse(text)
    except SyntaxError:
        return None
    for node in ast.walk(module):
        if isinstance(node, ast.Constant):
            node.kind = None  # the `u` before a string
        if isinstance(getattr(node, "body", None), list):  # docstrings, also those of attributes
            node.body = [each for each in node.body if not _is_string_statement(each)]
    return list(_python_definitions(module, ""))


def _is_string_statement(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


def _python_definitions(parent: ast.AST, owner: str) -> Iterator[dict]:
    for node in ast.iter_child_nodes(parent):
        targets = [node.target] if isinstance(node, ast.AnnAssign) else getattr(node, "targets", [])
        if isinstance(node, _PYTHON_BLOCKS):
            kind = "class" if isinstance(node, ast.ClassDef) else "method" if owner else "function"
            name, first = node.name, min(each.lineno for each in [node, *node.decorator_list])
        elif not owner and len(targets) == 1 and getattr(targets[0], "id", "").isupper():
            kind, name, first = "constant", targets[0].id, node.lineno
        else:
            yield from _python_definitions(node, owner) if not isinstance(node, ast.expr) else ()
            continue
        place = {"line": node.lineno, "first": first, "last": node.end_lineno}
        yield {"name": owner + name, "kind": kind, "code": ast.dump(node), **place}
        if kind == "class":
            yield from _python_definitions(node, f"{owner}{name}.")


def _words_by_line(language: str, text: str) -> list[list[str]]:
    """Without comments and spacing. A string keeps its spaces, and a directive's own are left out."""
    lines: list[list[str]] = [[] for _ in text.split("\n")]
    number = 0
    for _, kind, value in lex(language, text):
        if kind in String:
            lines[number].append(value)
        elif kind not in Comment or kind in (Comment.Preproc, Comment.PreprocFile):
            for at, part in enumerate(value.split("\n")):
                lines[number + at] += re.findall(r'"(?:[^"\\]|\\.)*"|\w+|[^\s\\]', part)
        number += value.count("\n")
    return lines


def _by_ctags(language: str, files: dict[str, str]) -> dict[str, list[dict] | None]:
    """Functions and classes with their prototypes. Only the last part of a name counts, as cued omits namespaces."""
    with tempfile.TemporaryDirectory() as scratch:
        write_files(Path(scratch), files)
        options = ("--output-format=json", "--fields=+ne", "--kinds-C=fpsu", "--kinds-C++=fpsuc", "--if0=yes")
        forced = f"--language-force={'C' if language == 'c' else 'C++'}"
        tags = map(json.loads, run("ctags", *options, forced, "-f-", *files, cwd=Path(scratch)).splitlines())
    words = {path: _words_by_line(language, text) for path, text in files.items()}
    found: dict[str, list[dict]] = {path: [] for path in files}
    for tag in sorted(tags, key=lambda tag: tag["line"]):
        name, lines = tag["name"].replace(" ", ""), words[tag["path"]]
        is_macro = re.fullmatch(r"[A-Z_0-9]+|__anon.*", name)
        if is_macro or "end" not in tag or tag.get("scopeKind") == "function" or "__anon" in tag.get("scope", ""):
            continue
        first = tag["line"]
        while first > 1 and lines[first - 2] and lines[first - 2][-1] not in "{};:" and lines[first - 2][0] != "#":
            first -= 1
        last, is_function = tag["end"], tag["kind"] in ("function", "prototype")
        owner = tag.get("scope", "").rpartition("::")[2] if tag.get("scopeKind") != "namespace" else ""
        kind = "class" if not is_function else "method" if owner else "function"
        code = " ".join(word for line in lines[first - 1 : last] for word in line)
        place = {"line": tag["line"], "first": first, "last": last}
        if "friend" in code.partition("(")[0].split():
            continue  # ctags files it under the namespace, and cued under its class
        found[tag["path"]].append({"name": f"{owner}.{name}".lstrip("."), "kind": kind, "code": code, **place})
    return found


def _by_braces(language: str, text: str) -> list[dict]:
    """Functions and classes outside functions, from Pygments' tokens. One ends where its brackets and its line do."""
    lines, found = _words_by_line(language, text), []
    margins = [len(line) - len(line.lstrip()) for line in text.split("\n")]
    around: list[tuple[str, str, int]] = []
    for at, words in enumerate(lines):
        around = [each for each in around if each[2] >= at]
        head = re.match(
            r"(?:@ \w+ (?:\( .*? \) )?|[a-z]+ )*?(?:(?:fun|func) (?!interface )(?:< .*? > )?(?:[^(=]* \. )?(\w+) [(<]"
            r"|(?<!companion )(class|interface|object|struct|enum|protocol|extension) "
            r"(?!class |func |var )(\w+(?: \. \w+)*))",
            " ".join(words),
        )
        is_value = not head and bool({"val", "var"} & set(words[:8])) and words[-1] == "{"
        if not (head or is_value) or (around and around[-1][1] != "class"):
            continue
        first, last, depth = at, at, 0
        for last in range(at, len(lines)):
            depth += sum(word in ("(", "{") for word in lines[last]) - sum(word in (")", "}") for word in lines[last])
            after = next((later for later in range(last + 1, len(lines)) if lines[later]), last)
            is_head = head and not head[1] and "constructor" in lines[after][:4] and margins[after] == margins[at]
            if lines[last] and depth <= 0 and margins[after] <= margins[at] and not is_head:
                break
        if is_value:  # such as an anonymous object, whose functions belong to no class
            around.append(("", "value", last))
            continue
        while lines[first - 1][:1] == ["@"] and not {"fun", "func", "val", "var", "class"} & set(lines[first - 1]):
            first -= 1
        name = ".".join([*(each[0] for each in around[-1:]), (head[1] or head[3]).replace(" ", "")])
        kind = "class" if head[3] else "method" if around else "function"
        around.append((name, kind, last))
        code = re.sub(r" , (?=[)\]])", " ", " ".join(word for line in lines[first : last + 1] for word in line))
        if head[2] != "extension":
            found.append(
                {"name": name, "kind": kind, "line": at + 1, "first": first + 1, "last": last + 1, "code": code}
            )
    return found


def _rust(text: str) -> list[dict]:
    """Functions at the top level and in `impl` blocks, cut out by the indentation that rustfmt gave them."""
    bare = "".join(
        re.sub(r"[^\n]", "", value) if kind in (Comment.Single, Comment.Multiline, String.Doc) else value
        for _, kind, value in lex("rust", text)
    )
    lines, found, owner = bare.split("\n"), [], None
    head = r"(    )?(?:(?:pub(?:\(.*?\))?|const|unsafe|async|default|extern \"C\") )*fn (\w+)"
    for at, line in enumerate(lines):
        if re.match(r"(unsafe )?impl\b", line):
            while "<" in line and line != (line := re.sub(r"<[^<>]*>", "", line.replace("->", ""))):
                pass
            named = re.search(r"(?:impl| for) &?(?:'\w+ )?(?:mut )?(?:\w+::)*(\w+)( \{|$)", line)
            owner = named and named[1]
        elif line.startswith("}"):
            owner = None
        elif (start := re.match(head, line)) and (owner or not start[1]):
            last = at if line.rstrip().endswith(("}", ";")) else lines.index(f"{start[1] or ''}}}", at)
            first = at
            while (
                first
                and lines[first - 1].strip() not in ("}", "{")
                and not lines[first - 1].rstrip().endswith(tuple("{};"))
            ):
                first -= 1
            while not lines[first].strip():
                first += 1
            words = re.findall(r'"(?:[^"\\]|\\.)*"|\w+|\S', "\n".join(lines[first : last + 1]), re.DOTALL)
            code = re.sub(r" , (?=[)\]}>{])", " ", re.sub(r"\\\n\s*", "", " ".join(words)))
            name, kind = (f"{owner}.{start[2]}", "method") if start[1] else (start[2], "function")
            found.append(
                {"name": name, "kind": kind, "line": at + 1, "first": first + 1, "last": last + 1, "code": code}
            )
    return found
