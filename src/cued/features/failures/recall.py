"""Bringing a failure back when its command, its error or its file comes again."""

from cued.features.failures.attempts import Attempt
from cued.features.failures.names import foretold, having, key
from cued.features.failures.records import HIDDEN, LONGEST_COMMAND, Failure, load
from cued.features.failures.text import render, render_fix, render_known
from cued.features.failures.updates import window_key
from cued.recall.situation import Block, Situation
from cued.shell.patterns import applies
from cued.workspace.globs import matches_path
from cued.workspace.lean.typing import TYPE_CHECKING
from cued.workspace.redaction import excerpt

if TYPE_CHECKING:
    from cued.features.failures.signatures import Signature

_MOST_APPROACHES = 3


def by_command(situation: Situation, attempt: Attempt, names: list[str]) -> list[Block]:
    """Before a command, only that it cannot start this way. That it once failed says little of the next run."""
    failures = [f for f in _unseen(situation, names) if f.setup and f.fix_instead and not _avoids(attempt, f)]
    return [_block(failures[0], "Earlier, ", "the command does not work here")] if failures else []


def by_error(situation: Situation, signature: "Signature", names: list[str]) -> list[Block]:
    """A fix that could be used again, or else which of a check's errors were there before."""
    errors = {key("error", error): error for error in signature.telling}
    if signature.setup and not situation.ledger.delivered().keys().isdisjoint(map(foretold, errors)):
        return []
    window = window_key(situation)
    failures = [f for f in load(situation.workspace, having(names, set(errors))) if f.status not in HIDDEN]
    for seen in (failure for failure in failures if window in failure.windows):
        errors = {name: error for name, error in errors.items() if name not in seen.keys}
    failures = [failure for failure in failures if not errors.keys().isdisjoint(failure.keys)]
    if fixed := next((failure for failure in failures if failure.has_reusable_fix), None):
        block = _block(fixed, "The same error occurred before: ", "the error came again")
        # A fix is worth repeating now that it is known to apply, even if the command has just brought it.
        is_told = block.key in situation.ledger.delivered()
        return [block._replace(state="again", text=render_fix(fixed) if is_told else block.text)]
    known = [f for f in failures if f.status == "open" and f.purpose and f.words[:1] != ("git",) and not f.fix_time]
    # What this session broke is not old.
    known = [f for f in known if f.before_edits or f.sessions != (situation.event.session,)]
    if not known:
        return []
    first = min(known, key=lambda failure: not failure.before_edits)
    text = render_known(first, [error for name, error in errors.items() if name in first.keys])
    return [Block(f"failure:{first.id}", text, first.status, "a known failure came again")]


def abandoned(situation: Situation, names: list[str], paths: list[str]) -> list[Block]:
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


def _unseen(situation: Situation, names: list[str]) -> list[Failure]:
    failures = load(situation.workspace, names)
    failures = [f for f in failures if f.status not in HIDDEN and window_key(situation) not in f.windows]
    told = situation.ledger.delivered() if failures else {}
    return [failure for failure in failures if told.keys().isdisjoint(map(foretold, failure.keys))]


def _avoids(attempt: Attempt, failure: Failure) -> bool:
    """Whether this run starts the program another way than the one that failed."""
    command = excerpt(attempt.command, LONGEST_COMMAND)
    return command == failure.fix_instead or attempt.start_of(command) != attempt.start_of(failure.command)


def _block(failure: Failure, lead: str, reason: str) -> Block:
    return Block(f"failure:{failure.id}", render(failure, lead), failure.status, reason)
