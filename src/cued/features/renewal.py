"""Asking the agent that changed the code under some notes whether they still hold, once its work has settled."""

from cued.notes.note import KINDS
from cued.notes.store import Stored
from cued.recall.situation import Block, Said, Situation
from cued.session.recording import is_held_out
from cued.workspace.activity import Invocation
from cued.workspace.lean.typing import TYPE_CHECKING
from cued.workspace.text import shortened

if TYPE_CHECKING:
    from cued.notes.judged import JudgedNote

_KEY = "renewal"
_MOST_ASKS = 2  # in a context window
_MOST_NOTES = 5  # in one ask
_MOST_JUDGED = 25
_CLAIM_CHARACTERS = 200


def observe(situation: Situation) -> Said:
    if not any(map(_settles_work, situation.activity.invocations)) or situation.is_late:
        return Said()
    edited = {path for turn in situation.agent.turns for path in turn.edits}
    store, told = situation.store, situation.ledger.delivered() if edited else {}
    asks = [state.split() for key, state in told.items() if key.startswith(f"{_KEY}:")]
    if not edited or len(asks) >= _MOST_ASKS or is_held_out(situation.config, situation.event.session):
        return Said()
    from cued.notes.judged import judge

    ids = {*store.index.triggered("anchor", edited), *store.index.triggered("relies", edited)}.difference(*asks)
    ids_in_turn = sorted(ids, key=lambda note_id: (note_id not in told, note_id))[: 4 * _MOST_JUDGED]
    notes = list(filter(_is_the_agents_to_renew, store.load(ids_in_turn)))
    with store.checker.batch():
        judged_notes = [
            judge(store, stored) for stored in sorted(notes, key=lambda each: each.note.id not in told)[:_MOST_JUDGED]
        ]
    doubtful = [each for each in judged_notes if each.state in ("changed", "suspect", "missing")]
    # Quiet caveats are not worth a call of their own, but cost little in one that is made anyway.
    doubtful = sorted(doubtful, key=lambda each: each.caveat != "loud")[:_MOST_NOTES]
    if not doubtful or doubtful[0].caveat != "loud":
        return Said()
    listed = " ".join(each.stored.note.id for each in doubtful)
    return Said([Block(f"{_KEY}:{len(asks)}", _question(doubtful, told), listed, "its edits left notes in doubt")])


def _is_the_agents_to_renew(stored: Stored) -> bool:
    """An imported passage is corrected in its document."""
    from cued.notes.copies import is_copy

    return stored.note.kind in KINDS and stored.trusted and not stored.blocks and not is_copy(stored)


def _settles_work(invocation: Invocation) -> bool:
    has_passed = invocation.outcome == "passed" or invocation.reported_success
    return has_passed and (invocation.purpose == "test" or invocation.words[:2] == ("git", "commit"))


def _question(doubtful: "list[JudgedNote]", told: dict[str, str]) -> str:
    from cued.recall.render import inert

    lines = [
        "- You edited code behind these notes. Renew those that still hold with `cued confirm ID...`; for another, "
        '`cued remember "NEW CLAIM" --supersedes ID` or `cued revoke ID`.'
    ]
    for judged in doubtful:
        note = judged.stored.note
        claim = shortened(note.text, _CLAIM_CHARACTERS // 4 if note.id in told else _CLAIM_CHARACTERS)
        lines.append(f"  {note.id} ({judged.state}): {inert(claim)}")
    return "\n".join(lines)
