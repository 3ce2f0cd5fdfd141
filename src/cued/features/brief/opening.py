"""What every new session is told: its branch's tasks, and a line if the last session left edits unfinished."""

from collections.abc import Iterable, Iterator, Sequence

from cued.features.brief import task_lines, work_lines
from cued.features.progress.state import WorkState
from cued.features.tasks.task import Task
from cued.recall.situation import Block
from cued.workspace.errors import OutOfTimeError
from cued.workspace.text import counted

DETAILED_TASKS = 2
_NAMED_TASKS = 4


def opening(state: WorkState) -> Iterator[Block]:
    yield from (task_lines.headline(offer) for offer in state.offers[:DETAILED_TASKS])
    if left := state.just_left:
        yield work_lines.pointer(state, left)
    yield from contract_blocks(state, tasks_offered(state))
    yield from other_tasks(state)


def tasks_offered(state: WorkState) -> list[Task]:
    """The tasks that a brief gives in full."""
    offered = [o.task for o in state.offers[:DETAILED_TASKS] if o.task.status == "active" and not o.is_over]
    return [*offered, state.noted] if state.noted else offered


def contract_blocks(state: WorkState, tasks: Sequence[Task]) -> Iterator[Block]:
    if not (tasks := [task for task in tasks if task.has_contract]):
        return
    from cued.features.progress.contracts import find_gaps  # few tasks have a contract

    for gap in find_gaps(state, tasks):
        yield Block(f"brief:gap:{gap.task}:{gap.kind}", f"- [task {gap.task} GAP, observed] {gap.text}.", gap.text)
    for task in tasks:
        yield from task_lines.contract(task, with_first=not state.has_edits_since(task.point("first").time))


def other_tasks(state: WorkState) -> Iterator[Block]:
    yield from (task_lines.headline(offer, with_next=False) for offer in state.offers[DETAILED_TASKS:_NAMED_TASKS])
    if (rest := state.branch_tasks.open_count - _NAMED_TASKS) > 0:
        yield Block("brief:tasks", f"- [tasks] {counted(rest, 'more open task')}; `cued task list` shows them.")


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
