"""Commands whose effect is hard to undo. Config adds to the table (`risky_commands`) and excuses (`safe_commands`)."""

import os
from collections.abc import Sequence

from cued.features.guards.rulings import ALLOW, Ruling
from cued.features.progress.tree import tree_now
from cued.recall.situation import Situation
from cued.recall.wording import code, listed
from cued.shell.arguments import git_command, program_of
from cued.shell.patterns import applies
from cued.shell.programs import DISCARDS, EVERYDAY_RISKS, REMOVES_FOLDERS
from cued.workspace.activity import Invocation
from cued.workspace.config import Config

_LISTED = "is listed in `risky_commands`"
_TIMES_UNTIL_ROUTINE = 2  # sessions, within the month that the ledger remembers
_HARMLESS_OPTIONS = ("--dry-run", "--help", "--staged")
_DISPOSABLE = frozenset(
    "tmp temp build dist out target node_modules coverage htmlcov venv .venv .cache .next .tox __pycache__ "  # noqa: SIM905
    ".pytest_cache .mypy_cache .ruff_cache $tmpdir".split()
)


def risk_ruling(situation: Situation) -> Ruling:
    risk = find_risk(situation.activity.invocations, situation.config)
    return (
        Ruling("caution", f"- [guard, risky command] {code(risk[0])} {risk[1]}.", f"guard:risky:{risk[0]}")
        if risk
        else ALLOW
    )


def risk_in_passing(situation: Situation) -> Ruling:
    """For a hook. A model knows what these commands do, so it hears only of a loss that it may not have in mind."""
    risk = find_risk(situation.activity.invocations, situation.config)
    if risk is None or risk[1] in EVERYDAY_RISKS:
        return ALLOW
    ruling = risk_ruling(situation)
    if risk[1] != DISCARDS:
        is_routine = risk[1] != _LISTED and situation.ledger.sessions_told(ruling.key) >= _TIMES_UNTIL_ROUTINE
        return ALLOW if is_routine else ruling
    tree = tree_now(situation.workspace) if situation.event.kind == "pre-tool" else None
    files = listed(list(tree.files), 5) if tree else ""
    return ruling._replace(reason=f"{ruling.reason} Uncommitted before it ran: {files}.") if files else ALLOW


def find_risk(invocations: Sequence[Invocation], config: Config) -> tuple[str, str] | None:
    """The first pattern that applies, and its effect."""
    unexcused = [i for i in invocations if i.words and not any(applies(p, "", [i]) for p in config.safe_commands if p)]
    for pattern in filter(str.strip, config.risky_commands):
        if applies(pattern, "", unexcused):
            return pattern, _LISTED
    for invocation in unexcused:
        words = git_command(invocation.words)[0] if invocation.words[0] == "git" else invocation.words
        for arguments, effect in program_of(invocation.words).risks:
            pattern = f"{os.path.basename(words[0])} {arguments}".strip()
            if applies(pattern, "", [invocation]) and not _is_harmless(invocation, effect):
                return pattern, effect
    return None


def _is_harmless(invocation: Invocation, effect: str) -> bool:
    arguments = invocation.words[1:]
    if effect != REMOVES_FOLDERS:
        is_rehearsal = "clean" in arguments and applies("git clean -n", "", [invocation])
        return is_rehearsal or any(word.partition("=")[0] in _HARMLESS_OPTIONS for word in arguments)
    targets = [os.path.normpath(os.path.join(invocation.folder, w)) for w in arguments if not w.startswith("-")]
    return all(_DISPOSABLE.intersection(target.lower().replace(os.sep, "/").split("/")) for target in targets)
