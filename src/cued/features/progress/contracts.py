"""What a task asks for (a first action, an edit scope, a validation command) against what was observed."""

import os
from collections.abc import Iterable, Sequence

from cued.features.progress.state import WorkState
from cued.features.tasks.task import Task, tasks_in_hand
from cued.recall.wording import code, listed, quoted
from cued.session.runs import Run, is_routine
from cued.session.work import Work
from cued.shell.arguments import program_of
from cued.shell.patterns import applies, same_command
from cued.shell.programs import Program
from cued.workspace.globs import matches_path
from cued.workspace.tuples import NamedTuple

_READING_VERBS = ("read", "open", "inspect", "review", "look", "see", "view", "check")
# With one of these in it, a first action is a sentence, and no event could show it done.
_PROSE = frozenset({"a", "an", "the", "that", "whether", "why", "how", "what", "to", "with", "about", "sure", "and"})


class Gap(NamedTuple):
    task: str
    kind: str  # validation, scope or first-action
    text: str


def contracts(state: WorkState) -> list[Task]:
    """The active tasks that this session answers to."""
    return tasks_in_hand(state.active_tasks, state.head.branch, state.session)


def find_gaps(state: WorkState, tasks: Sequence[Task], final: bool = False) -> list[Gap]:
    """Validation is due once there are edits, or at the `final` word on the work."""
    gaps = []
    for task in tasks:
        works = [work for work in state.works if _concerns(work, task, state.active_tasks)]
        found = {
            "validation": validation_gap(state, task) if final or _edited_since(works, task.created) else "",
            "scope": _scope_gap(task, works, state.active_tasks),
            "first-action": _first_action_gap(state, task, works),
        }
        gaps += [Gap(task.id, kind, text) for kind, text in found.items() if text]
    return gaps


def outside_scope(paths: Iterable[str], patterns: Sequence[str]) -> list[str]:
    return [path for path in paths if not any(pattern == "." or matches_path(pattern, path) for pattern in patterns)]


def allowed_paths(tasks: Sequence[Task]) -> list[str]:
    """The patterns that edits should keep to. Empty, so anything goes, unless every task names a scope."""
    if not all(task.texts("scope") for task in tasks):
        return []
    return [pattern for task in tasks for pattern in task.texts("scope")]


def first_action_missing(state: WorkState, task: Task, before: float = float("inf")) -> bool:
    """Whether the first action is one that can be observed, and was not."""
    first = task.point("first")
    if not first.text or not state.reaches_back(first.time):
        return False
    files, command = _read_action(state, first.text)
    # What the session that named the action had already done counts too.
    works = [work for work in state.works if work.ended >= first.time or work.session in task.sessions]
    if command:
        runs = [run.invocation for work in works for run in work.runs.values() if run.first_time <= before]
        return same_command(command, runs) is None and not applies(command, "", runs)
    seen = {path for work in works for path, touch in work.reads.items() if touch.first_time <= before}
    return not seen.issuperset(files)


def validation_gap(state: WorkState, task: Task) -> str:
    """Why the task's validation command cannot be taken to pass now. Empty if it can, or if there is none."""
    command = task.point("validate").text
    if not command:
        return ""
    outcome = _outcome(command, state.runs)
    if outcome is None:
        if others := [
            run.command for run in state.runs if _may_start_others(run)
        ]:  # a runner or a script may have started it
            return f"validation not confirmed: whether {code(others[-1])} ran {code(command)} is not known"
        return f"validation not seen: no run of {code(command)} was observed"
    if outcome != "passed":
        how = "failed when last run" if outcome == "failed" else "ran, but its exit code was not seen"
        return f"validation not seen to pass: {code(command)} {how}"
    # The shortest run of latest commands that covers the validation begins with its oldest part.
    runs = state.runs
    oldest = next(runs[at] for at in reversed(range(len(runs))) if _outcome(command, runs[at:]) is not None)
    check = state.check(oldest)
    if check.is_current:
        return ""
    why = f"before the last change to {listed(check.changed, 3)}" if check.changed else f"but {check.doubt}"
    return f"validation not seen on the current files: {code(command)} passed {why}"


def _may_start_others(run: Run) -> bool:
    program = program_of(run.invocation.words)
    return not is_routine(run) and (program.role in ("runner", "interpreter", "container") or program == Program())


def _outcome(command: str, runs: Sequence[Run]) -> str | None:
    return same_command(command, [run.invocation for run in runs])


def _scope_gap(task: Task, works: Sequence[Work], active: Sequence[Task]) -> str:
    if not task.texts("scope"):
        return ""
    since = min(point.time for point in task.points["scope"])
    anyones = [pattern for other in active for pattern in other.texts("scope")]
    strays = outside_scope(_edited_since(works, since), anyones + task.texts("scope"))
    return f"edit outside scope ({listed(task.texts('scope'), 4)}): {listed(strays, 5)}" if strays else ""


def _first_action_gap(state: WorkState, task: Task, works: Sequence[Work]) -> str:
    first = task.point("first")
    times = [moment for work in works for t in work.edits.values() for moment in (t.first_time, t.time)]
    first_edit = min((moment for moment in times if moment >= first.time), default=0.0)
    if first.text and first_edit and first_action_missing(state, task, first_edit):
        return f"first action skipped: {quoted(first.text, 200)} was not seen before the first edit"
    return ""


def _concerns(work: Work, task: Task, active: Sequence[Task]) -> bool:
    """A session that took up some tasks by name answers only to those."""
    return work.session in task.sessions or not any(work.session in other.sessions for other in active)


def _edited_since(works: Sequence[Work], moment: float) -> list[str]:
    return list(dict.fromkeys(path for work in works for path, touch in work.edits.items() if touch.time >= moment))


def _read_action(state: WorkState, text: str) -> tuple[list[str], str]:
    """The files that a first action says to read, or else the command that it says to run."""
    words = [word.strip("`'\",;").rstrip(".").partition(":")[0] for word in text.split()]
    if not words:
        return [], ""
    places = (state.workspace.relative(word) for word in words if word and "\0" not in word)
    files = [path for path in places if path and os.path.isfile(os.path.join(state.workspace.root, path))]
    if words[0].lower() in _READING_VERBS and (files or "`" not in text):
        return files, ""
    if len(words) == len(files) == 1 and not words[0].startswith("./"):
        return files, ""
    if text.count("`") >= 2:
        return [], text.split("`")[1]
    command = text[len("run ") :] if words[0].lower() == "run" else text
    return [], "" if command[:1].isupper() or _PROSE.intersection(words) else command.strip()
