"""Continuity's part in each event. Tool calls note failures and moves of HEAD; the rest is read from the journal."""

import os

from cued.features.failures.names import BY_PATH
from cued.recall.situation import Block, Situation
from cued.session.heads import follow_head


def observe(situation: Situation) -> list[Block]:
    event, session = situation.event, situation.session
    follow_head(situation)
    if event.call:
        if event.kind == "pre-tool" and event.call.action == "delegate":
            from cued.features.brief.subagents import keep_assignment

            keep_assignment(situation, event.call.query)
        elif _may_concern_failures(situation):
            from cued.features import failures

            return failures.observe(situation)
    elif event.kind == "prompt":
        session.put("contract", None)  # makes the next edit a first edit
    elif event.kind in ("stop", "session-end"):
        from cued.features.progress.handoffs import session_works
        from cued.workspace.git import head

        # Only spares the next session the wait: it would read the same journal itself.
        session_works(situation.workspace, event.session, head(situation.workspace))
    elif event.kind in ("session-start", "post-compaction", "subagent-start") and event.accepts_context:
        return opening_blocks(situation)
    return []


def opening_blocks(situation: Situation) -> list[Block]:
    """The brief for the start of a context window."""
    from cued.features.brief.parts import brief, in_time
    from cued.features.brief.subagents import subagent_brief
    from cued.features.progress.state import WorkState
    from cued.recall.deliver import is_held_out

    event = situation.event
    if event.kind == "subagent-start":
        return in_time(subagent_brief(situation))
    if not event.resumed:
        situation.session.put("moved", None)
    state = WorkState(situation.workspace, event.session)
    store = None if is_held_out(situation) else situation.store
    return in_time(brief(state, store, event.time, event.agent if event.kind == "post-compaction" else None))


def _may_concern_failures(situation: Situation) -> bool:
    activity, workspace = situation.activity, situation.workspace
    if activity.invocations:
        return True
    if activity.edits:
        return situation.event.kind == "post-tool" and os.path.isdir(workspace.in_store("failures"))
    return bool(activity.reads) and os.path.exists(workspace.in_store("failures", BY_PATH))
