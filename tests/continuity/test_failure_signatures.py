"""`failing_tools.json` has two real runs of each tool on one mistake: in another folder, and seven lines lower."""

import json
import random
from pathlib import Path

import pytest

from cued.features.failures.signatures import signature_of
from tests.shell.test_describe import shell

OUTPUTS = json.loads((Path(__file__).parent / "data" / "failing_tools.json").read_text(encoding="utf-8"))
EXPECTED = {
    "cargo-build": "src/lib.rs: error[E0425]: cannot find value `price`",
    "cargo-test": "'adds': panicked at src/lib.rs: assertion",
    "eslint": "cart.js: error 'price' is not defined",
    "gcc": "undeclared",
    "go-build": "cart.go: undefined: price",
    "go-test": "FAIL: TestTotal: cart_test.go: total is 2",
    "gradle": "Cart.java: error: cannot find symbol",
    "jest": "adds the prices: expect(received)",
    "make": "cart.c: error:",
    "mvn": "maven-resources-plugin:2.6 or one of its dependencies could not be resolved",
    "mypy": "cart.py: error: Incompatible return value type",
    "npm": 'Missing script: "tests"',
    "pytest": "FAILED test_cart.py::test_total - FileNotFoundError",
    "python": "KeyError: 'price'",
    "ruff": "cart.py: I001",
    "ruff-concise": "cart.py: I001",
    "tsc": "cart.ts: error TS2322: Type 'string'",
    "vitest": "cart.test.js > adds the prices: AssertionError",
}


@pytest.mark.parametrize("tool", OUTPUTS)
def test_one_mistake_has_one_signature_wherever_and_whenever_it_is_made(tool):
    first, second = OUTPUTS[tool]
    signature = signature_of(first, "/repo")
    assert EXPECTED[tool] in signature.errors[0]
    assert signature_of(second, "/elsewhere/repo") == signature
    coloured = "".join(f"\x1b[31m{line}\x1b[0m\r\n" for line in first.splitlines())
    assert signature_of(coloured, "/repo") == signature


@pytest.mark.parametrize("tool", sorted(set(OUTPUTS) - {"npm"}))
def test_a_failure_shows_through_a_pipe(tool):
    tail = "\n".join(OUTPUTS[tool][0].splitlines()[-20:])
    for program in (tool.partition("-")[0], "just verify"):
        run = shell(f"{program} 2>&1 | tail -20", 0, tail).invocations[0]
        assert (run.outcome, run.reported_success) == ("failed", False)


@pytest.mark.parametrize(
    ("program", "output"),
    [
        ("pytest", "ERROR    app:app.py:3 logged on purpose\n=== 3 passed, 1 xfailed in 0.10s ==="),
        ("mypy", "Success: no issues found in 2 source files"),
        ("cargo", "warning: unused\n --> src/lib.rs:1:1\ntest result: ok. 1 passed; 0 failed; 0 ignored"),
        ("go", "ok  \tcart\t0.002s"),
        ("npm", "Tests:       2 skipped, 3 passed, 5 total"),
        ("mvn", "[INFO] Tests run: 2, Failures: 0, Errors: 0\n[INFO] BUILD SUCCESS"),
    ],
)
def test_a_good_run_is_not_taken_for_a_failure(program, output):
    run = shell(f"{program} test | tail", 0, output).invocations[0]
    assert (run.outcome, run.reported_success) == ("unknown", True)


@pytest.mark.parametrize(
    ("output", "error"),
    [
        ("bash: line 1: pnpm: command not found", "pnpm: command not found"),
        ("starting\nfatal: gave up after 31.5s on /tmp/x81/db\nbye", "fatal: gave up after <time> on <tmp>"),
        ("2026-01-02T03:04:05Z error at 0x7ffe12345678, line 9", "<varies> error at <address>, line N"),
        ("one\nthe last word\n\n", "the last word"),
        (
            "[ERROR] /repo/Cart.java:[3,9] cannot find symbol\n  symbol:   variable price",
            "Cart.java: cannot find symbol: symbol: variable price",
        ),
        ("[ERROR]   Run 1: CartTest.adds:31 expected: <3>", "CartTest.adds expected: <3>"),
        ("CartTest > adds() FAILED\n    AssertionFailedError at CartTest.java:9", "CartTest > adds() FAILED: Assert"),
    ],
)
def test_other_output(output, error):
    assert signature_of(output, "/repo").errors[0].startswith(error)


def test_commonplace_errors_do_not_link_different_commands():
    for output in ("", "Done", "Error: failed", "\nE   AssertionError: assert False is True and so on"):
        assert signature_of(output, "/repo").telling == ()


def test_a_quoted_line_of_source_is_not_the_error():
    output = '89 |     throw new Error("Item 3 failed");\n           ^\nerror: the clone folder is not empty\n'
    assert signature_of(output, "/repo").errors == ("error: the clone folder is not empty",)


def test_any_output_gives_a_small_signature():
    lines = [line for runs in OUTPUTS.values() for line in runs[0].splitlines()]
    rng = random.Random(2)
    outputs = ["\n".join(line[: rng.randrange(200)] for line in rng.sample(lines, 30)) for _ in range(200)]
    for output in [*outputs, "error: " + "a:1" * 1_000_000, " error: \n" * 500_000, "\0\ud800 error"]:
        errors = signature_of(output, "/repo").errors
        assert len(errors) <= 4
        assert all(len(error) <= 200 and "\n" not in error for error in errors)


@pytest.mark.parametrize(
    ("output", "error"),
    [
        ("# Unhandled error between tests\n12 | a <b\nerror: Expected a closing tag", "error: Expected a closing tag"),
        ("  i Unsafe fix: Add the missing one.\n  9 10 │ errors: [],\nfatal: no index here", "fatal: no index here"),
        (
            "  -  2 [webkit] \u203a a.spec.ts:9:1 \u203a shows an error\n"
            "  1) [webkit] \u203a a.spec.ts:3:1 \u203a pays ───\n",
            "a.spec.ts: pays",
        ),
    ],
)
def test_a_banner_a_hint_or_a_skipped_test_is_not_taken_for_the_error(output, error):
    assert signature_of(output, "/repo").errors == (error,)
