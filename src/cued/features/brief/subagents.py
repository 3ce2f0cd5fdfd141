"""The part of the brief that concerns a subagent: the task that its assignment belongs to, if there is one."""

from collections.abc import Iterator

from cued.features.brief import task_lines, work_lines
from cued.features.brief.opening import DETAILED_TASKS, in_time
from cued.features.progress.state import WorkState
from cued.recall.situation import Block, Situation


def subagent_brief(situation: Situation) -> list[Block]:
    state = WorkState(situation.workspace, situation.event.session, situation.fold)
    return in_time(_parts(state, situation.agent.turn.prompt)) if state.active_tasks else []


def _parts(state: WorkState, assignment: str) -> Iterator[Block]:
    """The parent's next action is left out: it is not this agent's to take."""
    from cued.features.brief.parts import shares_words  # most sessions have no task

    # Where the client does not pass the assignment on, the task in hand is the best guess at it.
    offers = [
        offer
        for offer in state.offers
        if offer.task.status == "active"
        and not offer.is_over
        and (not assignment or shares_words(assignment, offer.task))
    ][:DETAILED_TASKS]
    for offer in offers:
        yield task_lines.headline(offer, with_next=False)
        yield from task_lines.contract(offer.task, with_first=False)
    for handoff in state.handoffs if offers else ():
        yield from work_lines.handoff_block(state, handoff, with_goal=False)
    for offer in offers:
        yield from task_lines.details(state, offer.task)
