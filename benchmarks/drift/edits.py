"""Seeded changes to real code: reformatting, one-token mutations, and moves."""

import os
import random
import re
import sys
import tempfile
from bisect import bisect_right
from pathlib import Path
from typing import NamedTuple

from pygments.token import Name, Number, Operator, Punctuation, String

from benchmarks.drift.corpus import GO, fetch, run, tools
from benchmarks.drift.oracle import Definition, Definitions, lex, write_files

_SWAPS = {"==": "!=", "!=": "==", "+": "-", "&&": "||", "||": "&&", "and": "or", "or": "and", "<=": "<", "+=": "-="}
Place = tuple[str, str]  # a path and a name


class Moves(NamedTuple):
    files: dict[str, str]
    expected: dict[Place, tuple[str, Place | None]]  # what was done to each symbol, and where that left it


def reformatted(cache: Path, language: str, files: dict[str, str]) -> dict[str, str]:
    """After a real formatter, with settings far from the package's own."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        write_files(root, files)
        if language == "python":
            environment = os.environ | {"PYTHONPATH": str(tools(cache)), "BLACK_CACHE_DIR": str(cache / "black")}
            run(sys.executable, "-m", "black", "-q", "--fast", "-W1", "--line-length=50", root, env=environment)
        elif language == "go":
            # gofmt has no settings, so it gets code whose layout was first undone.
            write_files(root, {path: _unwrapped(text) for path, text in files.items()})
            run(fetch(cache, "conda", "go", GO) / "go" / "bin" / "gofmt", "-w", root)
        elif language == "rust":
            options = ("--edition=2024", "--config=max_width=70,hard_tabs=true")
            return {path: run("rustfmt", *options, stdin=text, cwd=root) for path, text in files.items()}
        elif language in ("c", "cpp"):
            style = "--style={BasedOnStyle: Mozilla, ColumnLimit: 60, SortIncludes: Never, BreakStringLiterals: false}"
            run(tools(cache) / "clang_format" / "data" / "bin" / "clang-format", "-i", style, *files, cwd=root)
        elif language in ("kotlin", "swift"):  # their formatters need whole toolchains
            return {path: _reindented(text) for path, text in files.items()}
        else:
            prettier = tools(cache) / "node_modules" / ".bin" / "prettier"
            run(prettier, "--write", "--print-width=50", "--trailing-comma=all", "--tab-width=3", ".", cwd=root)
        return {path: (root / path).read_text(encoding="utf-8") for path in files}


def _reindented(text: str) -> str:
    """With twice the indentation, and a comment above each closing brace."""
    if '"""' in text:
        return text
    return re.sub(r"(?m)^( *)\}", r"\1// The end.\n\1}", re.sub(r"(?m)^ +", lambda spaces: spaces[0] * 2, text))


def _unwrapped(text: str) -> str:
    tokens = [(kind, value) for _, kind, value in lex("go", text)]
    return "".join(",\n" if kind in Punctuation and value == "," else value for kind, value in tokens)


def mutated(language: str, files: dict[str, str], found: Definitions, dice: random.Random) -> dict[str, str]:
    """With one name, operator or literal altered in about half of the symbols. The oracle says what that changed."""
    result = {}
    for path, symbols in found.items():
        text = files[path]
        starts = [0, *(match.end() for match in re.finditer("\n", text))]
        choices: dict[int, list[tuple[int, str, str]]] = {}
        for offset, kind, value in lex(language, text):
            if other := _mutation(kind, value):
                choices.setdefault(bisect_right(starts, offset), []).append((offset, value, other))
        edits = set()
        for symbol in symbols.values():
            inside = [
                each for first, last in symbol.spans for at in range(first, last + 1) for each in choices.get(at, ())
            ]
            inside = [each for each in inside if each[1] not in symbol.name.split(".")]
            rare = [each for each in inside if not each[1].isidentifier()]
            if inside and symbol.kind != "class" and dice.random() < 0.5:
                edits.add(dice.choice(rare if rare and dice.random() < 0.6 else inside))
        result[path] = _apply(text, edits)
    return files | result


def _mutation(kind: object, value: str) -> str:
    if kind in Operator:
        return _SWAPS.get(value, "")
    if kind in Number and value.isdecimal() and (value == "0" or value[0] != "0"):
        return str(int(value) + 1)
    if kind in String and kind not in (String.Regex, String.Char, String.Affix, String.Escape, String.Interpol):
        return (
            re.sub(r"(?<![\\\w])([a-z]{3})", r" \1", value, count=1) if re.search(r"(?<![\\\w])[a-z]{3}", value) else ""
        )
    return f"{value}x" if kind in (Name, Name.Other) and value.isidentifier() and len(value) > 3 else ""


def _apply(text: str, edits: set[tuple[int, str, str]]) -> str:
    for offset, old, new in sorted(edits, reverse=True):
        text = text[:offset] + new + text[offset + len(old) :]
    return text


def moved(language: str, files: dict[str, str], found: Definitions, dice: random.Random) -> Moves:
    """With one kind of move in each file, all at once. Deletions are among them, and must not be followed."""
    moves = Moves(dict(files), {})
    for number, (path, symbols) in enumerate(found.items()):
        single = [each for each in symbols.values() if len(each.spans) == 1]
        functions = [each for each in single if each.kind == "function"]
        classes = [each for each in single if each.kind == "class"]
        renamable = [each for each in single if each.leaf not in ("constructor", "__init__") and each.kind != "class"]
        options = ["renamed file"] + ["renamed symbol"] * 4 * bool(renamable) + ["renamed class"] * bool(classes)
        what = dice.choice(options + ["moved symbol", "moved symbol", "deleted"] * bool(functions))
        new_path = f"{os.path.dirname(path)}/elsewhere{number}{os.path.splitext(path)[1]}"
        if what == "renamed file":
            moves.files[new_path] = moves.files.pop(path)
            moves.expected.update({(path, name): (what, (new_path, name)) for name in symbols})
        elif what == "renamed class":
            _rename_class(moves, language, path, dice.choice(classes), symbols)
        elif what == "renamed symbol":
            for symbol in dice.sample(renamable, min(len(renamable), 3)):
                moves.files[path] = _renamed(language, moves.files[path], symbol)
                moves.expected[path, symbol.name] = (what, (path, f"{symbol.name}Anew"))
        else:
            _take_out(
                moves, language, path, dice.sample(functions, min(len(functions), 3)), new_path * (what != "deleted")
            )
    return moves


def _renamed(language: str, text: str, symbol: Definition) -> str:
    """At its definition, and where it calls or names itself."""
    starts = [0, *(match.end() for match in re.finditer("\n", text))]
    (first, last), edits = symbol.spans[0], set()
    for offset, kind, value in lex(language, text):
        if value == symbol.leaf and kind not in String and first <= (line := bisect_right(starts, offset)) <= last:
            before, is_call = text[max(offset - 6, 0) : offset], text[offset + len(value) :].startswith("(")
            is_own = before.endswith(("self.", "this.")) if symbol.kind == "method" else not before.endswith((".", ":"))
            is_definition = (
                line == symbol.line and not edits and (language != "go" or symbol.kind != "method" or ") " in before)
            )
            if is_definition or (is_own and (is_call or symbol.kind == "type")):
                edits.add((offset, value, f"{value}Anew"))
    return _apply(text, edits)


def _rename_class(moves: Moves, language: str, path: str, owner: Definition, symbols: dict[str, Definition]) -> None:
    text = moves.files[path]
    own = [at for at, kind, word in lex(language, text) if word == owner.leaf and kind in Name and text[at - 1] != "."]
    edits = {(at, owner.leaf, f"{owner.leaf}Anew") for at in own}
    moves.files[path] = _apply(text, edits)
    for name, symbol in symbols.items():
        # A method that names its class has changed with it.
        if name == owner.name or (name.startswith(f"{owner.name}.") and owner.leaf not in symbol.code):
            moves.expected[path, name] = ("renamed class", (path, name.replace(owner.name, f"{owner.name}Anew", 1)))


def _take_out(moves: Moves, language: str, path: str, symbols: list[Definition], new_path: str) -> None:
    lines, taken = moves.files[path].split("\n"), ["package moved"] * (language == "go")
    for symbol in sorted(symbols, key=lambda each: -each.line):
        first, last = symbol.spans[0]
        if not lines[first - 1][0].isspace():
            taken += lines[first - 1 : last]
            del lines[first - 1 : last]
            moves.expected[path, symbol.name] = (
                ("moved symbol", (new_path, symbol.name)) if new_path else ("deleted", None)
            )
    moves.files.update({path: "\n".join(lines)} | ({new_path: "\n".join([*taken, ""])} if new_path else {}))
