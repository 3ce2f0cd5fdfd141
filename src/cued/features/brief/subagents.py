"""The part of the brief that concerns a subagent. What it is to do arrives in its parent's call, before it starts."""

from collections.abc import Iterator

from cued.recall.situation import Block, Situation


def subagent_brief(situation: Situation) -> Iterator[Block]:
    """The parent's next action is left out: it is not this agent's to take."""
    from cued.features.brief import task_lines, work_lines
    from cued.features.failures.lists import open_failures, render
    from cued.features.progress.state import WorkState
    from cued.workspace.terms import query_terms

    event = situation.event
    assignment = situation.agent.turn.prompt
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
