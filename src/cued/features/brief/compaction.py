"""The brief after a compaction."""

import os
from collections.abc import Iterator

from cued.features.brief import task_lines, work_lines
from cued.features.brief.opening import DETAILED_TASKS, contract_blocks, tasks_offered
from cued.features.progress.state import WorkState
from cued.notes.store import Store
from cued.recall.situation import Block
from cued.workspace.config import Config
from cued.workspace.records import FAILURES

_MOST_LESSONS = 5


def after_compaction(state: WorkState, store: Store | None, config: Config, agent: str) -> Iterator[Block]:
    """What a summary tends to lose: what was ruled out, and the files in mid-edit. With a task, also its checks."""
    tasks = tasks_offered(state)
    yield from (task_lines.headline(offer, with_next=not agent) for offer in state.offers[:DETAILED_TASKS])
    yield from contract_blocks(state, tasks)
    yield from (ruled_out := _ruled_out(state))
    own = state.own
    if own and tasks:
        if set(state.uncommitted(own)).difference(own.work.edits):  # the working set names the others
            yield from work_lines.handoff_block(state, own)
        yield from work_lines.to_do_list(own.work) if not agent else ()
        if any(run.is_check for run in own.work.runs.values()):
            yield from work_lines.checks(state)
    if own and (tasks or ruled_out):
        yield from work_lines.working_commands(own.work)
    if own and (tasks or (own.work.edits and not own.work.answered and state.uncommitted(own))):
        from cued.features.brief.working_set import working_set

        yield from working_set(state.workspace, config, own.work, agent)
    if tasks:
        from cued.features.brief.parts import background

        yield from background(state, store, tasks)


def _ruled_out(state: WorkState) -> list[Block]:
    workspace = state.workspace
    if not (os.path.isdir(workspace.in_store(FAILURES.name)) or os.path.isdir(workspace.outbox)):
        return []
    from cued.features.failures.lists import lessons, render

    # That a program is missing takes one call to find out again.
    failures = [f for f in lessons(workspace, state.session) if not (f.status == "open" and f.setup)]
    return [Block(f"brief:failure:{each.id}", render(each), each.status) for each in failures[:_MOST_LESSONS]]
