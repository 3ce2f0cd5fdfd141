"""A task, as the sum of the changes made to it. Changes are only ever added, so writers and branches never clash."""

from collections.abc import Iterable

from cued.workspace.text import timestamp
from cued.workspace.tuples import NamedTuple

NOTED = "noted"  # holds the claims of a session that had no task and named no next action
STATUSES = ("active", "paused", "closed", NOTED)
SINGLE_FIELDS = ("goal", "status", "hypothesis", "next", "first", "validate", "summary", "branch", "commit", "base")
LIST_FIELDS = ("files", "scope", "risks", "verified", "unverified", "decisions")
DROP = "drop"  # takes an item out of every list
FROM_REPOSITORY = "from the repository"
_OPPOSITES = {"verified": "unverified", "unverified": "verified"}


class Update(NamedTuple):
    """What to change in a task. None leaves a field alone, and "" clears it. List items are added."""

    goal: str | None = None
    hypothesis: str | None = None
    next: str | None = None
    first: str | None = None  # a command to run, or a file to read, before the first edit
    validate: str | None = None  # a command that should pass on the finished work
    summary: str | None = None
    files: tuple[str, ...] = ()  # from the root of the checkout
    scope: tuple[str, ...] = ()  # path patterns that edits should stay within
    risks: tuple[str, ...] = ()
    verified: tuple[str, ...] = ()
    unverified: tuple[str, ...] = ()
    decisions: tuple[str, ...] = ()  # ids of notes
    drop: tuple[str, ...] = ()


class TaskChange(NamedTuple):
    id: str
    step: int  # one more than the last that its writer saw, so that order does not hang on anyone's clock
    time: float
    evidence: str
    values: tuple[tuple[str, str], ...]  # field and value
    session: str = ""


class Point(NamedTuple):
    """One statement in a task, and whose it is."""

    text: str = ""
    evidence: str = ""
    time: float = 0.0


class Task(NamedTuple):
    id: str
    changes: tuple[TaskChange, ...]  # in order
    points: dict[str, list[Point]]
    shared: bool = False

    def point(self, field: str) -> Point:
        return (self.points.get(field) or [Point()])[0]

    def texts(self, field: str) -> list[str]:
        return [point.text for point in self.points.get(field, ())]

    @property
    def goal(self) -> str:
        return self.point("goal").text

    @property
    def status(self) -> str:
        return self.point("status").text or "active"

    @property
    def is_open(self) -> bool:
        return self.status in ("active", "paused")

    @property
    def has_contract(self) -> bool:
        return any(self.points[field] for field in ("first", "scope", "validate"))

    @property
    def branch(self) -> str:
        return self.point("branch").text

    @property
    def commit(self) -> str:
        return self.point("commit").text

    @property
    def created(self) -> float:
        return self.changes[0].time

    @property
    def updated(self) -> float:
        return self.changes[-1].time

    @property
    def sessions(self) -> set[str]:
        return {change.session for change in self.changes if change.session}

    def as_json(self) -> dict[str, object]:
        return {
            "id": self.id,
            **{field: self.point(field).text for field in SINGLE_FIELDS if field != "base"},
            "status": self.status,
            **{field: self.texts(field) for field in LIST_FIELDS},
            "evidence": {
                field: sorted({p.evidence for p in points}) for field, points in self.points.items() if points
            },
            "shared": self.shared,
            "created": timestamp(self.created),
            "updated": timestamp(self.updated),
        }


def build_task(task_id: str, changes: Iterable[TaskChange], shared: bool = False) -> Task:
    ordered = tuple(sorted(changes, key=lambda change: (change.step, change.time, change.id)))
    points: dict[str, dict[str, Point]] = {field: {} for field in (*SINGLE_FIELDS, *LIST_FIELDS)}
    for change in ordered:
        for field, text in change.values:
            _apply(points, field, Point(text, change.evidence, change.time))
    return Task(task_id, ordered, {field: list(found.values()) for field, found in points.items()}, shared)


def tasks_in_hand(tasks: list[Task], branch: str, session: str) -> list[Task]:
    """This branch's open tasks, narrowed to the active ones and then to this session's, where there are such."""
    here = [task for task in tasks if task.is_open and task.branch == branch]
    active = [task for task in here if task.status == "active"] or here
    return [task for task in active if session in task.sessions] or active


def _apply(points: dict[str, dict[str, Point]], field: str, point: Point) -> None:
    if field == DROP:
        for name in LIST_FIELDS:
            points[name].pop(point.text, None)
    elif field in SINGLE_FIELDS:
        points[field] = {point.text: point} if point.text else {}
    elif point.text:
        points[field].setdefault(point.text, point)
        if field in _OPPOSITES:
            points[_OPPOSITES[field]].pop(point.text, None)
