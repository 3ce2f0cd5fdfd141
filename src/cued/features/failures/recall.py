"""Bringing a failure back when its command, its error or its file comes again."""

from cued.features.failures.names import having
from cued.features.failures.records import HIDDEN, LONGEST_COMMAND, Failure, load
from cued.features.failures.runs import Run
from cued.features.failures.text import render, render_fix
from cued.recall.situation import Block, Situation
from cued.workspace.redaction import excerpt

_SLOT = "failures-seen"
_MOST_SEEN = 200
_MOST_APPROACHES = 3


def seen_here(situation: Situation) -> list[str]:
    """The keys of the commands and errors that this context window has itself seen fail or recover."""
    window, keys = situation.ledger.get(_SLOT, [None, []])
    return list(keys) if window == situation.ledger.window else []


def mark_seen(situation: Situation, keys: list[str]) -> None:
    kept = list(dict.fromkeys([*seen_here(situation), *keys]))[-_MOST_SEEN:]
    situation.ledger.put(_SLOT, [situation.ledger.window, kept])


def by_command(situation: Situation, run: Run, names: list[str]) -> list[Block]:
    """`names` are the live records of this command."""
    if run.is_inline_script or run.key in seen_here(situation):
        return []
    failures = [failure for failure in load(situation.workspace, names) if not _avoids(run, failure)]
    return [_block(failures[0], "Earlier, ", "the command failed before")] if failures else []


def by_error(situation: Situation, keys: list[str], names: list[str]) -> list[Block]:
    """`keys` are the id of the failure in hand, and those of its errors."""
    unseen = set(keys).difference(seen_here(situation))
    failures = [f for f in load(situation.workspace, having(names, unseen)) if f.status not in HIDDEN]
    if not failures:
        return []
    best = max(failures, key=lambda f: (bool(f.fix_edits or f.fix_commands or f.fix_instead), f.id == keys[0]))
    block = _block(best, "The same error occurred before: ", "the error came again")
    if not best.fix_time:
        return [block]
    # A fix is worth repeating now that it is known to apply, even if the command has just brought it.
    is_told = block.key in situation.ledger.delivered()
    return [block._replace(state="again", text=render_fix(best) if is_told else block.text)]


def abandoned(situation: Situation, names: list[str], paths: list[str]) -> list[Block]:
    from cued.shell.patterns import applies
    from cued.workspace.globs import matches_path

    found = [
        failure
        for failure in load(situation.workspace, names)
        if failure.status == "abandoned"
        and (
            (failure.command and applies(failure.command, "", situation.activity.invocations))
            or any(matches_path(pattern, path) for pattern in failure.area for path in paths)
        )
    ]
    delivered = situation.ledger.delivered() if len(found) > _MOST_APPROACHES else {}
    blocks = [_block(failure, "", "an approach was abandoned here") for failure in found]
    return [block for block in blocks if block.key not in delivered][:_MOST_APPROACHES]


def _avoids(run: Run, failure: Failure) -> bool:
    """Whether the failure was mended by starting the program another way, and this run does not go back on that."""
    if not failure.fix_instead:
        return False
    command = excerpt(run.command, LONGEST_COMMAND)
    return command == failure.fix_instead or run.start_of(command) != run.start_of(failure.command)


def _block(failure: Failure, lead: str, reason: str) -> Block:
    return Block(f"failure:{failure.id}", render(failure, lead), failure.status, reason)
