"""What one session did on one branch, summed up from its journal entries."""

import os

from cued.session.journal import Entry
from cued.session.last_words import LastWords, read_last_words
from cued.session.requests import is_follow_up
from cued.shell.branching import committed_on, git_calls, made_branch, resets
from cued.workspace.events import PlanStep
from cued.workspace.git import Head
from cued.workspace.lean.typing import TYPE_CHECKING, TypeVar
from cued.workspace.paths import SHARED_FOLDER
from cued.workspace.tuples import NamedTuple

if TYPE_CHECKING:
    from cued.session.runs import Run

_MOST_KEPT = 120  # of files read and of commands
_MOST_EDITS = 500
_MOST_RANGES = 6
_MOST_RECENT = 40  # of searches, busy spans and plan steps
_MOST_REJECTED = 3
_LONGEST_PROMPT = 600
_Kept = TypeVar("_Kept")


class Touch(NamedTuple):
    """The use of one file."""

    first_time: float
    time: float
    step: int = 0  # the place of the last use in its session
    agents: tuple[str, ...] = ()
    ranges: tuple[tuple[int, int | None], ...] = ()  # the lines last read


class Work:
    """In `edits`, `reads` and `runs`, the latest comes last."""

    def __init__(self, session: str = "", root: str = "", branch: str = "") -> None:
        self.session, self.root, self.branch = session, root, branch
        self.client = ""
        self.goal = ""  # the request that led to the last edit
        self.first_commit = ""  # HEAD at the first edit
        self.edit_commit = ""  # HEAD at the last edit
        self.commit = ""  # HEAD when last seen
        self.ended = 0.0
        self.acted = 0  # the step of its last edit, or command that does more than look around
        self.answered = False  # a turn ended after that
        self.has_committed = False
        self.took_in_commits = False  # by a pull, a merge or the like, so not all that changed is its own doing
        self.edits: dict[str, Touch] = {}
        self.reads: dict[str, Touch] = {}
        self.runs: dict[str, Run] = {}
        self.searches: list[str] = []
        self.busy: list[tuple[float, float]] = []  # when the latest shell commands were running
        self.words = LastWords()
        self.plan: tuple[PlanStep, ...] = ()

    @property
    def last_edit(self) -> float:
        return next((touch.time for touch in reversed(self.edits.values())), 0.0)

    @property
    def open_plan(self) -> list[PlanStep]:
        return [step for step in self.plan if step.text and step.status in ("pending", "doing")]

    @property
    def has_steps_left(self) -> bool:
        return bool(self.words.steps or self.open_plan)

    @property
    def has_forgotten_busy_spans(self) -> bool:
        return len(self.busy) == _MOST_RECENT


class Works:
    """A session's Work on each branch: its part of the fold."""

    def __init__(self) -> None:
        self.works: dict[tuple[str, str], Work] = {}  # by worktree and branch
        self.heads: dict[str, Head] = {}
        self.assumed: dict[str, Head] = {}  # stands in for a worktree whose branch the entries do not give
        self.branched_from = ""  # the branch that the last call left for a new one
        self.step = 0  # tool calls so far
        self.last_turn_acted = False  # the turn that ended last did more than look around
        self.last_turn_edited = False
        self._turn_began = self._request_began = self._plan_written = 0  # steps
        self._request = ""
        self._set_aside = ""  # a branch made at HEAD and not entered; a reset leaves the commits on it alone
        self._plan: dict[str, PlanStep] = {}
        self._last_times: dict[str, float] = {}  # by agent
        self._running: dict[str, float] = {}

    def add(self, entry: Entry) -> None:
        if entry.branch or entry.commit:
            self._move(entry, Head(entry.branch, entry.commit), entry.may_move_head, made_branch(entry.activity))
        if entry.kind in ("head", "head-moved", "head-branched"):  # an older journal gives moves lines of their own
            commit, _, branch = entry.text.partition(" ")
            self._move(entry, Head(branch, commit), entry.kind != "head", branch * (entry.kind == "head-branched"))
        elif entry.kind == "prompt" and not entry.agent:
            self._turn_began = self.step
            if entry.typed and not is_follow_up(entry.text):
                self._request, self._request_began = entry.text[:_LONGEST_PROMPT], self.step
        elif entry.kind == "stop" and not entry.agent:
            self._end_turn(entry)
        elif entry.kind == "pre-tool":
            self._running[entry.agent] = entry.time
        elif entry.kind == "post-tool":
            self.step += 1
            self._add_call(entry, self._work(entry))
        self._last_times[entry.agent] = entry.time

    def edits_since(self, step: int) -> list[str]:
        """On any branch, the latest last."""
        touches = [(t.step, path) for work in self.works.values() for path, t in work.edits.items() if t.step > step]
        return list(dict.fromkeys(path for _, path in sorted(touches)))

    def runs_since(self, step: int) -> "list[Run]":
        runs = [run for work in self.works.values() for run in work.runs.values() if run.step > step]
        return sorted(runs, key=lambda run: run.step)

    def _head(self, root: str) -> Head:
        return self.heads.get(root) or self.assumed.get(root, Head())

    def _work(self, entry: Entry) -> Work:
        branch, commit = self._head(entry.root)
        work = self.works.setdefault((entry.root, branch), Work(entry.session, entry.root, branch))
        work.client, work.commit, work.ended = entry.client, commit, entry.time
        return work

    def _move(self, entry: Entry, now: Head, by_agent: bool, new_branch: str) -> None:
        root, before = entry.root, self._head(entry.root)
        self.heads[root] = now
        if new_branch and new_branch != now.branch:
            self._set_aside = new_branch
        is_new = by_agent and new_branch == now.branch != before.branch
        self.branched_from = before.branch if is_new else ""
        # Uncommitted edits go where they are committed, or else along to a branch that is new or at the same commit.
        destination = committed_on(entry.activity, before.branch)
        if destination is None and (is_new or now.commit == before.commit):
            destination = now.branch
        carried = self.works.get((root, before.branch))
        if destination is not None and carried and carried.edit_commit in ("", before.commit):
            self._carry(carried, destination)
        elif carried and self._set_aside and now.commit != before.commit and resets(entry.activity):
            self._carry(carried, self._set_aside)
        if now != before:
            self._set_aside = ""
        if by_agent and (work := self.works.get((root, now.branch))):
            work.commit = now.commit

    def _carry(self, work: Work, branch: str) -> None:
        there = self.works.get((work.root, branch))
        if there is None or not there.edits:
            self.works[work.root, branch] = self.works.pop((work.root, work.branch))
            work.branch = branch

    def _end_turn(self, entry: Entry) -> None:
        words = read_last_words(entry.text)
        self.last_turn_edited = bool(self.edits_since(self._turn_began))
        self.last_turn_acted = any(work.acted > self._turn_began for work in self.works.values())
        edited = [work for work in self.works.values() if work.edits]
        if not (self.works or words.steps or words.question):
            return
        # The answer is about the edits, also where the session has since left their branch.
        work = max(edited, key=lambda each: each.acted) if edited else self._work(entry)
        if work.acted > self._turn_began or words.steps or not (work.words.steps or (edited and any(work.words))):
            rejected = tuple(dict.fromkeys((*work.words.rejected, *words.rejected)))[-_MOST_REJECTED:]
            work.words = words._replace(rejected=rejected)
            work.goal = (work.goal or self._request) if edited else (self._request or work.goal)
        elif work.words.steps:
            self._request = work.goal  # that was an aside, and a later "go ahead" means the steps
        if self._plan_written <= self._request_began < work.acted:  # the plan was for an earlier request
            work.plan, self._plan = (), {}
        for each in self.works.values():
            each.answered = True

    def _add_call(self, entry: Entry, work: Work) -> None:
        activity, step = entry.activity, self.step
        for path in filter(is_project_file, activity.edits):
            _touch(work.edits, path, entry, step, (), _MOST_EDITS)
            work.first_commit = work.first_commit or work.commit
            work.goal, work.edit_commit, work.acted, work.answered = self._request, work.commit, step, False
        for read in activity.reads:
            if is_project_file(read.path):
                _touch(work.reads, read.path, entry, step, ((read.first_line, read.last_line),), _MOST_KEPT)
        began = self._running.pop(entry.agent, entry.time)
        if activity.invocations:
            self._add_command(entry, work, began)
        work.searches = [*work.searches, *(search.query for search in activity.searches)][-_MOST_RECENT:]
        if activity.invocations or activity.edits_unknown_files:
            work.busy = [*work.busy, (self._last_times.get(entry.agent, 0.0), entry.time)][-_MOST_RECENT:]
        if entry.plan and not entry.agent:
            self._update_plan(entry.plan)
            work.plan, work.goal = tuple(self._plan.values())[-_MOST_RECENT:], work.goal or self._request

    def _add_command(self, entry: Entry, work: Work, began: float) -> None:
        """Only this needs the table of programs, so a session that has run nothing is spared its import."""
        from cued.session.runs import is_routine, runs_in
        from cued.shell.arguments import program_of

        for run in runs_in(entry, began, self.step):
            before = work.runs.get(key := run.key)
            is_red = run.invocation.outcome == "failed" and (before.failed_at_first if before else not work.edits)
            _put(
                work.runs, key, run._replace(first_time=(before or run).first_time, failed_at_first=is_red), _MOST_KEPT
            )
            if not is_routine(run) or run.invocation.words[:2] in (("git", "commit"), ("git", "push")):
                work.acted, work.answered, work.goal = self.step, False, work.goal or self._request
        for words in git_calls(entry.activity):
            work.has_committed |= words[0] == "git commit"
            work.took_in_commits |= program_of(words).edits == "tree" and not made_branch(entry.activity)

    def _update_plan(self, steps: tuple[PlanStep, ...]) -> None:
        self._plan_written = self.step
        if not any(step.id for step in steps):
            self._plan = {}
        for position, step in enumerate(steps):
            key = step.id or f"at {position}"
            self._plan[key] = step._replace(text=step.text or self._plan.get(key, step).text)


def is_project_file(path: str) -> bool:
    return not os.path.isabs(path) and path != "." and not path.startswith((f"{SHARED_FOLDER}/", ".git/"))


def _touch(
    touches: dict[str, Touch],
    path: str,
    entry: Entry,
    step: int,
    ranges: tuple[tuple[int, int | None], ...],
    limit: int,
) -> None:
    before = touches.get(path) or Touch(entry.time, entry.time)
    agents = before.agents if entry.agent in before.agents else (*before.agents[-_MOST_RANGES:], entry.agent)
    _put(
        touches,
        path,
        Touch(before.first_time, entry.time, step, agents, (*before.ranges, *ranges)[-_MOST_RANGES:]),
        limit,
    )


def _put(kept: dict[str, _Kept], key: str, value: _Kept, limit: int) -> None:
    kept.pop(key, None)
    kept[key] = value
    if len(kept) > limit:
        # How a session opened matters to contracts, and how it ended to handoffs, so the middle goes.
        del kept[list(kept)[limit // 3]]
