"""Where the work on this branch stands. Each part is worked out when it is first asked for."""

import os
from functools import cached_property
from typing import NamedTuple

from cued.features.progress.handoffs import recent_works, session_works
from cued.features.progress.tree import changed_at, changes_since
from cued.features.tasks.branches import Offer, offers
from cued.features.tasks.index import current_tasks
from cued.features.tasks.task import NOTED, Task
from cued.session.runs import Run, replaces
from cued.session.work import Work
from cued.workspace.git import git_paths, head
from cued.workspace.paths import Workspace
from cued.workspace.text import timestamp

_MOST_CHECKS = 5


class Check(NamedTuple):
    """A run of a check, set against the files as they are now."""

    run: Run
    changed: tuple[str, ...] = ()  # files written or removed since, the latest first
    doubt: str = ""  # why it may not hold although no change is known

    @property
    def is_current(self) -> bool:
        return not self.changed and not self.doubt

    @property
    def holds(self) -> bool:
        return self.run.invocation.outcome == "passed" and self.is_current

    @property
    def is_telling(self) -> bool:
        """An outdated run of unknown outcome says nothing about the code."""
        return self.run.invocation.outcome != "unknown" or not self.changed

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
    def __init__(self, workspace: Workspace, session: str = "") -> None:
        self.workspace = workspace
        self.session = session
        self.head = head(workspace)
        self._removed: dict[str, dict[str, float]] = {}

    @cached_property
    def tasks(self) -> list[Task]:
        return current_tasks(self.workspace, self.head.branch)

    @cached_property
    def offers(self) -> list[Offer]:
        return offers(self.workspace, self.tasks, self.head)

    @property
    def active_tasks(self) -> list[Task]:
        return [task for task in self.tasks if task.status == "active" and task.branch == self.head.branch]

    @cached_property
    def own_work(self) -> Work | None:
        works = session_works(self.workspace, self.session, self.head) if self.session else []
        return next((w for w in works if (w.root, w.branch) == (self.workspace.root, self.head.branch)), None)

    @cached_property
    def works(self) -> list[Work]:
        """Newest first."""
        own = [self.own_work] if self.own_work else []
        others = [work for work in recent_works(self.workspace, self.head) if work.session != self.session]
        return sorted(own + others, key=lambda work: -work.ended)

    @cached_property
    def handoffs(self) -> list[Work]:
        """The last session that edited files, and the one before if it was cut off. Closing a task ends them."""
        editing = sorted((work for work in self.works if work.edits), key=lambda work: -work.last_edit)
        earlier = [work for work in editing[1:2] if not work.answered and work.edits.keys() - editing[0].edits.keys()]
        earlier = [work for work in earlier if work.edit_commit == self.head.commit]
        return [work for work in editing[:1] + earlier if not self._is_closed(work)]

    @property
    def noted(self) -> Task | None:
        """What was last claimed with no task open, until later work or a closed task overtakes it."""
        task = next((t for t in self.tasks if t.status == NOTED and t.branch == self.head.branch), None)
        if task is None or any(closed.updated > task.updated for closed in self._closed_tasks):
            return None
        return None if any(w.last_edit > task.updated and w.session not in task.sessions for w in self.works) else task

    @cached_property
    def runs(self) -> list[Run]:
        """The latest run of each command, oldest first."""
        runs = sorted((pair for work in self.works for pair in work.runs.items()), key=lambda pair: pair[1].time)
        return sorted(dict(runs).values(), key=lambda run: run.time)

    @cached_property
    def checks(self) -> list[Check]:
        """The last few tests, builds, lint runs and type checks, newest first. A wider pass replaces what it covers."""
        kept: list[Run] = []
        for run in reversed(self.runs):
            if run.invocation.purpose and len(kept) < _MOST_CHECKS and not any(replaces(new, run) for new in kept):
                kept.append(run)
        checks = [self.check(run) for run in kept]
        latest = {check.run.invocation.purpose: check for check in reversed(checks)}
        return [check for check in checks if check.is_telling or check is latest[check.run.invocation.purpose]]

    @cached_property
    def changes(self) -> dict[str, float] | None:
        """When each file last changed, as far back as the sessions go. None if that could not be established."""
        moment = min([*(run.time for run in self.runs), *(work.ended for work in self.works)], default=float("inf"))
        known = {path for work in self.works for path in (*work.edits, *work.reads)}
        return changes_since(self.workspace, moment, self._scanned_commit, known)

    def has_edits_since(self, moment: float) -> bool:
        return any(work.edits and work.last_edit >= moment for work in self.works)

    def check(self, run: Run) -> Check:
        times = (self.changes or {}) | self._removed_between(run.commit)
        for path, moment in self._edit_times.items():
            # For a file that is gone, the journal knows the time better than its folder does.
            is_gone = path in times and not os.path.lexists(os.path.join(self.workspace.root, path))
            times[path] = moment if is_gone and self._was_removed(path) else max(moment, times.get(path, 0))
        # What a check writes itself is no change, but another call's edit while it ran is.
        meanwhile = {path for path, moment in self._edit_times.items() if run.began < moment < run.time}
        later = {path for path, moment in times.items() if moment > run.time}
        changed = sorted(later | meanwhile, key=lambda path: (-times[path], path))
        return Check(run, tuple(changed), "" if changed else self._doubt(run))

    @cached_property
    def _edit_times(self) -> dict[str, float]:
        return {path: touch.time for work in reversed(self.works) for path, touch in work.edits.items()}

    @cached_property
    def _scanned_commit(self) -> str:
        passes = [run for run in self.runs if run.invocation.purpose and run.invocation.outcome == "passed"]
        return passes[-1].commit if passes else self.head.commit

    def _was_removed(self, path: str) -> bool:
        moment = self._edit_times[path]
        return any(run.time == moment and {"rm", "mv"} & set(run.invocation.words[:2]) for run in self.runs)

    def _removed_between(self, commit: str) -> dict[str, float]:
        if not commit or commit == self._scanned_commit:
            return {}
        if commit not in self._removed:
            options = ("--name-only", "--no-renames", "--diff-filter=D", "--end-of-options", commit, self.head.commit)
            paths = git_paths(self.workspace, "diff-tree", "-r", *options)
            self._removed[commit] = {path: changed_at(self.workspace, path) for path in paths}
        return self._removed[commit]

    def _doubt(self, run: Run) -> str:
        if run.then_edited:
            return "the same command then edited files"
        if any(work.root != self.workspace.root and run in work.runs.values() for work in self.works):
            return "it ran in another folder or worktree"
        return "the files could not be compared in time" if self.changes is None else ""

    def _is_closed(self, work: Work) -> bool:
        ended = [task for task in self._closed_tasks if task.point("status").time >= work.last_edit]
        has_open_task = any(work.session in task.sessions for task in self.tasks if task.is_open)
        return any(work.session in task.sessions or not has_open_task for task in ended)

    @property
    def _closed_tasks(self) -> list[Task]:
        return [task for task in self.tasks if task.status == "closed" and task.branch == self.head.branch]
