"""Where the work on this branch stands. Each part is worked out when it is first asked for."""

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import islice

from cued.features.progress.filing import (
    MOST_OF_KIND,
    earlier_names,
    file_journals,
    file_old_journals,
    filed_on,
    last_branch,
)
from cued.features.progress.handoffs import Handoff, read_handoff, with_trees
from cued.features.progress.sightings import END, ENDED_TASKS, START, label_at, trees_of
from cued.features.progress.tree import Tree, changed_since, committed_between, tree_now
from cued.features.tasks.branches import TRUNKS, TaskOffer, own_offers
from cued.features.tasks.index import BranchTasks, tasks_on
from cued.features.tasks.task import NOTED, Task
from cued.session.fold import Fold, fold_of
from cued.session.journal import session_file
from cued.session.runs import Run, replaces
from cued.session.work import Work
from cued.workspace.git import head
from cued.workspace.paths import Workspace
from cued.workspace.text import timestamp
from cued.workspace.tuples import NamedTuple

_MOST_CHECKS = 5
_MOST_HANDOFFS = 2


class CheckedRun(NamedTuple):
    """A run of a check, set against the files as they are now."""

    run: Run
    changed: tuple[str, ...] = ()  # files that are not as it saw them
    doubt: str = ""  # why it may not hold although no change is known

    @property
    def is_current(self) -> bool:
        return not self.changed and not self.doubt

    @property
    def holds(self) -> bool:
        return self.run.invocation.outcome == "passed" and self.is_current

    def as_json(self) -> dict[str, object]:
        invocation = self.run.invocation
        return {
            "command": self.run.command,
            "purpose": invocation.purpose,
            "outcome": invocation.outcome,
            "reported_success": invocation.reported_success,
            "time": timestamp(self.run.time),
            "current": self.is_current,
            "changed_since": list(self.changed),
            "evidence": "observed",
        }


class WorkState:
    def __init__(self, workspace: Workspace, session: str = "", fold: Fold | None = None) -> None:
        self.workspace = workspace
        self.session = session
        self.head = head(workspace)
        self._fold = fold
        self._is_filed = False
        self._read: dict[str, Handoff | None] = {}
        self._changes: dict[str, list[str] | None] = {}

    @cached_property
    def tree(self) -> Tree | None:
        return tree_now(self.workspace)

    @cached_property
    def branch_tasks(self) -> BranchTasks:
        return tasks_on(self.workspace, self.head.branch)

    @property
    def tasks(self) -> list[Task]:
        return self.branch_tasks.latest

    @cached_property
    def offers(self) -> list[TaskOffer]:
        return own_offers(self.workspace, self.tasks, self.head)

    @property
    def active_tasks(self) -> list[Task]:
        return [task for task in self.tasks if task.status == "active"]

    @property
    def closed_tasks(self) -> list[Task]:
        return [task for task in self.tasks if task.status == "closed"]

    @cached_property
    def own(self) -> Handoff | None:
        fold = self._fold or (fold_of(self.workspace, self.session) if self.session else None)
        work = fold.works.works.get((self.workspace.root, self.head.branch)) if fold else None
        return with_trees(work, trees_of(self.workspace, self.session, work.root)) if work else None

    @property
    def own_work(self) -> Work | None:
        return self.own.work if self.own else None

    @cached_property
    def recent(self) -> list[Handoff]:
        """This session's work, then that of the last few before it."""
        own = [self.own] if self.own else []
        return [*own, *self._filed(self.head.branch)] or self._brought_along

    @property
    def works(self) -> list[Work]:
        return [handoff.work for handoff in self.recent]

    @cached_property
    def handoffs(self) -> list[Handoff]:
        """The last work that changed files or left steps, and an earlier one that nobody has finished."""
        own = [self.own] if self.own and self.own.kind == "edited" else []
        found = [*own, *self._filed(self.head.branch, "edited")] or self._brought_along
        earlier = (
            handoff
            for at, handoff in enumerate(found[1:], 1)
            if self.is_unfinished(handoff) and not any(_took_up(later.work, handoff.work) for later in found[:at])
        )
        return [each for each in (*found[:1], *islice(earlier, _MOST_HANDOFFS - 1)) if not self._is_closed(each)]

    @property
    def just_left(self) -> Handoff | None:
        """The last session here, if it left edits in the tree unfinished. Any later one has passed over them."""
        last = next(self._filed(self.head.branch), None) or next(iter(self._brought_along), None)
        is_open = last and self.uncommitted(last) and self.is_unfinished(last) and not self._is_closed(last)
        return last if is_open else None

    @property
    def asking(self) -> Handoff | None:
        """The last session, if it changed nothing and ended on a question."""
        last = next(self._filed(self.head.branch), None)
        return last if last and last.kind != "edited" and last.work.words.question else None

    @property
    def noted(self) -> Task | None:
        """What was last claimed with no task open, until later work or a closed task overtakes it."""
        task = next((task for task in self.tasks if task.status == NOTED), None)
        if task is None or any(closed.updated > task.updated for closed in self.closed_tasks):
            return None
        later = (each for each in self.recent if each.work.edits and each.work.session not in task.sessions)
        return None if any(not _came_before(each, task, task.updated) for each in later) else task

    @cached_property
    def runs(self) -> list[Run]:
        """The latest run of each command, oldest first."""
        latest: dict[str, Run] = {}
        for work in self.works:
            for key, run in reversed(work.runs.items()):
                latest.setdefault(key, run)
        return list(latest.values())[::-1]

    @cached_property
    def checks(self) -> list[CheckedRun]:
        """The last few tests, builds, lint runs and type checks, newest first. A wider pass replaces what it covers."""
        kept: list[Run] = []
        for run in reversed(self.runs):
            if run.is_check and len(kept) < _MOST_CHECKS and not any(replaces(new, run) for new in kept):
                kept.append(run)
        checks = [self.check(run) for run in kept]
        latest = {check.run.invocation.purpose: check for check in reversed(checks)}
        return [check for check in checks if not check.changed or check is latest[check.run.invocation.purpose]]

    def check(self, run: Run) -> CheckedRun:
        handoff = next(each for each in self.recent if run in each.work.runs.values())
        edits = handoff.work.edits
        changed = self.changed_since(handoff, label_at(run.time))
        # What a check writes itself is no change, but another call's edit while it ran is.
        meanwhile = [path for path, touch in edits.items() if run.began < touch.time < run.time]
        later = [path for path, touch in reversed(edits.items()) if touch.step > run.step]
        known = later if changed is None else [path for path in later if path in changed] + changed
        if paths := tuple(dict.fromkeys(known + meanwhile)):
            return CheckedRun(run, paths)
        if run.then_edited:
            return CheckedRun(run, doubt="the same command then edited files")
        if handoff.work.root != self.workspace.root:
            return CheckedRun(run, doubt="it ran in another folder or worktree")
        return CheckedRun(run, doubt="the files could not be compared" if changed is None else "")

    def changed_since(self, handoff: Handoff, label: str) -> list[str] | None:
        key = f"{handoff.work.session} {label}"
        if key not in self._changes:
            self._changes[key] = changed_since(self.workspace, handoff.trees.get(label), self.tree)
        return self._changes[key]

    def uncommitted(self, handoff: Handoff) -> list[str]:
        """Those of its changes that the tree still has and HEAD has not; all, if the tree could not be looked at."""
        if handoff is self.own and self.tree:
            handoff = handoff._replace(trees=handoff.trees | {END: self.tree})
        paths = [*reversed(handoff.work.edits), *handoff.changed_by_commands]
        return [path for path in paths if self.tree is None or _is_among(path, self.tree.files)]

    def committed(self, handoff: Handoff) -> list[str] | None:
        work, start = handoff.work, handoff.trees.get(START)
        is_all_its_own = bool(start and work.has_committed and not work.took_in_commits)
        base = start.commit if start and (is_all_its_own or not work.edits) else work.first_commit
        paths = committed_between(self.workspace, base, self.head.commit) if work.edits or is_all_its_own else []
        own = committed_between(self.workspace, base, work.commit) if paths and is_all_its_own else []
        if paths is None:
            return None
        return [path for path in dict.fromkeys([*reversed(work.edits), *(own or ())]) if _is_among(path, paths)]

    def is_unfinished(self, handoff: Handoff) -> bool:
        """Whether steps were left, or changes that are neither committed nor seen through."""
        work = handoff.work
        if work.has_steps_left or not self.uncommitted(handoff):
            return work.has_steps_left
        last_edit = max((touch.step for touch in work.edits.values()), default=0)
        checks = [run for run in work.runs.values() if run.is_check and run.step >= last_edit]
        is_red = any(run.invocation.outcome == "failed" and not run.failed_at_first for run in checks[-1:])
        return not work.answered or bool(work.words.question) or not checks or is_red

    def has_edits_since(self, moment: float) -> bool:
        return any(work.edits and work.last_edit >= moment for work in self.works)

    def reaches_back(self, moment: float) -> bool:
        """Whether the recent works are all that there have been since a moment."""
        kinds = [each.kind for each in self.recent if each.work.ended >= moment]
        return all(kinds.count(kind) < most for kind, most in MOST_OF_KIND.items())

    def _filed(self, branch: str, kind: str = "") -> Iterator[Handoff]:
        if not self._is_filed:
            own_journal = session_file(self.workspace, self.session) if self.session else ""
            file_journals(self.workspace, lambda: self.tree, but=own_journal)
            if self.workspace.deadline == float("inf"):
                file_old_journals(self.workspace)
            self._is_filed = True
        for filed in filed_on(self.workspace, branch):
            if kind in ("", filed.kind):
                if filed.path not in self._read:
                    self._read[filed.path] = read_handoff(filed.path)
                if (handoff := self._read[filed.path]) and handoff.work.session != self.session:
                    yield handoff

    @cached_property
    def _brought_along(self) -> list[Handoff]:
        """The work under this branch's earlier name, or what was left uncommitted when someone made this branch."""
        if renamed := [each for name in earlier_names(self.workspace, self.head.branch) for each in self._filed(name)]:
            return [each for each in renamed if each.kind == "edited"][:1]
        branch = last_branch(self.workspace) if self.head.branch and self.head.branch not in TRUNKS else None
        handoff = None if branch in (None, self.head.branch) else next(self._filed(str(branch), "edited"), None)
        if handoff is None or self.tree is None or END not in handoff.trees:
            return []
        left = set(handoff.trees[END].files).intersection(handoff.work.edits)
        changed = self.changed_since(handoff, END) if left else None
        return [handoff] if changed is not None and left.isdisjoint(changed) else []

    def _is_closed(self, handoff: Handoff) -> bool:
        """Closing a task ends the work that came before, unless that belongs to another task."""
        session = handoff.work.session
        ended = [task for task in self.closed_tasks if _came_before(handoff, task, task.point("status").time)]
        has_open_task = any(session in task.sessions for task in self.tasks if task.is_open)
        return any(session in task.sessions or not has_open_task for task in ended)


def _came_before(handoff: Handoff, task: Task, moment: float) -> bool:
    """Whether the work came before a task's end. One that had ended when the session began did so by any clock."""
    had_ended = ENDED_TASKS in handoff.trees and handoff.trees[ENDED_TASKS].files.get(task.id) == task.changes[-1].id
    work = handoff.work
    return not had_ended and (work.last_edit or (0 if work.session in task.sessions else work.ended)) <= moment


def _took_up(later: Work, earlier: Work) -> bool:
    """Whether a later session went on with this work, and then had its own last word on it."""
    steps = " ".join((*earlier.words.steps, *(step.text for step in earlier.open_plan)))
    overlaps = any(path in earlier.edits or path.rpartition("/")[2] in steps for path in later.edits)
    return later.answered and (overlaps or later.goal in ("", earlier.goal))


def _is_among(path: str, paths: Collection[str]) -> bool:
    """An edit may name a whole folder."""
    return path in paths or any(other.startswith(f"{path}/") for other in paths)
