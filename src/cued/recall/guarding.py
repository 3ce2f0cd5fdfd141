"""Which guard notes an edit or a command would trip."""

from typing import NamedTuple

from cued.notes.standing import WITHDRAWN, Standing, judge
from cued.recall.candidates import candidates
from cued.recall.moments import tool_moments
from cued.recall.render import render_note
from cued.recall.situation import Situation
from cued.session.journal import Delivery
from cued.workspace.text import count_tokens


class Denial(NamedTuple):
    text: str
    delivery: Delivery


def denial(situation: Situation) -> Denial | None:
    """Why a `block` guard refuses the call that is about to run. This waits for no index but that of the guards."""
    activity = situation.activity
    if situation.event.kind != "pre-tool" or not (activity.edits or activity.invocations):
        return None
    situation.store.sync(thorough=False, only_urgent=True)
    tripped = guards_tripped(situation)
    if not (tripped and tripped[0].stored.blocks):
        return None
    text = f"A guard that the user set refuses this:\n{render_note(tripped[0])}"
    return Denial(
        text, Delivery(f"guard:{tripped[0].stored.note.id}", "block", "a guard blocked the call", count_tokens(text))
    )


def guards_tripped(situation: Situation) -> list[Standing]:
    """Those that block come first. Reading a guarded file trips nothing."""
    store = situation.store
    if not store.index.triggered("guard", [""]):
        return []
    moments = [m for m in tool_moments(situation.activity, situation.event.time) if m.event in ("pre-edit", "pre-run")]
    standings = [judge(store, each.stored) for each in candidates(store, moments) if each.stored.note.guard]
    tripped = [standing for standing in standings if standing.state not in (*WITHDRAWN, "other-branch")]
    return sorted(tripped, key=lambda standing: not standing.stored.blocks)
