"""The resume brief: self-contained parts, the most needed first, so that a budget drops whole parts from the end."""

from collections.abc import Iterable, Iterator, Sequence

from cued.features.brief import note_lines, task_lines, work_lines
from cued.features.failures.lists import lessons, open_failures, render
from cued.features.guards.contracts import find_gaps
from cued.features.progress.state import WorkState
from cued.features.search.entry_points import entry_points
from cued.features.tasks.task import Task
from cued.notes.store import Store
from cued.recall.situation import Block
from cued.recall.wording import listed
from cued.workspace.errors import OutOfTimeError
from cued.workspace.text import counted

_DETAILED_TASKS = 2
_NAMED_TASKS = 5
_MOST_FAILURES = 3
_MOST_LESSONS = 5


def brief(state: WorkState, store: Store | None, now: float, compacted_agent: str | None = None) -> Iterator[Block]:
    """Without a store, no notes are included. `compacted_agent` adds that agent's working set."""
    tasks = tasks_offered(state)
    yield from (task_lines.headline(offer, with_next=not compacted_agent) for offer in state.offers[:_DETAILED_TASKS])
    yield from (work_lines.handoff(state, work) for work in state.handoffs)
    has_work = bool(tasks or state.handoffs)
    if has_work:
        yield from work_lines.checks(state)
    yield from gap_blocks(state, tasks)
    for task in tasks:
        yield from task_lines.contract(task, with_first=not state.has_edits_since(task.point("first").time))
    yield from _failures(state, now, compacted_agent is not None)
    if compacted_agent is not None and state.own_work:
        from cued.features.brief.working_set import working_set

        if not has_work:
            yield from work_lines.checks(state)
        yield from work_lines.working_commands([state.own_work])
        yield from working_set(state.workspace, state.own_work, compacted_agent)
    yield from _other_tasks(state)
    if has_work:
        yield from _background(state, store, tasks)


def tasks_offered(state: WorkState) -> list[Task]:
    """The tasks that a brief gives in full."""
    offered = [o.task for o in state.offers[:_DETAILED_TASKS] if o.task.status == "active" and not o.is_over]
    return [*offered, state.noted] if state.noted else offered


def gap_blocks(state: WorkState, tasks: Sequence[Task]) -> Iterator[Block]:
    for gap in find_gaps(state, tasks):
        yield Block(f"brief:gap:{gap.task}:{gap.kind}", f"- [task {gap.task} GAP, observed] {gap.text}.", gap.text)


def in_time(blocks: Iterable[Block]) -> list[Block]:
    """The parts that were ready by the deadline."""
    ready = []
    try:
        for block in blocks:
            ready.append(block._replace(reason=block.reason or "the resume brief"))
    except OutOfTimeError:
        if not ready:
            raise
    return ready


def _failures(state: WorkState, now: float, compacted: bool) -> Iterator[Block]:
    failures = open_failures(state.workspace, now)[:_MOST_FAILURES]
    if compacted:
        failures += lessons(state.workspace, state.session)[:_MOST_LESSONS]
    for failure in {failure.id: failure for failure in failures}.values():
        yield Block(f"brief:failure:{failure.id}", render(failure), failure.status)


def _other_tasks(state: WorkState) -> Iterator[Block]:
    yield from (task_lines.headline(offer) for offer in state.offers[_DETAILED_TASKS:_NAMED_TASKS])
    if rest := state.offers[_NAMED_TASKS:]:
        yield Block("brief:tasks", f"- [tasks] {counted(len(rest), 'more open task')}; `cued task list` shows them.")


def _background(state: WorkState, store: Store | None, tasks: Sequence[Task]) -> Iterator[Block]:
    yield from work_lines.repository_changes(state)
    for task in tasks:
        yield from task_lines.details(state, task)
    if store:
        yield from map(note_lines.decision_block, note_lines.decisions(store, state, tasks))
        yield from note_lines.stale_notes(store, state, tasks)
    if not any(task.texts("files") for task in tasks) and (refs := entry_points(state.workspace)):
        text = f"- [entry points, observed] The most referenced code in this repository: {listed(refs)}."
        yield Block("brief:entry-points", text)
