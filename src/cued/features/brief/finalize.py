"""Ending a piece of work on purpose. What was observed needs no saving; this adds what only the agent can say."""

from collections.abc import Sequence

from cued.features.brief.resume import failure_json
from cued.features.brief.work_lines import coverage, describe_check
from cued.features.failures.lists import Failure, opened_in, resolved_in
from cued.features.progress.contracts import Gap, find_gaps
from cued.features.progress.filing import latest_entry
from cued.features.progress.state import CheckedRun, WorkState
from cued.features.tasks.lifecycle import cleaned, find_task, record_claims, start_task, update_task
from cued.features.tasks.task import Task, Update, tasks_in_hand
from cued.notes.note import Author, Note
from cued.notes.store import Store
from cued.notes.writing import remember
from cued.recall.wording import code, listed, quoted
from cued.session.runs import is_routine
from cued.workspace.paths import Workspace
from cued.workspace.tuples import NamedTuple

_MOST_TASK_FILES = 30


class Finalized(NamedTuple):
    session: str
    task: Task | None  # holds the claims
    claims: Update
    evidence: str  # of the claims
    files: list[str]
    commands: list[str]
    checks: list[CheckedRun]
    coverage: str
    failures_opened: list[Failure]
    failures_resolved: list[Failure]
    gaps: list[Gap]

    @property
    def text(self) -> str:
        observed = {
            "Files edited": listed(self.files, 30),
            "Commands": ", ".join(map(code, self.commands[-10:])),
            "Checks": "\n    ".join(map(describe_check, self.checks)),
            "Coverage": self.coverage,
            "Failures opened": ", ".join(code(failure.command) for failure in self.failures_opened),
            "Failures resolved": ", ".join(code(failure.command) for failure in self.failures_resolved),
        }
        claimed = {name.capitalize(): ", ".join(map(quoted, texts)) for name, texts in self._claimed().items()}
        if self.claims.decisions:
            claimed["Decisions"] = f"saved as notes {', '.join(self.claims.decisions)}"
        lines = _section("Observed:", observed) or ["Observed: no edit or command in this session."]
        lines += _section(f"Claimed ({self.evidence}), not observed:", claimed)
        lines += [f"GAP in task {gap.task}: {gap.text}." for gap in self.gaps]
        return "\n".join(lines + ([f"Task {self.task.id} is {self.task.status}."] if self.task else []))

    def as_json(self) -> dict[str, object]:
        return {
            "session": self.session,
            "task": self.task.as_json() if self.task else None,
            "observed": {
                "files": self.files,
                "commands": self.commands,
                "checks": [check.as_json() for check in self.checks],
                "failures_opened": list(map(failure_json, self.failures_opened)),
                "failures_resolved": list(map(failure_json, self.failures_resolved)),
            },
            "claims": {"evidence": self.evidence, **self._claimed()},
            "gaps": [gap._asdict() for gap in self.gaps],
            "verdict": "caution" if self.gaps else "allow",
        }

    def _claimed(self) -> dict[str, list[str]]:
        given = {name: value for name, value in self.claims._asdict().items() if value}
        return {name: [value] if isinstance(value, str) else list(value) for name, value in given.items()}


def finalize(
    store: Store,
    author: Author,
    claims: Update,
    *,
    decisions: Sequence[str] = (),
    done: bool = False,
    task_id: str = "",
) -> Finalized:
    """Add claims to the task in hand, or else to the handoff. A goal or a next action starts a task if none is open.

    Each decision becomes a note. `done` closes the task and the handoff.
    """
    workspace = store.workspace
    claims = cleaned(workspace, claims)
    session = author.session or (entry.session if (entry := latest_entry(workspace)) else "")
    state = WorkState(workspace, session)
    has_task = task_id or tasks_in_hand(state.tasks, state.head.branch, session)
    task = find_task(workspace, task_id, author._replace(session=session)) if has_task else None
    saved = [remember(store, Note(text, kind="decision"), author).note.id for text in decisions]
    claims = claims._replace(decisions=(*claims.decisions, *saved))
    gaps = find_gaps(state, [task] if task and task.branch == state.head.branch else [], final=True)
    if done or any(claims):
        task = _with_edits(state, _record(workspace, author._replace(session=session), task, claims, done))
    work = state.own_work
    runs = list(work.runs.values()) if work else []
    return Finalized(
        session,
        task,
        claims,
        "user-said" if author.by == "user" and not workspace.is_sandboxed else "agent-claimed",
        list(work.edits) if work else [],
        list(dict.fromkeys(run.command for run in runs if not is_routine(run))),
        [state.check(run) for run in reversed(runs) if run.is_check],
        coverage(state) if work and work.edits else "",
        opened_in(workspace, session) if session else [],
        resolved_in(workspace, session) if session else [],
        gaps,
    )


def _with_edits(state: WorkState, task: Task) -> Task:
    """In a change of their own, so that what was observed is not labelled as someone's words."""
    workspace, work = state.workspace, state.own_work
    edited = tuple(path for path in work.edits if workspace.relative(path))[-_MOST_TASK_FILES:] if work else ()
    observer = Author("cued", session=state.session)
    return update_task(workspace, observer, Update(files=edited), task.id) if edited else task


def _record(workspace: Workspace, author: Author, task: Task | None, claims: Update, done: bool) -> Task:
    if task:
        return update_task(workspace, author, claims, task.id, status="closed" if done else "")
    # The request is not copied into the goal: it may have been answered, and a goal reads as work to do.
    if not done and (claims.goal or claims.next):
        return start_task(workspace, author, claims._replace(goal=claims.goal or "Continue the work on this branch"))
    return record_claims(workspace, author, claims._replace(goal=claims.goal or "A session's claims"), closed=done)


def _section(heading: str, rows: dict[str, str]) -> list[str]:
    lines = [f"  {name}: {value}" for name, value in rows.items() if value]
    return [heading, *lines] if lines else []
