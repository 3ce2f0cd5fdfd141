"""A task in a brief: a headline that can stand alone, then its details, each statement under its own evidence."""

from collections.abc import Callable, Iterator

from cued.features.progress.state import WorkState
from cued.features.progress.tree import changed_at
from cued.features.tasks.branches import TaskOffer
from cued.features.tasks.task import Task
from cued.recall.situation import Block
from cued.recall.wording import code, listed, plain, quoted
from cued.workspace.text import timestamp

_MOST_POINTS = 5


def headline(offer: TaskOffer, with_next: bool = True) -> Block:
    task = offer.task
    label = f"task {task.id} {task.status}, {task.point('goal').evidence} {timestamp(task.updated)[:10]}"
    parts = [f"{plain(offer.warning)}."] if offer.warning else []
    parts.append(f"Goal: {quoted(task.goal)}.")
    if offer.is_over:
        parts.append(f"It may be finished; `cued task close {task.id}` records that.")
    elif with_next:
        parts += _said(task, "next", "Next action" if task.status == "active" else "Next, once taken up again")
    return _block(task, "", f"- [{label}] {' '.join(parts)}", offer.warning)


def contract(task: Task, with_first: bool) -> Iterator[Block]:
    parts = _said(task, "first", "First action") if with_first else []
    parts += _said(task, "scope", "Edit scope", plain) + _said(task, "validate", "Expected validation", code)
    if parts:
        yield _block(task, ":contract", f"- [task {task.id}] {' '.join(parts)}")


def details(state: WorkState, task: Task) -> Iterator[Block]:
    sections = {
        "account": _said(task, "summary", "Progress") + _said(task, "hypothesis", "Hypothesis"),
        "files": _files(state, task),
        "risks": _said(task, "risks", "Risks"),
        "unverified": _said(task, "unverified", "UNVERIFIED"),
        "verified": _said(task, "verified", "Claimed as verified, UNVERIFIED by any observed run"),
    }
    for name, parts in sections.items():
        if parts:
            label = f"task {task.id}" if task.is_open else f"handoff, claims of {timestamp(task.updated)[:10]}"
            yield _block(task, f":{name}", f"- [{label}] {' '.join(parts)}")


def _files(state: WorkState, task: Task) -> list[str]:
    inside = [path for path in task.texts("files") if "\0" not in path and state.workspace.relative(path) == path]
    changed = [path for path in inside if changed_at(state.workspace, path) > task.updated]
    since = [f"Changed since the task's last update (observed): {listed(changed)}."] if changed else []
    return _said(task, "files", "Entry points", plain, most=10) + since


def _said(
    task: Task, field: str, heading: str, show: Callable[[str], str] = quoted, most: int = _MOST_POINTS
) -> list[str]:
    points = task.points[field]
    by_evidence: dict[str, list[str]] = {}
    for point in points[-most:]:
        by_evidence.setdefault(point.evidence, []).append(show(point.text))
    parts = [f"{heading} ({evidence}): {', '.join(texts)}." for evidence, texts in by_evidence.items()]
    return parts + [f"({len(points) - most:,} more in `cued task show {task.id}`.)"] * (len(points) > most)


def _block(task: Task, part: str, text: str, state: str = "") -> Block:
    return Block(f"brief:task:{task.id}{part}", text, f"{len(task.changes)} {state}", "an open task of this branch")
