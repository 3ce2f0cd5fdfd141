"""The programs that test, build, lint and type-check, and how each says that it failed."""

import re
from itertools import pairwise

from cued.shell.wrappers import Words
from cued.workspace.config import Config
from cued.workspace.events import ToolCall

# A program, then words that must be among its arguments. The first purpose that fits is taken.
_PURPOSES = {
    "typecheck": "mypy, dmypy, pyright, basedpyright, pyre, pyrefly check, ty check, tsc, tsgo, vue-tsc, svelte-check,"
    " flow check, cargo check, deno check, phpstan, psalm, srb tc",
    "lint": "ruff check, ruff format --check, flake8, pylint, pyflakes, bandit, lint-imports, black --check,"
    " isort --check, isort --check-only, pre-commit run, eslint, oxlint, stylelint, biome check, biome lint, biome ci,"
    " prettier --check, next lint, deno lint, cargo clippy, cargo fmt --check, go vet, golangci-lint, staticcheck,"
    " rubocop, phpcs, shellcheck, clang-tidy, ktlint, detekt, swiftlint, hadolint, yamllint, markdownlint,"
    " mvn checkstyle:check, mvn spotless:check, gradle spotlessCheck, gradle lint",
    "test": "pytest, unittest, nose2, tox, nox, python manage.py test, manage.py test, hatch test, jest, vitest, mocha,"
    " ava, playwright test, cypress run, node --test, deno test, bun test, ng test, cargo test, cargo nextest, go test,"
    " gotestsum, mvn test, mvn verify, mvn surefire:test, gradle test, gradle check, ctest, meson test, bazel test,"
    " dotnet test, rspec, rails test, phpunit, pest, swift test, mix test, sbt test, dart test, flutter test, bats",
    "build": "cargo build, go build, go install, mvn compile, mvn test-compile, mvn package, mvn install, gradle build,"
    " gradle assemble, gradle classes, gradle compileJava, gradle compileKotlin, cmake --build, ninja, meson compile,"
    " bazel build, gcc, g++, cc, c++, clang, clang++, rustc, javac, kotlinc, dotnet build, msbuild, swift build,"
    " xcodebuild, mix compile, sbt compile, zig build, vite build, next build, ng build, webpack, rollup, esbuild,"
    " tsup, build, uv build, poetry build, hatch build, docker build, sphinx-build, mkdocs build, py_compile",
}
# Programs that run a project's own targets, whose names give the purpose.
_RUNNERS = ("npm", "pnpm", "yarn", "bun", "make", "just", "task", "rake", "composer", "turbo", "nx", "poe", "gradle")
_RUNNER_VALUED = ("-C", "-f", "-w", "-F", "-x", "--filter", "--prefix", "--workspace", "--dir", "--cwd", "workspace")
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
_SILENT_WHEN_WELL = ("tsc", "vue-tsc", "eslint", "flake8", "gcc", "g++", "cc", "clang", "javac", "go", "mvn", "gradle")
_LONGEST_OUTPUT = 40_000  # characters looked at, from the two ends together


def purpose_of(words: Words, written: Words, config: Config) -> str:
    """`test`, `build`, `lint`, `typecheck`, or nothing."""
    if added := _configured(words, written, config):
        return added
    program, arguments = words[0].rpartition("/")[2], set(words[1:])
    if arguments & _IDLE:
        return ""
    for purpose, tools in _PURPOSES.items():
        if program not in tools or (purpose == "test" and any(w.startswith(_SKIPPING_TESTS) for w in arguments)):
            continue
        for name, *needed in map(str.split, tools.split(",")):
            if name == program and arguments.issuperset(needed):
                return purpose
    return _target_purpose(words) if program in _RUNNERS else ""


def shows_failure(words: Words, output: str) -> bool:
    """Whether the output has this tool's own report of a failure. A runner's target may start any tool."""
    program = words[0].rpartition("/")[2]
    runs_others = program in (*_RUNNERS, "tox", "nox", "cmake", "ninja") and bool(
        _target_purpose(words) or words[0] not in _RUNNERS
    )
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
        words[0] in _SILENT_WHEN_WELL
        and call.exit_code == 0
        and heard
        and not {"timeout", "&", ">"} & set(command.split())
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
        and before not in _RUNNER_VALUED
        and not (word.startswith("-") or "=" in word or word.isdecimal())
    ]
    if not targets:
        return "build" if words[0] == "make" else ""
    for target in targets if words[0] in ("make", "gradle") else targets[:1]:
        names = {target, *target.replace("_", ":").replace("-", ":").split(":")}
        if purpose := next((purpose for purpose, known in _TARGETS.items() if names.intersection(known)), ""):
            return purpose
    return ""
