"""The guards on request: would this edit, this command or a final answer call for a word? Asking changes nothing."""

import time

from cued.features.brief.work_lines import describe_check, may_check
from cued.features.guards.boundaries import contract_rulings, reground
from cued.features.guards.risky import risk_ruling
from cued.features.guards.rulings import ALLOW, Ruling, combined
from cued.features.progress.contracts import contracts, find_gaps
from cued.features.progress.filing import latest_entry
from cued.features.progress.state import WorkState
from cued.notes.note import Author
from cued.notes.store import Store
from cued.recall.guarding import guards_tripped
from cued.recall.render import render_note
from cued.recall.situation import Situation
from cued.session.describe import describe
from cued.session.fold import fold_of
from cued.workspace.config import Config
from cued.workspace.errors import CuedError
from cued.workspace.events import Event, ToolCall
from cued.workspace.paths import Workspace

_LIVE_SECONDS = 3600  # a session that was active this recently is taken for the asker's


def guard_edit(store: Store, config: Config, author: Author, path: str, cwd: str = "") -> Ruling:
    """`path` is absolute, or relative to `cwd`, which is the root by default."""
    if not path.strip():
        raise CuedError("the path to ask about is empty; name a file")
    return _before_call(store, config, author, ToolCall("edit", paths=(path,)), cwd)


def guard_command(store: Store, config: Config, author: Author, command: str, cwd: str = "") -> Ruling:
    """The command is only read, never run."""
    return _before_call(store, config, author, ToolCall("run", command=command), cwd)


def guard_final(workspace: Workspace, author: Author) -> Ruling:
    """The gaps in the contract. Where no task names a validation, edits that no passing check covers."""
    state = WorkState(workspace, _session(workspace, author))
    tasks = contracts(state)
    lines = [f"- [task {gap.task} GAP, observed] {gap.text}." for gap in find_gaps(state, tasks, final=True)]
    if state.handoffs and not any(task.point("validate").text for task in tasks):
        lines += [f"- [guard, final answer, observed] {doubt}" for doubt in _doubts(state)]
    return Ruling("caution", "\n".join(lines), "guard:final") if lines else Ruling()


def _doubts(state: WorkState) -> list[str]:
    if not (state.checks or any(map(may_check, state.runs))):
        # A session may have checked its edits on the branch that it made them on, and committed them on this one.
        folds = (fold_of(state.workspace, work.session) for work in state.works)
        if any(run.is_check or may_check(run) for fold in folds for run in fold.works.runs_since(0)):
            return ["Whether the edits on this branch were checked is not known."]
        return ["Files were edited, and no test, build, lint or type check was seen to run."]
    latest = {check.run.invocation.purpose: check for check in reversed(state.checks)}
    return [describe_check(check) for check in latest.values() if not check.holds]


def _before_call(store: Store, config: Config, author: Author, call: ToolCall, cwd: str) -> Ruling:
    workspace, now = store.workspace, time.time()
    state = WorkState(workspace, _session(workspace, author))
    event = Event("pre-tool", author.client, state.session, cwd or workspace.root, now, call=call)
    activity = describe(event, workspace.root, config)
    situation = Situation(workspace, config, event, activity)
    situation.store = store
    rulings = [_note_ruling(situation), risk_ruling(situation)]
    rulings += contract_rulings(state, activity.edits)
    agent = situation.agent
    rulings.append(
        reground(situation, state, agent.moved_from or (agent.head if agent.root == workspace.root else None))
    )
    return combined(rulings)


def _note_ruling(situation: Situation) -> Ruling:
    if not (tripped := guards_tripped(situation)):
        return ALLOW
    key = f"guard:{tripped[0].stored.note.id}"
    if tripped[0].stored.blocks:
        return Ruling("block", f"A guard that the user set refuses this:\n{render_note(tripped[0])}", key)
    return Ruling("caution", "\n".join(map(render_note, tripped)), key)


def _session(workspace: Workspace, author: Author) -> str:
    entry = None if author.session else latest_entry(workspace)
    return entry.session if entry and time.time() - entry.time < _LIVE_SECONDS else author.session
