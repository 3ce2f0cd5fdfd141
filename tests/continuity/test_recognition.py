"""`behind_runners.json` has a real failing and a real passing run of each tool, under a target called `gate`."""

import json
from pathlib import Path

import pytest

from cued.features.failures.signatures import shown_text, signature_of
from cued.features.failures.violations import violations_in
from cued.session.describe import describe
from cued.shell.mentions import commands_in
from cued.workspace.activity import Read, Search
from cued.workspace.events import ToolCall
from tests.shell.test_describe import shell

RUNS = json.loads((Path(__file__).parent / "data" / "behind_runners.json").read_text(encoding="utf-8"))
GREEN, RED = "12 passed in 0.31s\n", "FAILED tests/a.py::test_one - assert 0\n1 failed in 0.2s\n"


def checks(command, output, exit_code=0):
    found = shell(command, exit_code, output).invocations
    return [(i.words[0], i.purpose, "reported" if i.reported_success else i.outcome) for i in found if i.purpose]


@pytest.mark.parametrize("run", [run for run in RUNS if run["output"]], ids=lambda run: run["tool"].split()[0])
def test_a_real_tool_is_known_by_its_output_behind_a_runner_and_a_pipe(run):
    piped = checks(run["command"] + " 2>&1 | tail -40", run["output"])
    assert [check[1:] for check in piped] == [(run["purpose"], "failed" if run["exit_code"] else "reported")]
    plain = checks(run["command"], run["output"], run["exit_code"])
    assert [check[1:] for check in plain] == [(run["purpose"], "failed" if run["exit_code"] else "passed")]
    rules = [violation.rule.rpartition("/")[2] for violation in violations_in(shown_text(run["output"], "/repo"))]
    assert rules == run["rule"][:1]


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("./ci.sh", GREEN, [("ci.sh", "test", "passed")]),
        ("python tools/check.py | tail", RED, [("python", "test", "failed")]),
        ("docker compose run --rm app | tail", "app-1  | " + GREEN, [("docker", "test", "reported")]),
        ("docker compose exec -T web python -m pytest", "", [("docker", "test", "passed")]),
        ("turbo run verify | tail", "web:test:  Tests  1 failed | 3 passed (4)", [("turbo", "test", "failed")]),
        ("pnpm install && pnpm verify", GREEN, [("pnpm", "test", "passed")]),
        ("just ci", "All checks passed!\n" + GREEN, [("just", "test", "passed")]),
        ("npm run check", "> tsc --noEmit\n", [("npm", "typecheck", "passed")]),
        ("bun run tsc --noEmit", "", [("bun", "typecheck", "passed")]),
        ("./ci.sh > /tmp/log 2>&1; tail /tmp/log", RED, [("ci.sh", "test", "failed")]),
        ("pytest | tail; npm run lint | tail", RED, [("pytest", "test", "failed"), ("npm", "lint", "unknown")]),
        ("python -m pytest 2>&1 | tail", "/usr/bin/python: No module named pytest", [("pytest", "test", "failed")]),
        ("uv run mypy . 2>&1 | tail", "error: Failed to spawn: `mypy`", [("mypy", "typecheck", "failed")]),
        ("npm test 2>&1 | tail", "sh: 1: jest: not found", [("npm", "test", "failed")]),
        ("cargo test | head -2", "    Finished `test` profile target(s) in 1s", [("cargo", "test", "unknown")]),
        ("git add . && git commit -m x", "[STARTED] Running tasks for staged files...", [("git", "lint", "passed")]),
        ("cat old.log", RED, []),
        ("./deploy.sh; tail ci.log", RED, []),
        ("gh run view 7 --log-failed | tail", RED, []),
        ("docker logs app", RED, []),
        ("./a.sh; ./b.sh", GREEN, []),
        ("git commit -m x", "[main 1a2b3c4] 12 passed in 0.31s", []),
        ("make clean-build", "", []),
    ],
)
def test_whose_report_it_is(command, output, expected):
    assert checks(command, output) == expected


@pytest.mark.parametrize(
    "closing",
    [
        "[test] ERROR task failed",
        "}",
        "error: Recipe `verify` failed on line 4 with exit code 1",
        'error: script "test:unit" exited with code 1',
        'task: Failed to run task "test": exit status 1',
        "make[1]: *** [Makefile:2: test] Error 1",
        " ELIFECYCLE  Test failed. See above for more details.",
        "husky - pre-commit script failed (code 1)",
        "nox > Session tests failed.",
        "FAILURE: Build failed with an exception.",
        "error: test failed, to rerun pass `--lib`",
        "Error: Process completed with exit code 1.",
        "ERROR: Some of the configured tasks have failed",
    ],
)
def test_a_closing_line_identifies_no_failure(closing):
    assert signature_of(f"one thing went wrong\n{closing}\n", "/repo").telling == ()
    cause = "error: the schema file has no version field"
    assert signature_of(f"{cause}\n{closing}\n", "/repo").telling == (cause,)


def test_a_rule_is_found_after_a_long_message_and_without_its_file():
    text = (
        "  9:1  warning  'a' is never used  no-unused-vars\n\n/repo/src/a.tsx\n  31:32  error  Error: Impure call\n\n"
        "Why.\n\n/repo/src/a.tsx:31:32\n  34 |   const a = useCallback(() => {  react-hooks/purity\n"
    )
    assert [v[1:] for v in violations_in(shown_text(text, "/repo"))] == [
        ("no-unused-vars", "… is never used", "", False),
        ("react-hooks/purity", "Impure call", "src/a.tsx", True),
    ]


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("`python -m pytest` does not work here; use `uv run pytest`.", ["python -m pytest", "uv run pytest"]),
        ("python -m pytest does not work here, but make test does.", ["python -m pytest", "make test"]),
        ("Never `git push --force`; `retry()` lives in `src/a.py`, see `cat x`", ["git push --force"]),
        ("We make the build go faster, and pytest fixtures are shared.", []),
    ],
)
def test_commands_in_a_sentence(text, commands):
    assert commands_in(text) == commands


def test_powershell():
    assert shell("Get-Content -Path a.py -TotalCount 5").reads == (Read("a.py", 1, 5),)
    assert shell("Set-Location src; gc a.py | Select-Object -First 3").reads == (Read("src/a.py", 1, 3),)
    assert shell("Select-String -Path a.py -Pattern Token").searches == (Search("Token", ("a.py",)),)
    assert shell("Set-Content a.py 'x y'; Remove-Item -Recurse -Force old").edits == ("a.py", "old")
    assert checks("NPM.CMD test", "") == [("npm", "test", "passed")]


@pytest.mark.parametrize(
    ("command", "path", "text", "purpose"),
    [
        ("bun run gate", "package.json", '{"scripts": {"gate": "bun run a && bun run b", "b": "vitest run"}}', "test"),
        ("npm run gate", "package.json", '\ufeff{"scripts": {"gate": "npm run gate; tsc --noEmit"}}', "typecheck"),
        ("make gate", "Makefile", "gate: style  # all\r\n\t@echo pytest\r\nstyle:\r\n\t@ruff check .\r\n", "lint"),
        ("just gate", "Justfile", "gate *args:\n    uv run mypy src\nother:\n    pytest\n", "typecheck"),
        ("mise run gate", "mise.toml", '[tasks.gate]\ndepends = ["a", "b"]\n[tasks.b]\nrun = "go test ./..."', "test"),
        ("task gate", "Taskfile.yml", "tasks:\n  gate:\n    desc: pytest\n    cmds:\n      - cargo clippy\n", "lint"),
        ("tox -e gate", "tox.ini", "[testenv:gate]\ndeps = pytest\ncommands =\n    flake8\n", "lint"),
        ("npm run gate", "package.json", '{"scripts": {"gate": "node seed.js", "test": "jest"}}', ""),
        ("npm run dev", "package.json", '{"scripts": {"dev": "tsc && node server.js"}}', ""),
        ("npm run deploy", "package.json", '{"scripts": {"deploy": "tsc && upload"}}', ""),
        ("pnpm --filter web gate", "package.json", '{"scripts": {"gate": "jest"}}', ""),
        ("make -n gate", "Makefile", "gate:\n\tpytest\n", ""),
        ("npm run gate", "package.json", '{"scripts": ["gate"', ""),
    ],
)
def test_a_target_whose_output_does_not_tell_is_known_by_its_definition(project, command, path, text, purpose):
    (project.root / path).write_bytes(text.encode())
    call = ToolCall("run", command=f"{command} | tail -1", output="Finished in 0.4 seconds", exit_code=0)
    run = describe(project.event("post-tool", call=call), str(project.root)).invocations[0]
    assert (run.purpose, run.outcome, run.reported_success) == (purpose, "unknown", False)
