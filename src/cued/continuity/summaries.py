"""What other features need from continuity: a session in a few facts, and the removal of a forgotten text."""

from typing import NamedTuple

from cued.continuity.tasks.store import scrub_tasks
from cued.continuity.work.handoffs import drop_handoffs, session_works
from cued.workspace.git import head
from cued.workspace.paths import Workspace


class Summary(NamedTuple):
    goal: str  # the prompt that led to the last edit
    files: tuple[str, ...]  # edited, the latest first
    check: str  # the last check that passed after the session's last edit; empty if none did
    answered: bool  # a turn ended after the last edit
    time: float  # of the last edit


def summarise_session(workspace: Workspace, session: str) -> Summary | None:
    """None if the session edited nothing in this worktree."""
    works = [w for w in session_works(workspace, session, head(workspace)) if w.edits and w.root == workspace.root]
    if not works:
        return None
    work = max(works, key=lambda work: work.last_edit)
    checks = [run for run in work.runs.values() if run.invocation.purpose and run.time >= work.last_edit]
    passes = [run for run in checks if run.invocation.outcome == "passed" and not run.then_edited]
    best = max(passes, key=lambda run: (run.invocation.purpose == "test", run.time), default=None)
    return Summary(work.goal, tuple(reversed(work.edits)), best.command if best else "", work.answered, work.last_edit)


def scrub(workspace: Workspace, text: str) -> list[str]:
    """Take a text out of tasks and handoffs, and return the task files that held it.

    Handoffs are summed up from the journal, so that must be scrubbed first.
    """
    drop_handoffs(workspace)
    return scrub_tasks(workspace, text, "[forgotten]") if text.strip() else []
