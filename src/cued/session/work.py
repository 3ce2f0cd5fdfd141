"""What one session did on one branch, summed up from its journal entries."""

import json
import os
from typing import Any, NamedTuple, TypeVar

from cued.session.journal import Entry
from cued.session.runs import Run, runs_in
from cued.workspace.activity import Activity, Invocation
from cued.workspace.git import Head
from cued.workspace.paths import SHARED_FOLDER

_MOST_KEPT = 120  # of files read and of commands
_MOST_EDITS = 500
_MOST_RANGES = 6
_MOST_SPELLS = 40
_LONGEST_PROMPT = 400
_SHORTEST_REQUEST = 16  # bytes; "yes, go ahead" continues the request before it
_BRANCHING = {"switch": ("-c", "-C", "--create"), "checkout": ("-b", "-B"), "branch": ("-m", "-M", "--move")}
_Kept = TypeVar("_Kept")


class Touch(NamedTuple):
    """The use of one file."""

    first_time: float
    time: float
    agents: tuple[str, ...] = ()
    ranges: tuple[tuple[int, int | None], ...] = ()  # the lines last read


class Work:
    """In `edits`, `reads` and `runs`, the latest comes last."""

    def __init__(self, session: str, root: str, branch: str) -> None:
        self.session, self.root, self.branch = session, root, branch
        self.client = ""
        self.goal = ""  # the request that led to the last edit
        self.commit = ""  # HEAD when last seen
        self.edit_commit = ""  # HEAD at the last edit
        self.ended = 0.0
        self.answered = False  # a turn ended after the last edit
        self.edits: dict[str, Touch] = {}
        self.reads: dict[str, Touch] = {}
        self.runs: dict[str, Run] = {}
        self.searches: list[str] = []
        self.spells: list[tuple[float, float]] = []  # when the latest shell commands were running

    @property
    def last_edit(self) -> float:
        return max((touch.time for touch in self.edits.values()), default=0.0)

    @property
    def has_forgotten_spells(self) -> bool:
        return len(self.spells) == _MOST_SPELLS

    def dump(self) -> str:
        return json.dumps(vars(self), ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def load(cls, text: str) -> "Work":
        work = cls("", "", "")
        vars(work).update(json.loads(text))
        work.edits, work.reads = (_touches(found) for found in (work.edits, work.reads))
        work.runs = {key: _run(*fields) for key, fields in work.runs.items()}
        return work


class Works:
    """A session's Work on each branch: its part of the fold."""

    def __init__(self) -> None:
        self.works: dict[tuple[str, str], Work] = {}  # by worktree and branch
        self.heads: dict[str, Head] = {}
        self.assumed: dict[str, Head] = {}  # stands in for a worktree whose branch the entries do not give
        self.branched_from = ""  # the branch that the last call left for a new one
        self.place: dict[str, Any] = {"request": "", "last_times": {}, "running": {}}

    def add(self, entry: Entry) -> None:
        if entry.branch or entry.commit:
            self._move(entry.root, Head(entry.branch, entry.commit), entry.may_move_head, made_branch(entry.activity))
        if entry.kind in ("head", "head-moved", "head-branched"):  # an older journal gives moves lines of their own
            commit, _, branch = entry.text.partition(" ")
            self._move(entry.root, Head(branch, commit), entry.kind != "head", entry.kind == "head-branched")
        elif entry.kind == "prompt" and entry.typed and not entry.agent:
            if len(entry.text.encode("utf-8", "replace")) >= _SHORTEST_REQUEST or not self.place["request"]:
                self.place["request"] = entry.text[:_LONGEST_PROMPT]
        elif entry.kind == "stop" and not entry.agent:
            for work in self.works.values():
                work.answered = True
        elif entry.kind == "pre-tool":
            self.place["running"][entry.agent] = entry.time
        elif entry.kind == "post-tool":
            self._add_call(entry)
        self.place["last_times"][entry.agent] = entry.time

    def _head(self, root: str) -> Head:
        return self.heads.get(root) or self.assumed.get(root, Head())

    def _move(self, root: str, now: Head, by_agent: bool, is_new_branch: bool) -> None:
        before, (branch, commit) = self._head(root), now
        self.heads[root] = now
        self.branched_from = before.branch if by_agent and is_new_branch and branch != before.branch else ""
        if not by_agent or now == before:
            return
        # Uncommitted edits go along to a branch that is new, or at the same commit.
        if (is_new_branch or commit == before.commit) and (root, branch) not in self.works:
            carried = self.works.get((root, before.branch))
            if carried and carried.edit_commit == before.commit:
                carried.branch = branch
                self.works[root, branch] = self.works.pop((root, before.branch))
        if work := self.works.get((root, branch)):
            work.commit = commit

    def _add_call(self, entry: Entry) -> None:
        branch, commit = self._head(entry.root)
        work = self.works.get((entry.root, branch)) or Work(entry.session, entry.root, branch)
        self.works[entry.root, branch] = work
        work.client, work.commit, work.ended = entry.client, commit, max(work.ended, entry.time)
        activity = entry.activity
        for path in filter(is_project_file, activity.edits):
            _touch(work.edits, path, entry, (), _MOST_EDITS)
            work.goal, work.edit_commit, work.answered = self.place["request"], commit, False
        for read in activity.reads:
            if is_project_file(read.path):
                _touch(work.reads, read.path, entry, ((read.first_line, read.last_line),), _MOST_KEPT)
        for run in runs_in(entry, self.place["running"].pop(entry.agent, entry.time), commit):
            before = work.runs.get(key := run.key)
            _put(work.runs, key, run._replace(first_time=before.first_time) if before else run, _MOST_KEPT)
        if activity.searches:
            work.searches = [*work.searches, *(search.query for search in activity.searches)][-_MOST_SPELLS:]
        if activity.invocations or activity.edits_unknown_files:
            spell = (self.place["last_times"].get(entry.agent, 0.0), entry.time)
            work.spells = [*work.spells[1 - _MOST_SPELLS :], spell]


def made_branch(activity: Activity) -> bool:
    calls = [set(each.words) for each in activity.invocations if each.words[:1] == ("git",)]
    return any(verb in words and words.intersection(flags) for words in calls for verb, flags in _BRANCHING.items())


def is_project_file(path: str) -> bool:
    return not os.path.isabs(path) and path != "." and not path.startswith((f"{SHARED_FOLDER}/", ".git/"))


def _touch(
    touches: dict[str, Touch], path: str, entry: Entry, ranges: tuple[tuple[int, int | None], ...], limit: int
) -> None:
    before = touches.get(path) or Touch(entry.time, entry.time)
    agents = before.agents if entry.agent in before.agents else (*before.agents[-_MOST_RANGES:], entry.agent)
    _put(touches, path, Touch(before.first_time, entry.time, agents, (*before.ranges, *ranges)[-_MOST_RANGES:]), limit)


def _put(kept: dict[str, _Kept], key: str, value: _Kept, limit: int) -> None:
    kept.pop(key, None)
    kept[key] = value
    if len(kept) > limit:
        # How a session opened matters to contracts, and how it ended to handoffs, so the middle goes.
        del kept[list(kept)[limit // 3]]


def _touches(found: dict[str, Any]) -> dict[str, Touch]:
    return {
        path: Touch(first, last, tuple(agents), tuple(map(tuple, ranges)))
        for path, (first, last, agents, ranges) in found.items()
    }


def _run(*fields: Any) -> Run:
    (words, written, *rest), *others = fields
    return Run(Invocation(tuple(words), tuple(written), *rest), *others)
