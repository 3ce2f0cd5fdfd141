"""Which guard notes an edit or a command would trip."""

from cued.notes.standing import WITHDRAWN, Standing, judge
from cued.recall.candidates import candidates
from cued.recall.moments import tool_moments
from cued.recall.situation import Situation


def guards_tripped(situation: Situation) -> list[Standing]:
    """Those that block come first. Reading a guarded file trips nothing."""
    store = situation.store
    if not store.index.triggered("guard", [""]):
        return []
    moments = [m for m in tool_moments(situation.activity, situation.event.time) if m.event in ("pre-edit", "pre-run")]
    standings = [judge(store, each.stored) for each in candidates(store, moments) if each.stored.note.guard]
    tripped = [standing for standing in standings if standing.state not in (*WITHDRAWN, "other-branch")]
    return sorted(tripped, key=lambda standing: not standing.stored.blocks)
