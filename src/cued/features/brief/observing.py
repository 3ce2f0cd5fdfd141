"""The brief's part in each event: it opens a window, and is made ready when a turn ends."""

from cued.features.brief.parts import brief, in_time
from cued.features.brief.subagents import subagent_brief
from cued.features.progress.handoffs import session_works
from cued.features.progress.state import WorkState
from cued.recall.deliver import is_held_out
from cued.recall.situation import Said, Situation
from cued.workspace.git import head


def observe(situation: Situation) -> Said:
    event = situation.event
    if not situation.opening:
        # Only spares the next session the wait: it would read the same journal itself.
        session_works(situation.workspace, event.session, head(situation.workspace))
        return Said()
    if situation.opening == "subagent-start":
        return Said(in_time(subagent_brief(situation)))
    state = WorkState(situation.workspace, event.session)
    store = None if is_held_out(situation) else situation.store
    return Said(
        in_time(brief(state, store, event.time, event.agent if situation.opening == "post-compaction" else None))
    )
