"""Commands whose effect is hard to undo. Config adds to the table (`risky_commands`) and excuses (`safe_commands`)."""

import os
from collections.abc import Sequence

from cued.shell.patterns import applies
from cued.workspace.activity import Invocation
from cued.workspace.config import Config

_DISCARDS = "discards uncommitted changes"
_REWRITES = "overwrites history on the remote"
_PUBLISHES = "publishes a release that cannot be taken back"
_DESTROYS = "destroys deployed resources"
_RECURSIVE_REMOVAL = "deletes whole folders"

# By program: pattern and effect.
RISKY_COMMANDS: dict[str, tuple[tuple[str, str], ...]] = {
    "git": (
        ("git reset --hard", _DISCARDS),
        ("git checkout .", _DISCARDS),
        ("git checkout -f", _DISCARDS),
        ("git restore .", _DISCARDS),
        ("git clean -f", "deletes untracked files"),
        ("git stash drop", "deletes stashed changes"),
        ("git stash clear", "deletes stashed changes"),
        ("git branch -D", "deletes a branch even if it is not merged"),
        ("git push --force", _REWRITES),
        ("git push -f", _REWRITES),
        ("git push +*", _REWRITES),
        ("git push --delete", "deletes a branch on the remote"),
    ),
    "rm": (("rm -r", _RECURSIVE_REMOVAL), ("rm -R", _RECURSIVE_REMOVAL), ("rm --recursive", _RECURSIVE_REMOVAL)),
    "npm": (("npm publish", _PUBLISHES),),
    "cargo": (("cargo publish", _PUBLISHES),),
    "twine": (("twine upload", _PUBLISHES),),
    "terraform": (("terraform destroy", _DESTROYS),),
    "kubectl": (("kubectl delete", _DESTROYS),),
    "dropdb": (("dropdb", "deletes a database"),),
}
_HARMLESS_OPTIONS = ("--dry-run", "--help", "--staged")
_DISPOSABLE = frozenset(
    "tmp temp build dist out target node_modules coverage htmlcov venv .venv .cache .next .tox __pycache__ "  # noqa: SIM905
    ".pytest_cache .mypy_cache .ruff_cache $tmpdir".split()
)


def find_risk(invocations: Sequence[Invocation], config: Config) -> tuple[str, str] | None:
    """The first pattern that applies, and its effect."""
    unexcused = [i for i in invocations if i.words and not any(applies(p, "", [i]) for p in config.safe_commands if p)]
    for pattern in filter(str.strip, config.risky_commands):
        if applies(pattern, "", unexcused):
            return pattern, "is listed in `risky_commands`"
    for invocation in unexcused:
        for pattern, effect in RISKY_COMMANDS.get(os.path.basename(invocation.words[0]), ()):
            if applies(pattern, "", [invocation]) and not _is_harmless(invocation, effect):
                return pattern, effect
    return None


def _is_harmless(invocation: Invocation, effect: str) -> bool:
    arguments = invocation.words[1:]
    if effect != _RECURSIVE_REMOVAL:
        is_rehearsal = "clean" in arguments and applies("git clean -n", "", [invocation])
        return is_rehearsal or any(word.partition("=")[0] in _HARMLESS_OPTIONS for word in arguments)
    targets = [os.path.normpath(os.path.join(invocation.folder, w)) for w in arguments if not w.startswith("-")]
    return all(_DISPOSABLE.intersection(target.lower().replace(os.sep, "/").split("/")) for target in targets)
