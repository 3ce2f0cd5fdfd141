"""Does a formatter change any fingerprint? Real packages are rewritten in a style that is not their own.

uv run python -m benchmarks.formatters [--only WORD] [--explain]
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pygments.lexers import GoLexer
from pygments.token import Comment, String

from benchmarks.drift.corpus import GO, fetch, tools
from cued.code.syntax import Parsed, parse


class Source(NamedTuple):
    registry: str
    package: str
    version: str
    globs: str


class Run(NamedTuple):
    label: str
    command: str  # rewrites the files that are named after it
    sources: tuple[Source, ...]
    prepare: Callable[[str], str] = str


def untidy_go(text: str) -> str:
    """gofmt has no options and published Go already follows it, so it is first given something to do."""
    pieces = []
    for _, kind, value in GoLexer().get_tokens_unprocessed(text):
        pieces.append(value if kind in String or kind in Comment else value.replace("\t", "").replace("0x", "0X"))
    text = re.sub(r"(?m)^if ([\w.]+ [!=]= \w+) \{$", r"if (\1) {", "".join(pieces))
    text = re.sub(r"(?m)^(return \w+|break|continue)$", r"\1;", text)
    text = re.sub(r"(?m)^(func \w+\([^()\n]*\)) (\w+) \{$", r"\1 (\2) {", text)
    return re.sub(r'(?m)^("[\w/]+")\n("[\w/]+")$', r"\2\n\1", text)


PYTHON = (
    Source("pypi", "flask", "2.3.0", "flask/**/*.py"),
    Source("pypi", "click", "8.2.0", "click/*.py"),
    Source("pypi", "docutils", "0.21.2", "docutils/*.py docutils/parsers/rst/*.py"),
    Source("pypi", "pyparsing", "2.4.7", "*.py"),
    Source("pypi", "paramiko", "2.4.1", "paramiko/*.py"),
)
SCRIPTS = (
    Source("npm", "eslint", "9.23.0", "lib/linter/**/*.js lib/rules/[a-i]*.js"),
    Source("npm", "undici", "7.1.0", "lib/**/*.js"),
    Source("npm", "rxjs", "7.8.2", "src/**/*.ts"),
    Source("npm", "@tanstack/query-core", "5.0.0", "src/*.ts"),
    Source("npm", "ra-ui-materialui", "5.4.0", "src/layout/*.tsx src/list/**/*.tsx"),
)
DATA = (
    Source("npm", "undici", "7.1.0", "**/*.md *.json"),
    Source("npm", "eslint", "9.23.0", "*.md **/*.json"),
    Source("pypi", "cookiecutter", "2.6.0", "**/*.md"),
    Source("pypi", "ansible-core", "2.17.0", "ansible/config/*.yml ansible/plugins/**/*.yml"),
)
GO_CODE = (Source("conda", "go", GO, "go/src/net/http/*.go go/src/go/parser/*.go go/src/log/**/*.go"),)
RUST_FOLDERS = ("std/src/sync", "std/src/io", "std/src/thread", "std/src/net", "test/src", "proc_macro/src")
RUST = tuple(
    Source("conda", "rust-src", "1.90.0", f"lib/rustlib/src/rust/library/{each}/**/*.rs") for each in RUST_FOLDERS
)
NATIVE = "npm", "react-native", "0.76.0"
PRETTIER = "prettier --write --log-level silent --embedded-language-formatting off"
RUSTFMT = "rustfmt --edition 2024 --config"
CLANG = "clang-format -i --style"
RUNS = (
    Run("black, 60 columns", "black -q -l 60", PYTHON),
    Run("black, 160 columns", "black -q -C -l 160", PYTHON),
    Run(
        "ruff, single quotes and tabs",
        "ruff format -q --isolated --config \"format={quote-style='single',indent-style='tab'}\"",
        PYTHON,
    ),
    Run(
        "prettier, 50 columns, no semicolons",
        f"{PRETTIER} --print-width 50 --no-semi --single-quote --jsx-single-quote --arrow-parens avoid --use-tabs",
        SCRIPTS,
    ),
    Run(
        "prettier, 160 columns", f"{PRETTIER} --print-width 160 --trailing-comma none --quote-props consistent", SCRIPTS
    ),
    Run(
        "prettier on YAML, JSON and Markdown",
        f"{PRETTIER} --print-width 60 --tab-width 4 --prose-wrap always --single-quote",
        DATA,
    ),
    Run("gofmt", "gofmt -w", GO_CODE, untidy_go),
    Run("rustfmt, 60 columns and tabs", f"{RUSTFMT} max_width=60,hard_tabs=true,match_arm_leading_pipes=Always", RUST),
    Run("rustfmt, 160 columns", f"{RUSTFMT} max_width=160,match_block_trailing_comma=true", RUST),
    Run(
        "clang-format on C",
        f"{CLANG} Mozilla",
        (
            Source("npm", "bufferutil", "4.0.8", "src/*.c"),
            Source("conda", "go", GO, "go/src/runtime/cgo/*.c"),
            Source("npm", "argon2", "0.41.1", "argon2/src/**/*.c"),
        ),
    ),
    Run(
        "clang-format on C++",
        f"{CLANG} Mozilla",
        (Source(*NATIVE, "ReactCommon/yoga/**/*.cpp ReactCommon/yoga/**/*.h"),),
    ),
    Run(
        "clang-format on Java",
        f"{CLANG} WebKit",
        (Source(*NATIVE, "ReactAndroid/src/main/java/com/facebook/react/bridge/*.java"),),
    ),
    Run("clang-format on C#", f"{CLANG} Google", (Source("npm", "edge-js", "23.1.0", "src/**/*.cs"),)),
    Run(
        "shfmt",
        "shfmt -w -i 3 -bn -ci -sr -fn",
        (Source(*NATIVE, "**/*.sh"), Source("conda", "go", GO, "go/src/**/*.bash go/src/**/*.sh")),
    ),
)
COLUMNS = ("Files rewritten", "Symbols rewritten", "Symbols flagged", "Files flagged", "Symbols unreadable")


def tool_path(cache: Path) -> dict[str, str]:
    """An environment with every formatter on its PATH."""
    folders = [tools(cache), fetch(cache, "pypi", "clang-format", "19.1.7") / "clang_format" / "data"]
    folders += [fetch(cache, "conda", "go", GO), fetch(cache, "conda", "go-shfmt", "3.12.0")]
    paths = [*(folder / "bin" for folder in folders), tools(cache) / "node_modules/.bin", Path(sys.executable).parent]
    return os.environ | {"PATH": os.pathsep.join([*map(str, paths), os.environ["PATH"]]), "PYTHONPATH": str(folders[0])}


def rewritten(cache: Path, run: Run) -> list[tuple[str, bytes, bytes]]:
    """The path of each file that the formatter changed, and its text before and after."""
    before = {}
    for source in run.sources:
        base = fetch(cache, *source[:3])
        for file in sorted(file for pattern in source.globs.split() for file in base.glob(pattern)):
            before[file.relative_to(cache).as_posix()] = run.prepare(file.read_text("utf-8")).encode()
    with tempfile.TemporaryDirectory() as scratch:
        for path, text in before.items():
            Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, path).write_bytes(text)
        # A file that the formatter refuses stays as it was, and so is not counted.
        done = subprocess.run(
            [*shlex.split(run.command), *before], cwd=scratch, env=tool_path(cache), capture_output=True, check=False
        )
        after = {path: Path(scratch, path).read_bytes() for path in before}
    if after == before:
        sys.exit(f"{run.label} rewrote nothing: {done.stderr[-1000:].decode()}")
    return [(path, before[path], after[path]) for path in before if before[path] != after[path]]


def compare(path: str, old: Parsed, new: Parsed, explain: bool) -> Counter[str]:
    counts = Counter({"Files rewritten": 1})
    old_lines, new_lines = old.source.split(b"\n"), new.source.split(b"\n")
    new_symbols = {symbol.name: symbol for symbol in new.symbols()}
    for symbol in old.symbols():
        now, was, found = new_symbols.get(symbol.name), old.fingerprint(symbol.name), new.fingerprint(symbol.name)
        text = old_lines[symbol.first_line - 1 : symbol.last_line]
        counts["Symbols rewritten"] += not now or text != new_lines[now.first_line - 1 : now.last_line]
        if not found or found.digest != was.digest:
            is_readable = was.sound and (found.sound if found else new.sound)
            counts["Symbols flagged" if is_readable else "Symbols unreadable"] += 1
            if explain:
                print(f"{path}::{symbol.name}{'' if is_readable else ' (unreadable)'}", file=sys.stderr)
    if old.sound and new.sound and old.file_fingerprint().digest != new.file_fingerprint().digest:
        counts["Files flagged"] += 1
        if explain:
            show_difference(path, old, new)
    return counts


def show_difference(path: str, old: Parsed, new: Parsed) -> None:
    texts = [[token.text for token in parsed.tokens()] for parsed in (old, new)]
    at = next((at for at, (a, b) in enumerate(zip(*texts, strict=False)) if a != b), 0)
    print(f"{path}:{old.tokens()[min(at, len(texts[0]) - 1)].line} differs:", file=sys.stderr)
    for each in texts:
        words = " ".join(each[max(at - 6, 0) : at + 24]).translate({2: "<", 3: ">"})
        print(f"    {words[:300]!r}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "cued-drift"), help="for downloads")
    parser.add_argument("--only", default="", help="the runs whose label has this word")
    parser.add_argument("--explain", action="store_true", help="name what was flagged")
    options = parser.parse_args()
    print(f"| Formatter | {' | '.join(COLUMNS)} |\n|---|{'--:|' * len(COLUMNS)}")
    for run in (run for run in RUNS if options.only in run.label):
        counts: Counter[str] = Counter()
        for path, before, after in rewritten(options.cache.resolve(), run):
            old, new = parse(path, before), parse(path, after)
            if not old or not new:
                sys.exit(f"{path} was refused")
            counts += compare(path, old, new, options.explain)
        print(f"| {run.label} | {' | '.join(f'{counts[column]:,}' for column in COLUMNS)} |", flush=True)


if __name__ == "__main__":
    main()
