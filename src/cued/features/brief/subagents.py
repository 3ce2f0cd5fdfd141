"""The part of the brief that concerns a subagent. What it is to do arrives in its parent's call, before it starts."""

from collections.abc import Iterator

from cued.recall.situation import Block, Situation
from cued.session.ledger import Session
from cued.workspace.database import transaction
from cued.workspace.redaction import excerpt

_SLOT = "assignments"
_LONGEST_ASSIGNMENT = 2000
_WAIT_SECONDS = 120  # a call that started no subagent by then was refused


def keep_assignment(situation: Situation, text: str) -> None:
    session, now = situation.session, situation.event.time
    with transaction(session.database):
        waiting = [pair for pair in session.get(_SLOT, []) if now - pair[0] < _WAIT_SECONDS]
        session.put(_SLOT, [*waiting, [now, excerpt(text, _LONGEST_ASSIGNMENT)]])


def subagent_brief(situation: Situation) -> Iterator[Block]:
    """The parent's next action is left out: it is not this agent's to take."""
    from cued.features.brief import task_lines, work_lines
    from cued.features.failures.lists import open_failures, render
    from cued.features.progress.state import WorkState
    from cued.workspace.terms import query_terms

    event = situation.event
    assignment = _take_assignment(situation)
    words = set(query_terms(assignment))
    state = WorkState(situation.workspace, event.session)

    def concerns(text: str, paths: list[str]) -> bool:
        names = (path.rstrip("/*").rpartition("/")[2] for path in paths)
        return any(name and name in assignment for name in names) or len(words.intersection(query_terms(text))) >= 2

    # Where the client does not pass the assignment on, the task in hand is the best guess at it.
    offers = [
        offer
        for offer in state.offers
        if offer.task.status == "active"
        and not offer.is_over
        and (not assignment or concerns(offer.task.goal, offer.task.texts("files") + offer.task.texts("scope")))
    ][:2]
    for offer in offers:
        yield task_lines.headline(offer, with_next=False)
        yield from task_lines.contract(offer.task, with_first=False)
    works = [work for work in state.handoffs if offers or concerns(work.goal, list(work.edits))]
    yield from (work_lines.handoff(state, work, with_goal=False) for work in works)
    if works or words & {"test", "tests", "build", "lint"}:
        yield from work_lines.checks(state)
    for failure in open_failures(situation.workspace, event.time)[:3]:
        if offers or works or concerns(failure.command, failure.command.split()[1:]):
            yield Block(f"brief:failure:{failure.id}", render(failure), failure.status)
    for offer in offers:
        yield from task_lines.details(state, offer.task)


def _take_assignment(situation: Situation) -> str:
    event = situation.event
    parent = Session(situation.workspace, event.session, "", event.time)
    with transaction(parent.database):
        waiting = parent.get(_SLOT, [])
        parent.put(_SLOT, waiting[1:])
    parent.database.close()
    return str(waiting[0][1]) if waiting else ""
