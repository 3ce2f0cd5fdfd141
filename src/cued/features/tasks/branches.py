"""Which tasks belong in a brief on this branch, and what has happened to their branch since."""

from cued.features.tasks.task import Task
from cued.workspace.git import Head, git
from cued.workspace.paths import Workspace
from cued.workspace.text import counted
from cued.workspace.tuples import NamedTuple

TRUNKS = ("main", "master", "trunk", "develop")
_MOST_MOVES = 2  # each takes a git process


class TaskOffer(NamedTuple):
    task: Task
    warning: str = ""
    is_over: bool = False  # its branch was merged, so its next action may no longer stand


def own_offers(workspace: Workspace, tasks: list[Task], now: Head) -> list[TaskOffer]:
    """The open ones of this branch's tasks, those that are most likely to be taken up first."""
    own = sorted((task for task in tasks if task.is_open), key=lambda task: task.status != "active")
    may_be_merged = now.branch not in ("", *TRUNKS) and any(now.commit != task.point("base").text for task in own)
    trunk = trunk_containing_head(workspace, f"refs/heads/{now.branch}") if may_be_merged else ""
    moves = {commit: describe_move(workspace, commit, now) for commit in {task.commit for task in own[:_MOST_MOVES]}}
    found = [_own_offer(task, now, trunk, moves.get(task.commit, "")) for task in own]
    return sorted(found, key=lambda offer: offer.is_over)


def retired(workspace: Workspace, tasks: list[Task], now: Head) -> set[str]:
    """The ids of the open tasks whose branch is gone, or was merged into the trunk that is checked out."""
    others = [task for task in tasks if task.is_open and task.branch not in ("", now.branch, *TRUNKS)]
    tips = _tips(workspace) if others else {}
    merged = _tips(workspace, "--merged=HEAD") if tips and now.branch in TRUNKS else {}
    found = set()
    for task in others if tips else ():
        name = next((name for name in (task.branch, f"origin/{task.branch}") if name in tips), "")
        if not name or merged.get(name, "") not in ("", task.point("base").text):
            found.add(task.id)
    return found


def trunk_containing_head(workspace: Workspace, tip: str = "HEAD") -> str:
    refs = [f"{place}/{name}" for place in ("refs/heads", "refs/remotes/origin") for name in TRUNKS]
    names = git(workspace, "for-each-ref", "--format=%(refname:lstrip=2)", f"--contains={tip}", *refs) or ""
    return names.partition("\n")[0]


def describe_move(workspace: Workspace, commit: str, now: Head) -> str:
    """How HEAD got from `commit` to where it is. Empty if it is still there."""
    if commit == now.commit:
        return ""
    if not (commit.isascii() and commit.isalnum()):
        return f"now at {now.commit[:7]}"
    counts = git(workspace, "rev-list", "--left-right", "--count", "--end-of-options", f"{commit}...HEAD")
    span = f"{commit[:7]} to {now.commit[:7]}"
    if not counts:
        return f"{span}; this clone lacks the earlier commit"
    lost, gained = map(int, counts.split())
    return f"{span}, {counted(gained, 'new commit')}" + (f", {lost:,} no longer in its history" if lost else "")


def _own_offer(task: Task, now: Head, trunk: str, move: str) -> TaskOffer:
    if trunk and now.commit != task.point("base").text:
        return TaskOffer(task, f"MERGED: {trunk} already contains this branch", is_over=True)
    return TaskOffer(task, f"HEAD HAS MOVED since its last update ({move})" if move else "")


def _tips(workspace: Workspace, *options: str) -> dict[str, str]:
    form = "--format=%(refname:lstrip=2) %(objectname)"
    lines = (git(workspace, "for-each-ref", form, *options, "refs/heads", "refs/remotes/origin") or "").splitlines()
    return {name: commit for name, _, commit in (line.partition(" ") for line in lines)}
