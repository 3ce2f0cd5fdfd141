"""Which guard notes an edit or a command would trip."""

from cued.notes.judged import WITHDRAWN, JudgedNote, judge
from cued.notes.store import Store
from cued.recall.candidates import candidates
from cued.recall.occurrences import tool_occurrences
from cued.recall.render import render_note
from cued.recall.situation import Situation
from cued.session.journal import Delivery
from cued.workspace.lean import sqlite3
from cued.workspace.paths import Workspace
from cued.workspace.text import count_tokens
from cued.workspace.tuples import NamedTuple

_SECONDS_APART = 0.25


class _ReadOnly(Workspace):
    is_sandboxed = True


class Denial(NamedTuple):
    text: str
    delivery: Delivery


def denial(situation: Situation) -> Denial | None:
    """Why a `block` guard refuses the call that is about to run. This waits for no index but that of the guards."""
    activity = situation.activity
    if situation.event.kind != "pre-tool" or not (activity.edits or activity.invocations):
        return None
    try:
        tripped = _tripped_in_hurry(situation)
    except (sqlite3.OperationalError, OSError):  # the index is locked, or the disk is full
        apart = Situation(
            situation.workspace.with_time_limit(_SECONDS_APART), situation.config, situation.event, activity
        )
        apart.store = Store(_ReadOnly(*apart.workspace), is_indexed_on_disk=False)
        tripped = _tripped_in_hurry(apart)
    if not (tripped and tripped[0].stored.blocks):
        return None
    text = f"A guard that the user set refuses this:\n{render_note(tripped[0])}"
    return Denial(
        text, Delivery(f"guard:{tripped[0].stored.note.id}", "block", "a guard blocked the call", count_tokens(text))
    )


def _tripped_in_hurry(situation: Situation) -> list[JudgedNote]:
    situation.store.sync(thorough=False, only_urgent=True)
    return guards_tripped(situation)


def guards_tripped(situation: Situation) -> list[JudgedNote]:
    """Those that block come first. Reading a guarded file trips nothing."""
    store = situation.store
    if not store.index.triggered("guard", [""]):
        return []
    occurrences = [
        m for m in tool_occurrences(situation.activity, situation.event.time) if m.event in ("pre-edit", "pre-run")
    ]
    judged_notes = [judge(store, each.stored) for each in candidates(store, occurrences) if each.stored.note.guard]
    tripped = [judged for judged in judged_notes if judged.state not in (*WITHDRAWN, "other-branch")]
    return sorted(tripped, key=lambda judged: not judged.stored.blocks)
