"""What the output of a command says about the checks in it, whichever program started them."""

from cued.workspace.lean import re
from cued.workspace.lean.typing import Literal
from cued.workspace.tuples import NamedTuple

_LONGEST_OUTPUT = 40_000  # characters looked at, from the two ends together
_LONGEST_LINE = 1000  # so that no pattern can be slow on one
Verdict = Literal["passed", "failed", "ran"]


class ReportLine(NamedTuple):
    """A kind of line that only a check, or the runner around it, prints."""

    programs: str  # that print it
    purpose: str  # empty where the line does not tell
    verdict: Verdict
    sign: str  # text that must occur; most outputs have none, and then no pattern is compiled
    pattern: str


_Line = ReportLine
_COMPILERS = "gcc g++ cc c++ clang clang++ javac"
_PYTEST_END = r".* in \d[\d.]*(?:s| seconds)"
_REPORTS = (
    _Line("pytest", "test", "failed", " failed", rf"^(?:=+ )?(?:\d+ \w+, )*[1-9]\d* failed\b{_PYTEST_END}"),
    _Line("pytest", "test", "failed", " error", rf"^(?:=+ )?(?:\d+ \w+, )*[1-9]\d* errors?\b{_PYTEST_END}"),
    _Line("pytest", "test", "failed", "FAILED ", r"^FAILED \S+(?:::|\.py)"),
    _Line("pytest", "test", "failed", "ERROR ", r"^ERROR \S+\.py\b(?!:\d)"),
    _Line("pytest", "test", "passed", " passed", rf"^(?:=+ )?\d+ passed\b{_PYTEST_END}"),
    _Line("pytest", "test", "ran", "test session starts", r"^=+ test session starts"),
    _Line("unittest", "test", "failed", "FAILED (", r"^FAILED \((?:failures|errors)="),
    _Line("unittest", "test", "passed", "\nOK", r"^Ran \d+ tests? in .*\n+OK\b"),
    _Line("jest vitest", "test", "failed", " failed", r"^ *(?:Tests|Test Suites|Test Files):? +[1-9]\d* failed"),
    _Line("jest vitest", "test", "passed", " passed", r"^ *Tests:? +(?:\d+ \w+, )*\d+ passed"),
    _Line("mocha", "test", "failed", " failing", r"^ +[1-9]\d* failing$"),
    _Line("mocha", "test", "passed", " passing", r"^ +\d+ passing\b"),
    _Line("bun", "test", "failed", " fail", r"^ +[1-9]\d* fail$|^\(fail\) "),
    _Line("bun", "test", "passed", " 0 fail", r"^ +0 fail$"),
    _Line("node", "test", "failed", " fail ", r"^[#\u2139] fail [1-9]"),
    _Line("node", "test", "passed", " fail 0", r"^[#\u2139] fail 0$"),
    _Line("playwright", "test", "failed", " failed\n", r"^  [1-9]\d* failed\n +\S.* \u203a "),
    _Line("playwright", "test", "passed", " passed (", r"^  \d+ passed \(\d"),
    _Line("deno", "test", "failed", "FAILED | ", r"^FAILED \| \d+ passed"),
    _Line("deno", "test", "passed", "ok | ", r"^ok \| \d+ passed"),
    _Line("cargo", "test", "failed", "test result: F", r"^test result: FAILED"),
    _Line("cargo", "test", "passed", "test result: ok", r"^test result: ok\b"),
    _Line("cargo", "test", "failed", " tests run: ", r"^ +Summary .* tests run: .*[1-9]\d* failed"),
    _Line("cargo", "test", "passed", " tests run: ", r"^ +Summary .* tests run: \d+ passed"),
    _Line("go gotestsum", "test", "failed", "FAIL", r"^ *--- FAIL: |^FAIL(?:\t|$)"),
    _Line("go gotestsum", "test", "passed", "ok  \t", r"^ok  \t"),
    _Line("gotestsum", "test", "failed", "DONE ", r"^DONE (?:\d+ runs, )?\d+ tests.*\d+ (?:failure|error)"),
    _Line("gotestsum", "test", "passed", "DONE ", r"^DONE (?:\d+ runs, )?\d+ tests"),
    ReportLine(
        "rspec rails mix bats", "test", "failed", " failure", r"^\d+ (?:example|run|test|doctest).* [1-9]\d* failure"
    ),
    _Line("rspec rails mix bats", "test", "passed", " 0 failures", r"^\d+ (?:example|run|test|doctest).* 0 failures"),
    _Line("phpunit", "test", "failed", "Assertions: ", r"^Tests: \d+, Assertions: .*(?:Errors|Failures): "),
    _Line("phpunit", "test", "passed", "OK (", r"^OK \(\d+ tests?, "),
    _Line("dotnet", "test", "failed", "Failed! ", r"^Failed! +- Failed: "),
    _Line("dotnet", "test", "passed", "Passed! ", r"^Passed! +- Failed: "),
    _Line("ctest", "test", "failed", "% tests passed", r"^\d+% tests passed, [1-9]"),
    _Line("ctest", "test", "passed", "% tests passed", r"^100% tests passed"),
    _Line("gtest", "test", "failed", "[  FAILED  ]", r"^\[  FAILED  \]"),
    _Line("gtest", "test", "passed", "[  PASSED  ]", r"^\[  PASSED  \]"),
    _Line("bazel bazelisk", "test", "failed", " out of ", r"^Executed \d+ out of \d+ tests?: .*(?:fail|FAIL)"),
    _Line("bazel bazelisk", "test", "passed", " out of ", r"^Executed \d+ out of \d+ tests?: \d+ tests? pass"),
    _Line("swift xcodebuild", "test", "failed", "Executed ", r"^\s*Executed \d+ tests?, with [1-9]"),
    _Line("swift xcodebuild", "test", "passed", "Executed ", r"^\s*Executed \d+ tests?, with 0 failures"),
    _Line("prove", "test", "failed", "Result: FAIL", r"^Files=\d+, Tests=.*\nResult: FAIL"),
    _Line("prove", "test", "passed", "Result: PASS", r"^Files=\d+, Tests=.*\nResult: PASS"),
    _Line("mvn", "test", "ran", "Tests run: ", r"^(?:\[\w+\] )?Tests run: \d+, Failures: "),
    _Line("gradle", "test", "ran", "> Task :", r"^> Task \S*:test\b(?! NO-SOURCE)"),
    _Line("gradle", "test", "failed", " completed, ", r"^\d+ tests? completed, \d+ failed"),
    _Line("mypy", "typecheck", "failed", "error", r"^Found \d+ errors? in \d+ files?(?: \(|$)|\.pyi?:[\d:]+ error: "),
    _Line("mypy", "typecheck", "passed", "Success: no issues", r"^Success: no issues"),
    _Line("pyright basedpyright", "typecheck", "failed", " warning", r"^[1-9]\d* errors?, \d+ warnings?, "),
    _Line("pyright basedpyright", "typecheck", "passed", "0 errors, ", r"^0 errors, \d+ warnings?, "),
    _Line("tsc vue-tsc tsgo", "typecheck", "failed", "error TS", r"(?:^|: | - )error TS\d+: "),
    _Line("ruff", "lint", "failed", "Found ", r"^Found \d+ errors?(?:\.$| \(\d+ fixed, [1-9])"),
    _Line("ruff black", "lint", "failed", "would be reformatted", r"^\d+ files? would be reformatted"),
    _Line("ruff", "lint", "passed", "All checks passed!", r"^All checks passed!"),
    _Line("ruff", "lint", "passed", "already formatted", r"^\d+ files? already formatted"),
    _Line("ruff flake8 pylint", "lint", "failed", ".py:", r"^\S+\.py:\d+:\d+: [A-Z]+\d{3,4}\b"),
    _Line("pylint", "lint", "passed", "rated at 10.00", r"^Your code has been rated at 10\.00"),
    _Line("eslint stylelint", "lint", "failed", " problem", r"^✖ \d+ problems? \([1-9]"),
    _Line("eslint stylelint", "lint", "passed", " problem", r"^[✖⚠] \d+ problems? \(0 errors"),
    _Line("eslint", "lint", "failed", "too many warnings", r"^ESLint found too many warnings"),
    _Line("oxlint", "lint", "failed", " and ", r"^Found \d+ warnings? and [1-9]\d* errors?\."),
    _Line("oxlint", "lint", "passed", " and 0 errors", r"^Found \d+ warnings? and 0 errors\."),
    _Line("biome", "lint", "failed", "errors were emitted", r"errors were emitted while"),
    _Line("biome", "lint", "passed", "Checked ", r"^Checked \d+ files? in .*\n(?!Found \d+ err)"),
    _Line("prettier", "lint", "failed", "Code style issues", r"^\[warn\] Code style issues"),
    _Line("prettier", "lint", "passed", "Prettier code style", r"^All matched files use Prettier"),
    _Line("markdownlint markdownlint-cli2", "lint", "failed", " MD0", r"^\S+:\d+ (?:error )?MD\d{3}/"),
    _Line("commitlint", "lint", "failed", " problems, ", r"^✖ +found [1-9]\d* problems"),
    _Line("golangci-lint", "lint", "failed", ".go:", r"^\S+\.go:\d+:\d+: .* \(\w+\)$"),
    _Line("golangci-lint", "lint", "passed", "0 issues.", r"^0 issues\.$"),
    _Line("rubocop", "lint", "failed", " inspected, ", r"^\d+ files? inspected, [1-9](?!.*corrected)"),
    _Line("rubocop", "lint", "passed", " inspected, no", r"^\d+ files? inspected, no offenses"),
    _Line("shellcheck", "lint", "failed", "^-- SC", r"\^-- SC\d{4}"),
    _Line("shellcheck", "lint", "failed", "-^ SC", r"-\^ SC\d{4}"),
    _Line("cargo", "lint", "ran", "rust-clippy/", r"rust-clippy/\S+#"),
    _Line("pre-commit", "lint", "failed", "...Failed", r"\.{3}Failed$"),
    _Line("pre-commit", "lint", "passed", "...Passed", r"\.{3}Passed$"),
    _Line("lint-staged", "lint", "ran", "tasks for staged files", r"Running tasks for staged files"),
    _Line("cargo rustc", "build", "failed", "error", r"^error(?:\[E\d+\]: |: could not compile|: aborting)"),
    _Line("cargo", "build", "passed", " Finished ", r"^ +Finished .* target\(s\) in "),
    _Line("go", "build", "failed", ".go:", r"^(?:vet: )?\S+\.go:\d+:\d+: "),
    _Line(_COMPILERS, "build", "failed", "error: ", r"^\S+\.(?!py)\w+:[\d:]+ (?:fatal )?error: |^collect2: error: "),
    _Line(_COMPILERS, "build", "failed", "linker command failed", r": error: linker command failed"),
    _Line("mvn", "build", "failed", "BUILD FAILURE", r"^\[INFO\] BUILD FAILURE"),
    _Line("mvn", "build", "failed", "[ERROR] ", r"^\[ERROR\] (?:Failed to execute goal|COMPILATION ERROR|-> \[Help)"),
    _Line("gradle", "build", "failed", "FAIL", r"^BUILD FAILED|^FAILURE: Build "),
    _Line("mvn gradle", "build", "passed", "BUILD SUCCESS", r"BUILD SUCCESS"),
    _Line("bazel bazelisk", "build", "failed", "did NOT complete", r"Build did NOT complete"),
    _Line("bazel bazelisk", "build", "passed", "Build completed succ", r"^INFO: Build completed successfully"),
    _Line("ninja cmake", "build", "failed", "ninja: ", r"^ninja: build stopped"),
    _Line("vite", "build", "passed", "built in ", r"^✓ built in \d"),
    _Line("next", "build", "failed", "Failed to compile", r"^Failed to compile"),
    _Line("next", "build", "ran", "Compiled successfully", r"✓ Compiled successfully"),
    _Line("webpack", "build", "passed", "compiled successfully", r"^webpack .* compiled successfully"),
    _Line("tsup", "build", "passed", "Build success", r"^[A-Z]+ .*Build success in \d"),
    # The last word of whatever started the check.
    _Line("make", "", "failed", "***", r"^g?make(?:\[\d+\])?: \*\*\* (?!.*\(ignored\))"),
    _Line("just", "", "failed", "error: ", r"^error: (?:[Rr]ecipe `.*` failed|[Jj]ustfile does not contain)"),
    _Line("mise", "", "failed", "ERROR ", r"^(?:\[.*\] |mise )?ERROR (?:task failed|no task)"),
    _Line("task", "", "failed", "task: ", r"^task: (?:Failed to run task|Task .* does not exist)"),
    _Line("npm", "", "failed", "npm ", r"^npm (?:error|ERR!) "),
    _Line("pnpm", "", "failed", "ELIFECYCLE", r"^\W*ELIFECYCLE"),
    _Line("pnpm", "", "failed", "ERR_PNPM_", r"^\W*ERR_PNPM_"),
    _Line("yarn", "", "failed", "error Command ", r"^error Command (?:failed|.* not found)"),
    _Line("bun", "", "failed", "error: ", r'^error: (?:(?:script )?".*" exited with code|Script not found)'),
    _Line("turbo", "", "failed", "run failed: ", r"ERROR +run failed: "),
    _Line("tox", "", "failed", "evaluation failed", r"^ +evaluation failed :\("),
    _Line("nox", "", "failed", "nox > ", r"^nox > Session \S+ failed"),
    _Line("husky", "", "failed", "husky - ", r"^husky - \S+ (?:script failed|hook exited)"),
    _Line("cargo", "", "failed", "error: ", r"^error: (?:test failed|could not find `Cargo.toml`|no such command)"),
    _Line("pytest", "", "failed", "ERROR: ", r"^ERROR: (?:usage: |file or directory not found)"),
    _Line("python", "", "failed", "Traceback (", r"^Traceback \(most recent call last\):\n(?: .*\n)+\w.*\s*\Z"),
)
_PRINTERS = frozenset(name for report in _REPORTS for name in report.programs.split())
# What mise, turbo, `pnpm -r` and `docker compose` put before each line of a task.
_TASK_PREFIX = (
    r"^(?:\[(?!warn\]|error\])[a-z][\w:./-]*\]|[\w.-]+-\d+ +\|"
    r"|[@\w./-]+[: ](?:test|lint|build|typecheck|check)[\w:-]*:)(?: |$)"
)
_PREFIX_SIGNS = ("\n[", "-1  | ", "test: ", "lint: ", "build: ", "check: ")


def reports_in(text: str) -> list[ReportLine]:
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
