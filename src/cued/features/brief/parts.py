"""The whole brief: self-contained parts, the most needed first, so that a budget drops whole parts from the end."""

from collections.abc import Iterator, Sequence

from cued.features.brief import note_lines, task_lines, work_lines
from cued.features.brief.opening import DETAILED_TASKS, contract_blocks, other_tasks, tasks_offered
from cued.features.failures.lists import open_failures, render
from cued.features.progress.handoffs import Handoff
from cued.features.progress.state import WorkState
from cued.features.tasks.task import Task
from cued.notes.store import Store
from cued.recall.lexical import EVERYDAY, topic_words
from cued.recall.situation import Block
from cued.session.requests import says_go_on
from cued.session.work import Work

_OF_THE_TREE = ("brief:checks", "brief:changes")
_MOST_FAILURES = 2
_STEM = 6  # letters by which two forms of a word are known to be the same


def brief(state: WorkState, store: Store | None, now: float, handoffs: Sequence[Handoff]) -> Iterator[Block]:
    """For a session that takes the work up. Without a store, no notes are included."""
    tasks = tasks_offered(state)
    yield from (task_lines.headline(offer) for offer in state.offers[:DETAILED_TASKS])
    told = []
    for handoff in handoffs:
        for block in work_lines.handoff_block(state, handoff):
            told.append(handoff)
            yield block
            yield from work_lines.last_words(handoff.work, with_ending=handoff is not state.own)
            yield from work_lines.to_do_list(handoff.work)
    if tasks or told:
        yield from work_lines.checks(state)
        yield from contract_blocks(state, tasks)
        yield from _failures_of_checks(state, now)
        yield from work_lines.repository_changes(state)
        yield from background(state, store, tasks)
    yield from other_tasks(state)


def for_prompt(state: WorkState, store: Store | None, now: float, prompt: str) -> Iterator[Block]:
    """The brief, if a session's opening prompt says to go on, or speaks of the work that was left."""
    unfinished = [handoff for handoff in state.handoffs if state.is_unfinished(handoff)]
    tasks = tasks_offered(state)
    if says_go_on(prompt) and state.asking:
        yield work_lines.open_question(state.asking.work)
    is_command = prompt.lstrip().startswith("/")  # the client's own, whose name is no topic
    if says_go_on(prompt) or (not (is_command or topic_words(prompt)) and (state.just_left or tasks)):
        yield from brief(state, store, now, state.handoffs)
        return
    prompt = prompt.strip().partition(" ")[2] if is_command else prompt
    if related := [each for each in unfinished if _is_about(prompt, _words_of(each.work), state.uncommitted(each))]:
        # With nothing uncommitted, old checks and later commits say nothing of the work that is asked for now.
        is_under_way = bool(tasks) or any(map(state.uncommitted, related))
        yield from (b for b in brief(state, store, now, related) if is_under_way or b.key not in _OF_THE_TREE)
    elif any(_is_about(prompt, f"{task.goal} {task.point('next').text}", task.texts("files")) for task in tasks):
        yield from brief(state, store, now, state.handoffs)


def shares_words(assignment: str, task: Task) -> bool:
    """An assignment is long, so any two words of the goal will do."""
    paths = task.texts("files") + task.texts("scope")
    return _names_one(assignment, paths) or len(_stems(assignment) & _stems(task.goal)) >= 2


def _is_about(prompt: str, text: str, paths: Sequence[str]) -> bool:
    """Whether a prompt names one of the files, or a good part of its telling words are in the text."""
    asked = _stems(prompt)
    shared = len(asked & _stems(text))
    return _names_one(prompt, paths) or shared >= max(2, len(asked) / 3) or (shared == 1 and len(asked) <= 2)


def _names_one(text: str, paths: Sequence[str]) -> bool:
    names = (path.rstrip("/*").rpartition("/")[2] for path in paths)
    return any(len(name) > 3 and name in text for name in names)


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for line in text.split("\n") for word in topic_words(line) if word not in EVERYDAY}


def _words_of(work: Work) -> str:
    return "\n".join((work.goal, *work.words.steps, work.words.question, *(step.text for step in work.open_plan)))


def _failures_of_checks(state: WorkState, now: float) -> Iterator[Block]:
    """How the checks that are still red failed. A test that was red before the work waits until it fails again."""
    red = {check.run.invocation.words[0] for check in state.checks if check.run.invocation.outcome == "failed"}
    sessions = {work.session for work in state.works}
    failures = [
        failure
        for failure in (open_failures(state.workspace, now) if red else ())
        if failure.words[0] in red and sessions.intersection(failure.sessions)
        if failure.setup or not failure.before_edits
    ]
    for failure in failures[:_MOST_FAILURES]:
        yield Block(f"brief:failure:{failure.id}", render(failure), failure.status)


def background(state: WorkState, store: Store | None, tasks: Sequence[Task]) -> Iterator[Block]:
    for task in tasks:
        yield from task_lines.details(state, task)
    if store:
        yield from map(note_lines.decision_block, note_lines.decisions(store, state, tasks))
