"""The programs that test, build, lint and type-check, and how each says that it failed."""

import re
from itertools import pairwise

from cued.shell.arguments import program_of
from cued.shell.wrappers import Words
from cued.workspace.config import Config
from cued.workspace.events import ToolCall

_TARGETS = {
    "typecheck": ("typecheck", "type-check", "check-types", "types", "tsc", "mypy"),
    "lint": ("lint", "eslint"),
    "test": ("test", "tests", "t", "check", "e2e", "spec", "jest", "vitest"),
    "build": ("build", "compile", "all"),
}
# With one of these a tool checks nothing.
_IDLE = frozenset({
    "--help", "-h", "--version", "-version", "--collect-only", "--co", "--listTests", "--list", "--no-run", "--dry-run",
    "--showConfig", "--init", "--fixtures", "--markers", "--print-config", "-dumpversion",
})  # fmt: skip
_SKIPPING_TESTS = ("-DskipTests", "-Dmaven.test.skip")

_COMPILER_ERROR = ("error", r"^\S+:\d+:(?:\d+:)? (?:fatal )?error: |^collect2: error: |: error: linker command failed")
# Programs: text that must occur, which saves compiling the pattern, and a line that only a failed run prints.
_FAILURE_MARKS = {
    "pytest": ("", r"^(?:=+ )?(?:\d+ \w+, )*[1-9]\d* (?:failed|errors?)\b.* in \d|^(?:FAILED|ERROR) \S+(?:::|\.py)"),
    "unittest": ("FAILED (", r"^FAILED \((?:failures|errors)="),
    "mypy": ("error", r"^Found \d+ errors? in \d+ files?|^\S+\.pyi?:\d+(?::\d+)?: error: "),
    "pyright basedpyright": (" error", r"^[1-9]\d* errors?, \d+ warnings?"),
    "ruff": ("", r"^Found \d+ errors?(?:\.| \(\d+ fixed, [1-9])|^\d+ files? would be reformatted"),
    "tsc vue-tsc tsgo": ("error TS", r"(?:^|: | - )error TS\d+: "),
    "eslint": ("problem", r"^✖ \d+ problems? \([1-9]"),
    "jest vitest": ("failed", r"^ *(?:Tests|Test Suites|Test Files):? +[1-9]\d* failed"),
    "mocha": (" failing", r"^ +[1-9]\d* failing$"),
    "cargo rustc": ("", r"^test result: FAILED|^error(?:\[E\d+\]: |: could not compile|: test failed|: aborting)"),
    "go": ("", r"^(?:--- FAIL: |FAIL\b|(?:vet: )?\S+\.go:\d+:\d+: )"),
    "gcc g++ cc c++ clang clang++ javac": _COMPILER_ERROR,
    "mvn": ("", r"^\[INFO\] BUILD FAILURE|^\[ERROR\] (?:Failed to execute goal|COMPILATION ERROR|-> \[Help 1\])"),
    "gradle": ("FAIL", r"^BUILD FAILED|^FAILURE: Build "),
    "make": ("***", r"^g?make(?:\[\d+\])?: \*\*\* (?!.*\(ignored\))"),
    "ninja cmake": ("ninja: ", r"^ninja: build stopped"),
    "python": ("Traceback (", r"^Traceback \(most recent call last\):\n(?: .*\n)+\w[\w.]*(?::.*)?\s*\Z"),
}
_SUCCESS_MARKS = {
    "pytest": r"^(?:=+ )?\d+ passed\b.* in \d",
    "unittest": r"^OK\b",
    "mypy": r"^Success: no issues",
    "ruff": r"^All checks passed",
    "pyright basedpyright": r"^0 errors, ",
    "cargo": r"^test result: ok\b|^ +Finished ",
    "go": r"^ok\s",
    "jest vitest": r"^ *Tests:? +(?:\d+ \w+, )*\d+ passed",
    "mocha": r"^ +\d+ passing\b",
    "mvn gradle": r"BUILD SUCCESS",
}
_LONGEST_OUTPUT = 40_000  # characters looked at, from the two ends together


def purpose_of(words: Words, written: Words, config: Config) -> str:
    """`test`, `build`, `lint`, `typecheck`, or nothing."""
    if added := _configured(words, written, config):
        return added
    program, arguments = program_of(words), set(words[1:])
    if arguments & _IDLE:
        return ""
    for check in program.checks.split("; ") if program.checks else ():
        purpose, _, forms = check.partition(": ")
        is_skipped = purpose == "test" and any(word.startswith(_SKIPPING_TESTS) for word in arguments)
        if not is_skipped and any(arguments.issuperset(form.split()) for form in forms.split(", ")):
            return purpose
    return _target_purpose(words) if program.role == "runner" else ""


def shows_failure(words: Words, output: str) -> bool:
    """Whether the output has this tool's own report of a failure. A runner's target may start any tool."""
    program = words[0].rpartition("/")[2]
    runs_others = program in ("cmake", "ninja") or (program_of(words).role == "runner" and _target_purpose(words))
    return _has_failure_mark(output, None if runs_others else program)


def _has_failure_mark(output: str, program: str | None) -> bool:
    """With no program, any tool's mark counts."""
    marks = [mark for names, mark in _FAILURE_MARKS.items() if program is None or program in names.split()]
    text = plain_output(output) if marks and output else ""
    lowered = text.lower()
    if not any(word in lowered for word in ("fail", "error", "would be", "***", ".go:", "stopped", "traceback")):
        return False
    return any(needle in text and re.search(pattern, text, re.MULTILINE) for needle, pattern in marks)


def shows_success(words: Words, call: ToolCall, alone: bool = True) -> bool:
    """Whether a run whose exit code is hidden said that all was well, or said nothing where that is its way.

    A runner that was `alone`, with no other check in its command, is credited with any tool's report.
    """
    if call.output.strip():
        text, program = plain_output(call.output), words[0].rpartition("/")[2]
        own = [mark for names, mark in _SUCCESS_MARKS.items() if program in names.split()]
        marks = own or (_SUCCESS_MARKS.values() if alone else ())
        is_said = any(re.search(mark, text, re.MULTILINE) for mark in marks)
        return is_said and not _has_failure_mark(text, program if own else None)
    # Silence counts only if errors would have been shown, and the command has finished.
    command = " ".join(call.command.split())
    heard = "2>&1 | tail" in command or "2>&1 | head" in command
    return (
        program_of(words).quiet and call.exit_code == 0 and heard and not {"timeout", "&", ">"} & set(command.split())
    )


def plain_output(output: str) -> str:
    """The two ends of a command's output, without colours and carriage returns."""
    if len(output) > _LONGEST_OUTPUT:
        half = _LONGEST_OUTPUT // 2
        output = output[:half].rpartition("\n")[0] + "\n" + output[-half:].partition("\n")[2]
    if "\x1b" in output:
        output = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", output)
    return output.replace("\r\n", "\n").replace("\r", "\n")


def _configured(words: Words, written: Words, config: Config) -> str:
    added = {
        "typecheck": config.typecheck_commands,
        "lint": config.lint_commands,
        "test": config.test_commands,
        "build": config.build_commands,
    }
    if not any(added.values()):
        return ""
    from cued.shell.patterns import matches
    from cued.workspace.activity import Invocation

    invocation = Invocation(words, written)
    return next((purpose for purpose, patterns in added.items() if any(matches(p, invocation) for p in patterns)), "")


def _target_purpose(words: Words) -> str:
    targets = [
        word
        for before, word in pairwise(words)
        if word not in ("run", "run-script", "workspace")
        and before not in program_of(words).valued.split()
        and not (word.startswith("-") or "=" in word or word.isdecimal())
    ]
    if not targets:
        return {"make": "build", "tox": "test", "nox": "test"}.get(words[0], "")
    for target in targets if words[0] in ("make", "gradle") else targets[:1]:
        names = {target, *target.replace("_", ":").replace("-", ":").split(":")}
        if purpose := next((purpose for purpose, known in _TARGETS.items() if names.intersection(known)), ""):
            return purpose
    return ""
