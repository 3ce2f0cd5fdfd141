"""The brief's part in each event: it opens a window, answers a first prompt, and notes the tree at checks and stops.

Most events that wake it need none of its work, so each branch imports its own.
"""

from cued.notes.store import Store
from cued.recall.situation import Block, Said, Situation
from cued.session.recording import is_held_out


def observe(situation: Situation) -> Said:
    event = situation.event
    blocks = _opening(situation) if situation.opening else []
    if event.kind == "prompt" and not event.agent:
        if situation.fold.works.step:
            return Said(blocks, sleeps_on="prompt")
        whole = _for_prompt(situation)
        blocks = [block for block in blocks if not (whole and block.key.startswith("brief:pointer"))] + whole
        if whole or situation.agent.turn.number > 1:
            return Said(blocks, sleeps_on="prompt")
    elif event.kind in ("stop", "session-end") and _has_end_to_keep(situation):
        from cued.features.progress.keeping import keep_end

        keep_end(situation)
    elif event.kind == "post-tool" and any(each.purpose for each in situation.activity.invocations):
        from cued.features.progress.sightings import keep_tree, label_at
        from cued.features.progress.tree import tree_now

        keep_tree(situation.workspace, event.session, label_at(event.time), tree_now(situation.workspace))
    return Said(blocks, sleeps_on=None)


def _has_end_to_keep(situation: Situation) -> bool:
    """A session that has only looked leaves no tree to note, so it is filed when it ends, or by its next reader."""
    works = situation.fold.works.works.values()
    return any(work.acted or situation.event.kind == "session-end" for work in works)


def _opening(situation: Situation) -> list[Block]:
    event = situation.event
    if situation.opening == "subagent-start":
        from cued.features.brief.subagents import subagent_brief

        return subagent_brief(situation)
    from cued.features.brief.opening import in_time, opening
    from cued.features.progress.state import WorkState

    state = WorkState(situation.workspace, event.session, situation.fold)
    if situation.opening == "post-compaction":
        from cued.features.brief.compaction import after_compaction

        return in_time(after_compaction(state, _notes(situation), situation.config, event.agent))
    from cued.features.progress.keeping import keep_start

    blocks = in_time(opening(state))
    keep_start(state)
    return blocks


def _for_prompt(situation: Situation) -> list[Block]:
    from cued.session.requests import says_go_on

    event = situation.event
    # A later "yes" answers this conversation, not the last one.
    if situation.agent.turn.number > 1 and not says_go_on(event.text, or_assents=False):
        return []
    from cued.features.brief.opening import in_time, tasks_offered
    from cued.features.progress.filing import file_old_journals
    from cued.features.progress.state import WorkState

    state = WorkState(situation.workspace, event.session, situation.fold)
    if not state.handoffs and says_go_on(event.text) and file_old_journals(situation.workspace):
        state = WorkState(situation.workspace, event.session, situation.fold)
    if not (state.handoffs or state.asking or tasks_offered(state)):
        return []
    from cued.features.brief.parts import for_prompt

    return [b._replace(is_long=True) for b in in_time(for_prompt(state, _notes(situation), event.time, event.text))]


def _notes(situation: Situation) -> Store | None:
    return None if is_held_out(situation.config, situation.event.session) else situation.store
