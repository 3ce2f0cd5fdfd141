"""Whether a command tests, builds, lints or type-checks, as far as its words tell."""

from itertools import pairwise

from cued.shell.arguments import program_of
from cued.shell.patterns import matches
from cued.shell.wrappers import SHELLS, Words, unwrap
from cued.workspace.activity import Invocation
from cued.workspace.config import Config

PURPOSES = ("test", "typecheck", "lint", "build")  # a run that does several goes by the first
_TARGETS = {
    "typecheck": ("typecheck", "type-check", "check-types", "types", "typing", "tsc", "mypy"),
    "lint": ("lint", "eslint", "clippy", "vet"),
    "test": ("test", "tests", "t", "check", "e2e", "spec", "jest", "vitest", "pytest"),
    "build": ("build", "compile", "all"),
}
_WITH_NO_TARGET = {"make": "build", "tox": "test", "nox": "test"}
_BEFORE_TARGETS = ("run", "run-script", "r", "workspace")
_NO_CHECKS = ("clean", "install", "setup", "fmt", "format", "watch", "serve", "generate", "gen")  # as in `clean-build`
# With one of these a tool checks nothing.
_IDLE = frozenset({
    "--help", "-h", "--version", "-version", "--collect-only", "--co", "--listTests", "--list", "--no-run", "--dry-run",
    "--showConfig", "--init", "--fixtures", "--markers", "--print-config", "-dumpversion",
})  # fmt: skip
_SKIPPING_TESTS = ("-DskipTests", "-Dmaven.test.skip")
_MOST_CONTAINER_WORDS = 30


def purpose_of(words: Words, written: Words, config: Config) -> str:
    """One of `PURPOSES`, or nothing. The user's settings come first."""
    added = {
        "typecheck": config.typecheck_commands,
        "lint": config.lint_commands,
        "test": config.test_commands,
        "build": config.build_commands,
    }
    invocation = Invocation(words, written)
    configured = (purpose for purpose, patterns in added.items() if any(matches(p, invocation) for p in patterns))
    return next(configured, "") or named_purpose(words)


def named_purpose(words: Words) -> str:
    if not words or is_idle(words):
        return ""
    role = program_of(words).role
    if role == "container" and {"run", "exec"} & set(words[1:6]):
        inner = (unwrap(words[at:]) for at in range(3, min(len(words), _MOST_CONTAINER_WORDS)))
        return next(filter(None, (named_purpose(each) for each in inner if program_of(each).role != role)), "")
    return _tool_purpose(words) or (_target_purpose(words) if role == "runner" else _script_purpose(words))


def is_side_effect(words: Words) -> bool:
    """Whether a runner's target is for something else, as `api:generate` is, even if it also checks."""
    targets = targets_of(words)[:1] if program_of(words).role == "runner" else []
    return any(
        part in (*_NO_CHECKS, "fix", "deploy", "release", "publish") for each in targets for part in _parts(each)
    )


def is_idle(words: Words) -> bool:
    return not _IDLE.isdisjoint(words[1:])


def targets_of(words: Words) -> list[str]:
    """The project's own targets or scripts that a runner is asked for."""
    valued = program_of(words).valued.split()
    return [
        word
        for before, word in pairwise(words)
        if word not in _BEFORE_TARGETS
        and before not in valued
        and not (word.startswith("-") or "=" in word or word.isdecimal())
    ]


def _parts(target: str) -> list[str]:
    return target.replace("_", ":").replace("-", ":").split(":")


def _tool_purpose(words: Words) -> str:
    arguments = set(words[1:])
    for check in filter(None, program_of(words).checks.split("; ")):
        purpose, _, forms = check.partition(": ")
        is_skipped = purpose == "test" and any(word.startswith(_SKIPPING_TESTS) for word in arguments)
        if not is_skipped and any(arguments.issuperset(form.split()) for form in forms.split(", ")):
            return purpose
    return ""


def _script_purpose(words: Words) -> str:
    """Of a project's script that is named for nothing else, as `run-tests.sh` and `scripts/lint` are."""
    script = words[1] if words[0] in SHELLS and len(words) > 1 else words[0]
    parts = [part for part in _parts(script.rpartition("/")[2].removesuffix(".sh")) if part != "run"]
    if len(parts) != 1 or not (script.endswith(".sh") or "/" in script):
        return ""
    return next((purpose for purpose in PURPOSES if parts[0] in (purpose, f"{purpose}s")), "")


def _target_purpose(words: Words) -> str:
    targets = targets_of(words)
    for target in targets if words[0] in ("make", "gradle") else targets[:1]:
        parts = _parts(target)
        names = {target, *parts} if set(parts).isdisjoint(_NO_CHECKS) else set()
        if purpose := next((purpose for purpose, known in _TARGETS.items() if names.intersection(known)), ""):
            return purpose
        if {"fmt", "format"} & set(parts) and "check" in parts:
            return "lint"
    if not targets or (words[0] == "tox" and targets[0].startswith("py")):
        return _WITH_NO_TARGET.get(words[0], "")
    return _tool_purpose(words[words.index(targets[0], 1) :])  # as in `yarn playwright test`
