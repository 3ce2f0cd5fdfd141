"""Which guard notes an edit or a command would trip."""

from cued.delivery.candidates import candidates
from cued.delivery.moments import tool_moments
from cued.delivery.situation import Situation
from cued.notes.standing import WITHDRAWN, Standing, judge


def guards_tripped(situation: Situation) -> list[Standing]:
    """Those that block come first. Reading a guarded file trips nothing."""
    store = situation.store
    if not store.index.triggered("guard", [""]):
        return []
    moments = [m for m in tool_moments(situation.activity, situation.event.time) if m.event in ("pre-edit", "pre-run")]
    standings = [judge(store, each.stored) for each in candidates(store, moments) if each.stored.note.guard]
    tripped = [standing for standing in standings if standing.state not in (*WITHDRAWN, "other-branch")]
    return sorted(tripped, key=lambda standing: not standing.stored.blocks)
