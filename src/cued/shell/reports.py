"""What the output of a command says about the checks in it, whichever program started them."""

import re
from typing import Literal, NamedTuple

_LONGEST_OUTPUT = 40_000  # characters looked at, from the two ends together
_LONGEST_LINE = 1000  # so that no pattern can be slow on one
Verdict = Literal["passed", "failed", "ran"]


class Report(NamedTuple):
    """A kind of line that only a check, or the runner around it, prints."""

    programs: str  # that print it
    purpose: str  # empty where the line does not tell
    verdict: Verdict
    sign: str  # text that must occur; most outputs have none, and then no pattern is compiled
    pattern: str


_COMPILERS = "gcc g++ cc c++ clang clang++ javac"
_PYTEST_END = r".* in \d[\d.]*(?:s| seconds)"
_REPORTS = (
    Report("pytest", "test", "failed", " failed", rf"^(?:=+ )?(?:\d+ \w+, )*[1-9]\d* failed\b{_PYTEST_END}"),
    Report("pytest", "test", "failed", " error", rf"^(?:=+ )?(?:\d+ \w+, )*[1-9]\d* errors?\b{_PYTEST_END}"),
    Report("pytest", "test", "failed", "FAILED ", r"^FAILED \S+(?:::|\.py)"),
    Report("pytest", "test", "failed", "ERROR ", r"^ERROR \S+\.py\b(?!:\d)"),
    Report("pytest", "test", "passed", " passed", rf"^(?:=+ )?\d+ passed\b{_PYTEST_END}"),
    Report("pytest", "test", "ran", "test session starts", r"^=+ test session starts"),
    Report("unittest", "test", "failed", "FAILED (", r"^FAILED \((?:failures|errors)="),
    Report("unittest", "test", "passed", "\nOK", r"^Ran \d+ tests? in .*\n+OK\b"),
    Report("jest vitest", "test", "failed", " failed", r"^ *(?:Tests|Test Suites|Test Files):? +[1-9]\d* failed"),
    Report("jest vitest", "test", "passed", " passed", r"^ *Tests:? +(?:\d+ \w+, )*\d+ passed"),
    Report("mocha", "test", "failed", " failing", r"^ +[1-9]\d* failing$"),
    Report("mocha", "test", "passed", " passing", r"^ +\d+ passing\b"),
    Report("bun", "test", "failed", " fail", r"^ +[1-9]\d* fail$|^\(fail\) "),
    Report("bun", "test", "passed", " 0 fail", r"^ +0 fail$"),
    Report("node", "test", "failed", " fail ", r"^[#\u2139] fail [1-9]"),
    Report("node", "test", "passed", " fail 0", r"^[#\u2139] fail 0$"),
    Report("playwright", "test", "failed", " failed\n", r"^  [1-9]\d* failed\n +\S.* \u203a "),
    Report("playwright", "test", "passed", " passed (", r"^  \d+ passed \(\d"),
    Report("deno", "test", "failed", "FAILED | ", r"^FAILED \| \d+ passed"),
    Report("deno", "test", "passed", "ok | ", r"^ok \| \d+ passed"),
    Report("cargo", "test", "failed", "test result: F", r"^test result: FAILED"),
    Report("cargo", "test", "passed", "test result: ok", r"^test result: ok\b"),
    Report("cargo", "test", "failed", " tests run: ", r"^ +Summary .* tests run: .*[1-9]\d* failed"),
    Report("cargo", "test", "passed", " tests run: ", r"^ +Summary .* tests run: \d+ passed"),
    Report("go gotestsum", "test", "failed", "FAIL", r"^ *--- FAIL: |^FAIL(?:\t|$)"),
    Report("go gotestsum", "test", "passed", "ok  \t", r"^ok  \t"),
    Report("gotestsum", "test", "failed", "DONE ", r"^DONE (?:\d+ runs, )?\d+ tests.*\d+ (?:failure|error)"),
    Report("gotestsum", "test", "passed", "DONE ", r"^DONE (?:\d+ runs, )?\d+ tests"),
    Report(
        "rspec rails mix bats", "test", "failed", " failure", r"^\d+ (?:example|run|test|doctest).* [1-9]\d* failure"
    ),
    Report("rspec rails mix bats", "test", "passed", " 0 failures", r"^\d+ (?:example|run|test|doctest).* 0 failures"),
    Report("phpunit", "test", "failed", "Assertions: ", r"^Tests: \d+, Assertions: .*(?:Errors|Failures): "),
    Report("phpunit", "test", "passed", "OK (", r"^OK \(\d+ tests?, "),
    Report("dotnet", "test", "failed", "Failed! ", r"^Failed! +- Failed: "),
    Report("dotnet", "test", "passed", "Passed! ", r"^Passed! +- Failed: "),
    Report("ctest", "test", "failed", "% tests passed", r"^\d+% tests passed, [1-9]"),
    Report("ctest", "test", "passed", "% tests passed", r"^100% tests passed"),
    Report("gtest", "test", "failed", "[  FAILED  ]", r"^\[  FAILED  \]"),
    Report("gtest", "test", "passed", "[  PASSED  ]", r"^\[  PASSED  \]"),
    Report("bazel bazelisk", "test", "failed", " out of ", r"^Executed \d+ out of \d+ tests?: .*(?:fail|FAIL)"),
    Report("bazel bazelisk", "test", "passed", " out of ", r"^Executed \d+ out of \d+ tests?: \d+ tests? pass"),
    Report("swift xcodebuild", "test", "failed", "Executed ", r"^\s*Executed \d+ tests?, with [1-9]"),
    Report("swift xcodebuild", "test", "passed", "Executed ", r"^\s*Executed \d+ tests?, with 0 failures"),
    Report("prove", "test", "failed", "Result: FAIL", r"^Files=\d+, Tests=.*\nResult: FAIL"),
    Report("prove", "test", "passed", "Result: PASS", r"^Files=\d+, Tests=.*\nResult: PASS"),
    Report("mvn", "test", "ran", "Tests run: ", r"^(?:\[\w+\] )?Tests run: \d+, Failures: "),
    Report("gradle", "test", "ran", "> Task :", r"^> Task \S*:test\b(?! NO-SOURCE)"),
    Report("gradle", "test", "failed", " completed, ", r"^\d+ tests? completed, \d+ failed"),
    Report("mypy", "typecheck", "failed", "error", r"^Found \d+ errors? in \d+ files?(?: \(|$)|\.pyi?:[\d:]+ error: "),
    Report("mypy", "typecheck", "passed", "Success: no issues", r"^Success: no issues"),
    Report("pyright basedpyright", "typecheck", "failed", " warning", r"^[1-9]\d* errors?, \d+ warnings?, "),
    Report("pyright basedpyright", "typecheck", "passed", "0 errors, ", r"^0 errors, \d+ warnings?, "),
    Report("tsc vue-tsc tsgo", "typecheck", "failed", "error TS", r"(?:^|: | - )error TS\d+: "),
    Report("ruff", "lint", "failed", "Found ", r"^Found \d+ errors?(?:\.$| \(\d+ fixed, [1-9])"),
    Report("ruff black", "lint", "failed", "would be reformatted", r"^\d+ files? would be reformatted"),
    Report("ruff", "lint", "passed", "All checks passed!", r"^All checks passed!"),
    Report("ruff", "lint", "passed", "already formatted", r"^\d+ files? already formatted"),
    Report("ruff flake8 pylint", "lint", "failed", ".py:", r"^\S+\.py:\d+:\d+: [A-Z]+\d{3,4}\b"),
    Report("pylint", "lint", "passed", "rated at 10.00", r"^Your code has been rated at 10\.00"),
    Report("eslint stylelint", "lint", "failed", " problem", r"^✖ \d+ problems? \([1-9]"),
    Report("eslint stylelint", "lint", "passed", " problem", r"^[✖⚠] \d+ problems? \(0 errors"),
    Report("eslint", "lint", "failed", "too many warnings", r"^ESLint found too many warnings"),
    Report("oxlint", "lint", "failed", " and ", r"^Found \d+ warnings? and [1-9]\d* errors?\."),
    Report("oxlint", "lint", "passed", " and 0 errors", r"^Found \d+ warnings? and 0 errors\."),
    Report("biome", "lint", "failed", "errors were emitted", r"errors were emitted while"),
    Report("biome", "lint", "passed", "Checked ", r"^Checked \d+ files? in .*\n(?!Found \d+ err)"),
    Report("prettier", "lint", "failed", "Code style issues", r"^\[warn\] Code style issues"),
    Report("prettier", "lint", "passed", "Prettier code style", r"^All matched files use Prettier"),
    Report("markdownlint markdownlint-cli2", "lint", "failed", " MD0", r"^\S+:\d+ (?:error )?MD\d{3}/"),
    Report("commitlint", "lint", "failed", " problems, ", r"^✖ +found [1-9]\d* problems"),
    Report("golangci-lint", "lint", "failed", ".go:", r"^\S+\.go:\d+:\d+: .* \(\w+\)$"),
    Report("golangci-lint", "lint", "passed", "0 issues.", r"^0 issues\.$"),
    Report("rubocop", "lint", "failed", " inspected, ", r"^\d+ files? inspected, [1-9](?!.*corrected)"),
    Report("rubocop", "lint", "passed", " inspected, no", r"^\d+ files? inspected, no offenses"),
    Report("shellcheck", "lint", "failed", "^-- SC", r"\^-- SC\d{4}"),
    Report("shellcheck", "lint", "failed", "-^ SC", r"-\^ SC\d{4}"),
    Report("cargo", "lint", "ran", "rust-clippy/", r"rust-clippy/\S+#"),
    Report("pre-commit", "lint", "failed", "...Failed", r"\.{3}Failed$"),
    Report("pre-commit", "lint", "passed", "...Passed", r"\.{3}Passed$"),
    Report("lint-staged", "lint", "ran", "tasks for staged files", r"Running tasks for staged files"),
    Report("cargo rustc", "build", "failed", "error", r"^error(?:\[E\d+\]: |: could not compile|: aborting)"),
    Report("cargo", "build", "passed", " Finished ", r"^ +Finished .* target\(s\) in "),
    Report("go", "build", "failed", ".go:", r"^(?:vet: )?\S+\.go:\d+:\d+: "),
    Report(_COMPILERS, "build", "failed", "error: ", r"^\S+\.(?!py)\w+:[\d:]+ (?:fatal )?error: |^collect2: error: "),
    Report(_COMPILERS, "build", "failed", "linker command failed", r": error: linker command failed"),
    Report("mvn", "build", "failed", "BUILD FAILURE", r"^\[INFO\] BUILD FAILURE"),
    Report("mvn", "build", "failed", "[ERROR] ", r"^\[ERROR\] (?:Failed to execute goal|COMPILATION ERROR|-> \[Help)"),
    Report("gradle", "build", "failed", "FAIL", r"^BUILD FAILED|^FAILURE: Build "),
    Report("mvn gradle", "build", "passed", "BUILD SUCCESS", r"BUILD SUCCESS"),
    Report("bazel bazelisk", "build", "failed", "did NOT complete", r"Build did NOT complete"),
    Report("bazel bazelisk", "build", "passed", "Build completed succ", r"^INFO: Build completed successfully"),
    Report("ninja cmake", "build", "failed", "ninja: ", r"^ninja: build stopped"),
    Report("vite", "build", "passed", "built in ", r"^✓ built in \d"),
    Report("next", "build", "failed", "Failed to compile", r"^Failed to compile"),
    Report("next", "build", "ran", "Compiled successfully", r"✓ Compiled successfully"),
    Report("webpack", "build", "passed", "compiled successfully", r"^webpack .* compiled successfully"),
    Report("tsup", "build", "passed", "Build success", r"^[A-Z]+ .*Build success in \d"),
    # The last word of whatever started the check.
    Report("make", "", "failed", "***", r"^g?make(?:\[\d+\])?: \*\*\* (?!.*\(ignored\))"),
    Report("just", "", "failed", "error: ", r"^error: (?:[Rr]ecipe `.*` failed|[Jj]ustfile does not contain)"),
    Report("mise", "", "failed", "ERROR ", r"^(?:\[.*\] |mise )?ERROR (?:task failed|no task)"),
    Report("task", "", "failed", "task: ", r"^task: (?:Failed to run task|Task .* does not exist)"),
    Report("npm", "", "failed", "npm ", r"^npm (?:error|ERR!) "),
    Report("pnpm", "", "failed", "ELIFECYCLE", r"^\W*ELIFECYCLE"),
    Report("pnpm", "", "failed", "ERR_PNPM_", r"^\W*ERR_PNPM_"),
    Report("yarn", "", "failed", "error Command ", r"^error Command (?:failed|.* not found)"),
    Report("bun", "", "failed", "error: ", r'^error: (?:(?:script )?".*" exited with code|Script not found)'),
    Report("turbo", "", "failed", "run failed: ", r"ERROR +run failed: "),
    Report("tox", "", "failed", "evaluation failed", r"^ +evaluation failed :\("),
    Report("nox", "", "failed", "nox > ", r"^nox > Session \S+ failed"),
    Report("husky", "", "failed", "husky - ", r"^husky - \S+ (?:script failed|hook exited)"),
    Report("cargo", "", "failed", "error: ", r"^error: (?:test failed|could not find `Cargo.toml`|no such command)"),
    Report("pytest", "", "failed", "ERROR: ", r"^ERROR: (?:usage: |file or directory not found)"),
    Report("python", "", "failed", "Traceback (", r"^Traceback \(most recent call last\):\n(?: .*\n)+\w.*\s*\Z"),
)
_PRINTERS = frozenset(name for report in _REPORTS for name in report.programs.split())
# What mise, turbo, `pnpm -r` and `docker compose` put before each line of a task.
_TASK_PREFIX = (
    r"^(?:\[(?!warn\]|error\])[a-z][\w:./-]*\]|[\w.-]+-\d+ +\|"
    r"|[@\w./-]+[: ](?:test|lint|build|typecheck|check)[\w:-]*:)(?: |$)"
)
_PREFIX_SIGNS = ("\n[", "-1  | ", "test: ", "lint: ", "build: ", "check: ")


def reports_in(text: str) -> list[Report]:
    """`text` has been through `plain_output`."""
    return [each for each in _REPORTS if each.sign in text and re.search(each.pattern, text, re.MULTILINE)]


def has_own_reports(program: str) -> bool:
    return program in _PRINTERS


def plain_output(output: str) -> str:
    """The two ends of a command's output, without colours, carriage returns and a runner's prefixes."""
    if len(output) > _LONGEST_OUTPUT:
        half = _LONGEST_OUTPUT // 2
        output = output[:half].rpartition("\n")[0] + "\n" + output[-half:].partition("\n")[2]
    if "\x1b" in output:
        output = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", output)
    lines = output.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    text = "\n" + "\n".join(line[:_LONGEST_LINE].rstrip() for line in lines) + "\n"
    if any(sign in text for sign in _PREFIX_SIGNS):
        text = re.sub(_TASK_PREFIX, "", text, flags=re.MULTILINE)
    return text
