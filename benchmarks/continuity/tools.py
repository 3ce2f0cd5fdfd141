"""Real linters, type checkers and test tools, each with one mistake to find, and the runners to hide them behind."""

import json
from typing import NamedTuple


class Tool(NamedTuple):
    command: str
    purpose: str
    path: str
    bad: str
    good: str
    rule: tuple[str, ...] = ()  # the names that the rule goes by, in one version or another
    settings: tuple[tuple[str, str], ...] = ()


_UNUSED = ("src/cart.py", '"""Cart."""\nimport os\n', '"""Cart."""\n')
_MISTYPED = ("src/cart.py", "def total() -> int:\n    return 'x'\n", "def total() -> int:\n    return 1\n")
_DEBUGGER = ("src/cart.js", "debugger;\nexport const a = 1;\n", "export const a = 1;\n")
_UNITTEST = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self):\n        assert 1 == {}\n"
_NODE_TEST = "require('node:test')('adds', () => require('assert').equal(1, {}));\n"
_JS_TEST = "it('adds', () => {{ if (1 !== {}) throw new Error('wrong sum'); }});\n"
_CRATE = (("Cargo.toml", '[package]\nname = "cart"\nversion = "0.1.0"\nedition = "2021"\n'),)
_RUST_TEST = "#[test]\nfn adds() {{ assert_eq!(1, {}); }}\n"


def _test(command: str, path: str, text: str, settings: tuple[tuple[str, str], ...] = ()) -> Tool:
    return Tool(command, "test", path, text.format(2), text.format(1), (), settings)


TOOLS = (
    Tool("ruff check --no-cache src", "lint", *_UNUSED, ("F401", "unused-import")),
    Tool("flake8 src", "lint", *_UNUSED, ("F401",)),
    Tool("pylint src/cart.py", "lint", *_UNUSED, ("unused-import",)),
    Tool("mypy src", "typecheck", *_MISTYPED, ("return-value",)),
    Tool("pyright src", "typecheck", *_MISTYPED, ("reportReturnType",)),
    Tool(
        "eslint src",
        "lint",
        *_DEBUGGER,
        ("no-debugger",),
        (("eslint.config.mjs", "export default [{rules: {'no-debugger': 'error'}}];\n"),),
    ),
    Tool("oxlint -D correctness src", "lint", *_DEBUGGER, ("no-debugger",)),
    Tool("biome lint src", "lint", *_DEBUGGER, ("noDebugger",)),
    Tool(
        "tsc --noEmit --lib es5 src/cart.ts",
        "typecheck",
        "src/cart.ts",
        "let a: number = 'x';\n",
        "let a: number = 1;\n",
        ("TS2322",),
    ),
    Tool(
        "stylelint src/cart.css",
        "lint",
        "src/cart.css",
        "a {}\n",
        "a { top: 0; }\n",
        ("block-no-empty",),
        ((".stylelintrc.json", '{"rules": {"block-no-empty": true}}'),),
    ),
    Tool("markdownlint docs", "lint", "docs/a.md", "# A\n\n```\nx\n```\n", "# A\n", ("MD040",)),
    Tool("shellcheck src/a.sh", "lint", "src/a.sh", "#!/bin/sh\nls $1\n", '#!/bin/sh\nls "$1"\n', ("SC2086",)),
    Tool(
        "cargo clippy --offline -- -D warnings",
        "lint",
        "src/lib.rs",
        "pub fn a() -> u8 {\n    return 1;\n}\n",
        "pub fn a() -> u8 {\n    1\n}\n",
        ("needless_return",),
        _CRATE,
    ),
    Tool(
        "gcc -Wall -Werror -fsyntax-only src/a.c",
        "build",
        "src/a.c",
        "void a(void) { int b; }\n",
        "void a(void) {}\n",
        ("unused-variable",),
    ),
    _test("pytest -q -p no:cacheprovider", "tests/test_a.py", "def test_a():\n    assert 1 == {}\n"),
    _test("python -B -m unittest", "test_a.py", _UNITTEST),
    _test("node --test", "test/a.js", _NODE_TEST),
    _test("mocha", "test/a.js", _JS_TEST),
    _test("vitest run --globals", "a.test.js", _JS_TEST),
    _test("cargo test --offline", "src/lib.rs", _RUST_TEST, _CRATE),
)


class Runner(NamedTuple):
    command: str  # its target's name says nothing of what it does
    path: str
    text: str


def runners(command: str) -> list[Runner]:
    tox = f"[testenv:gate]\nskip_install=true\nallowlist_externals=*\npassenv=*\ncommands={command}\n"
    nox = f"import nox\n@nox.session(python=False)\ndef gate(session):\n    session.run(*{command.split()})\n"
    return [
        Runner("make gate", "Makefile", f"gate:\n\t@{command}\n"),
        Runner("just gate", "justfile", f"gate:\n    {command}\n"),
        Runner("npm run gate", "package.json", json.dumps({"scripts": {"gate": command}})),
        Runner("sh tools/gate.sh", "tools/gate.sh", f"{command}\n"),
        Runner("mise run gate", "mise.toml", f'[tasks.gate]\nrun = "{command}"\n'),
        Runner("task gate", "Taskfile.yml", f"version: '3'\ntasks:\n  gate:\n    cmds: ['{command}']\n"),
        Runner("tox -e gate", "tox.ini", tox),
        Runner("nox -s gate", "noxfile.py", nox),
    ]
