"""The brief on request, as text and as data: all that a session which takes the work up is told, and a little more."""

import time

from cued.features.brief import note_lines, work_lines
from cued.features.brief.opening import tasks_offered
from cued.features.brief.parts import brief
from cued.features.failures.lists import Failure, open_failures
from cued.features.howto.telling import everything_known
from cued.features.progress.contracts import find_gaps
from cued.features.progress.handoffs import Handoff
from cued.features.progress.state import WorkState
from cued.features.search.entry_points import entry_points
from cued.notes.note import Author
from cued.notes.store import Store
from cued.recall.asked import summary
from cued.recall.packing import Packer
from cued.workspace.config import Config
from cued.workspace.text import counted, timestamp
from cued.workspace.tuples import NamedTuple


class Resume(NamedTuple):
    text: str  # within the budget; empty when there is nothing to take up
    facts: dict[str, object]  # not cut to the budget

    def as_json(self) -> dict[str, object]:
        return {"text": self.text, **self.facts}


def resume(store: Store, config: Config, author: Author, budget: int = 0) -> Resume:
    """`budget` is in tokens; 0 takes that of a session start."""
    state, now = WorkState(store.workspace, author.session), time.time()
    packer = Packer(budget or config.window_budget, None)
    blocks = [*brief(state, store, now, state.handoffs), *everything_known(store.workspace)]
    left_out = sum(not packer.offer(block) for block in blocks)
    remark = f"({counted(left_out, 'more part')} left out for space; `cued resume --json` has all.)" if left_out else ""
    return Resume("\n".join(filter(None, [packer.packed().text, remark])), _facts(store, state, now))


def failure_json(failure: Failure) -> dict[str, object]:
    return {"id": failure.id, "command": failure.command, "status": failure.status, "errors": list(failure.errors)}


def _facts(store: Store, state: WorkState, now: float) -> dict[str, object]:
    tasks = tasks_offered(state)
    has_work = bool(tasks or state.handoffs)
    named = [path for task in tasks for path in task.texts("files")]
    return {
        "branch": state.head.branch,
        "tasks": [offer.task.as_json() | {"warning": offer.warning} for offer in state.offers],
        "handoffs": [_handoff_json(state, handoff) for handoff in state.handoffs],
        "claims": state.noted.as_json() if state.noted else None,
        "checks": [check.as_json() for check in state.checks] if has_work else [],
        "gaps": [gap._asdict() for gap in find_gaps(state, tasks)],
        "failures": [failure_json(failure) for failure in open_failures(state.workspace, now)],
        "decisions": [summary(each) for each in note_lines.decisions(store, state, tasks)] if has_work else [],
        "entry_points": (named or entry_points(state.workspace)) if has_work else [],
        "changed_since": work_lines.changed_since(state) if has_work and state.works else [],
    }


def _handoff_json(state: WorkState, handoff: Handoff) -> dict[str, object]:
    work, uncommitted = handoff.work, state.uncommitted(handoff)
    return {
        "session": work.session,
        "client": work.client,
        "branch": work.branch,
        "time": timestamp(work.ended),
        "request": work_lines.open_request(state, handoff),
        "answered": work.answered,
        "files": list(dict.fromkeys([*uncommitted, *(state.committed(handoff) or ())])),
        "uncommitted": uncommitted if state.tree else None,
        "evidence": "observed",
        "last_words": work.words._asdict() | {"evidence": "agent-claimed"},
        "plan": [{"text": step.text, "status": step.status} for step in work.plan],
    }
