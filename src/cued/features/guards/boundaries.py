"""What the guards look at once an event has turned out to be a boundary."""

import os
from collections.abc import Sequence

from cued.features.brief.opening import in_time, opening
from cued.features.guards.rulings import ALLOW, Ruling, combined
from cued.features.progress.contracts import allowed_paths, contracts, find_gaps, first_action_missing, outside_scope
from cued.features.progress.state import WorkState
from cued.features.progress.tree import changed_at, committed_between
from cued.features.tasks.index import tasks_on
from cued.recall.packing import Packer
from cued.recall.situation import Situation
from cued.recall.wording import listed, plain, quoted
from cued.session.work import is_project_file
from cued.workspace.git import Head, git_paths

_FRAME_TOKENS = 200  # of an event's budget, left for the heading and for other guards
_SCOPE = "guard:scope:"
_CHANGED = "guard:re-ground:files:"
_MOST_SCOPE_CAUTIONS = 2  # in a window; an agent that goes on after these means to


def at_edit(situation: Situation) -> tuple[Ruling, bool]:
    """The ruling on an edit, and whether the tasks in hand name a scope."""
    state = WorkState(situation.workspace, situation.event.session, situation.fold)
    before = situation.agent.moved_from
    if before and not _move_matters(situation, state, before):
        before = None
    rulings = [reground(situation, state, before)]
    rulings += contract_rulings(state, situation.activity.edits, now=situation.event.time)
    said = situation.ledger.delivered() if rulings != [ALLOW] else {}
    has_heard_enough = sum(key.startswith(_SCOPE) for key in said) >= _MOST_SCOPE_CAUTIONS
    news = [r for r in rulings if r.key not in said and not (has_heard_enough and r.key.startswith(_SCOPE))]
    return combined(news), bool(allowed_paths(contracts(state)))


def at_stop(situation: Situation) -> Ruling:
    state = WorkState(situation.workspace, situation.event.session, situation.fold)
    gaps = find_gaps(state, contracts(state))
    if not gaps:
        return ALLOW
    reason = " ".join(f"Task {gap.task}: {gap.text}." for gap in gaps)
    return Ruling("caution", reason, "guard:final:" + " ".join(f"{gap.task}:{gap.kind}" for gap in gaps))


def contract_rulings(state: WorkState, edits: Sequence[str], now: float = float("inf")) -> list[Ruling]:
    if not (edits := list(filter(is_project_file, edits))):
        return []
    tasks = contracts(state)
    rulings = []
    if (scope := allowed_paths(tasks)) and (strays := outside_scope(edits, scope)):
        evidence = listed(sorted({point.evidence for task in tasks for point in task.points["scope"]}))
        names = listed([task.id for task in tasks])
        text = f"{listed(strays)}: outside the edit scope of task {names} ({evidence}), which is {listed(scope)}."
        rulings.append(Ruling("caution", f"- [guard, scope] {text}", _SCOPE + os.path.dirname(strays[0])))
    for task in tasks:
        first = task.point("first")
        times = [
            time for work in (state.works if first.text else ()) for touch in work.edits.values() for time in touch[:2]
        ]
        if (
            first.text
            and not any(first.time <= time < round(now, 6) for time in times)
            and first_action_missing(state, task)
        ):
            text = f"Task {task.id} names a first action ({first.evidence}) that was not seen: {quoted(first.text)}"
            rulings.append(Ruling("caution", f"- [guard, first edit] {text}", f"guard:first:{task.id}"))
    return rulings


def reground(situation: Situation, state: WorkState, before: Head | None) -> Ruling:
    """What changed under the agent. `before` is where HEAD was until someone else moved it."""
    if before and before.branch != state.head.branch and _asked_for(situation, state.head.branch):
        return ALLOW
    cause, key = _head_move(state, before) or _file_moves(situation, state) or ("", "")
    if not cause:
        return ALLOW
    parts = [f"- [guard, re-ground, observed] {cause}"]
    if before and before.branch != state.head.branch:
        packer = Packer(situation.config.event_budget - _FRAME_TOKENS, None)
        parts += [block.text for block in in_time(opening(state)) if packer.offer(block)]
    return Ruling("re-ground", "\n".join(parts), f"guard:re-ground:{key}")


def _move_matters(situation: Situation, state: WorkState, before: Head) -> bool:
    """Whether a task was left behind or is waiting, or a file that the session has used may differ."""
    if state.offers or tasks_on(state.workspace, before.branch).open_count:
        return True
    used = {path for work in situation.fold.works.works.values() for path in (*work.reads, *work.edits)}
    used.update(situation.activity.edits)
    differing = committed_between(state.workspace, before.commit, state.head.commit)
    return differing is None or not used.isdisjoint(differing)


def _asked_for(situation: Situation, branch: str) -> bool:
    """Whether the session's last switch named this branch. A client may report the command before it takes effect."""
    commands = [run.invocation.words for run in situation.fold.works.runs_since(0) if run.invocation.words[0] == "git"]
    return any(branch in words for words in [each for each in commands if {"switch", "checkout"} & {*each}][-1:])


def _head_move(state: WorkState, before: Head | None) -> tuple[str, str] | None:
    now = state.head
    if before is None or before == now:
        return None
    key = f"{before.commit[:7]}:{now.branch}:{now.commit[:7]}"
    if before.branch != now.branch:
        return f"The checkout was switched from {_name(before)} to {_name(now)}, not by this agent.", key
    options = ("-r", "--name-only", "--end-of-options", before.commit, now.commit)
    own = state.own_work.edits if state.own_work else {}
    # Someone who commits what the agent wrote has moved nothing under it.
    paths = [p for p in git_paths(state.workspace, "diff-tree", *options) if p not in own and is_project_file(p)]
    moved = f"HEAD was moved from {before.commit[:7]} to {now.commit[:7]}, not by this agent. That changed"
    return (f"{moved} {listed(paths)}.", key) if paths else None


def _file_moves(situation: Situation, state: WorkState) -> tuple[str, str] | None:
    """Files that changed since this agent used them or was last told, while none of the session's commands ran."""
    work, event = state.own_work, situation.event
    has_run = event.kind == "post-tool"
    if work is None or (has_run and situation.activity.invocations):
        return None
    earliest = work.busy[0][0] if work.has_forgotten_busy_spans else 0.0
    told = [float(key.removeprefix(_CHANGED)) for key in situation.ledger.delivered() if key.startswith(_CHANGED)]
    earliest = max([earliest, *told])
    known = {path for used in (work.reads, work.edits) for path, touch in used.items() if event.agent in touch.agents}
    # A folder that was moved or copied counts as edited, and its time changes with each file made in it.
    known = {path for path in known if not os.path.isdir(os.path.join(state.workspace.root, path))}
    changed = {}
    for path in known - set(situation.activity.edits if has_run else ()):
        used = max(touches[path].time for touches in (work.reads, work.edits) if path in touches)
        moment = changed_at(state.workspace, path)
        if moment > max(used, earliest) and not any(start <= moment <= end for start, end in work.busy):
            changed[path] = moment
    if not changed:
        return None
    text = f"Changed outside this session since it last used them: {listed(sorted(changed), 5)}."
    return text, f"files:{max(changed.values())}"


def _name(place: Head) -> str:
    return plain(place.branch) or f"commit {place.commit[:7]}"
