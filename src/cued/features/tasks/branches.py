"""Which tasks belong in a brief on this branch, and what has happened to their branch since."""

from typing import NamedTuple

from cued.features.tasks.task import Task
from cued.workspace.git import Head, git, is_merged
from cued.workspace.paths import Workspace
from cued.workspace.text import counted

TRUNKS = ("main", "master", "trunk", "develop")


class Offer(NamedTuple):
    task: Task
    warning: str = ""
    is_over: bool = False  # its branch was merged or is gone, so its next action may no longer stand


def offers(workspace: Workspace, tasks: list[Task], now: Head) -> list[Offer]:
    """This branch's open tasks. A trunk also hears of those whose branch was merged into it, or is gone."""
    open_tasks = [task for task in tasks if task.is_open]
    own = [task for task in open_tasks if task.branch == now.branch]
    trunk = trunk_containing_head(workspace) if own and now.branch and now.branch not in TRUNKS else ""
    moves = {commit: describe_move(workspace, commit, now) for commit in {task.commit for task in own}}
    found = [_own_offer(task, now, trunk, moves[task.commit]) for task in own]
    others = [task for task in open_tasks if task.branch and task.branch not in TRUNKS]
    if others and now.branch in TRUNKS:
        found += _ended_elsewhere(workspace, others, now)
    return sorted(found, key=lambda offer: (offer.is_over, offer.task.status != "active"))


def trunk_containing_head(workspace: Workspace) -> str:
    refs = [f"{place}/{name}" for place in ("refs/heads", "refs/remotes/origin") for name in TRUNKS]
    names = git(workspace, "for-each-ref", "--format=%(refname:lstrip=2)", "--contains=HEAD", *refs) or ""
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


def _own_offer(task: Task, now: Head, trunk: str, move: str) -> Offer:
    if trunk and now.commit != task.point("base").text:
        return Offer(task, f"MERGED: {trunk} already contains this branch", is_over=True)
    return Offer(task, f"HEAD HAS MOVED since its last update ({move})" if move else "")


def _ended_elsewhere(workspace: Workspace, tasks: list[Task], now: Head) -> list[Offer]:
    tips, merged = _tips(workspace), _tips(workspace, "--merged=HEAD")
    found = []
    for task in tasks:
        base, names = task.point("base").text, (task.branch, f"origin/{task.branch}")
        name = next((name for name in names if name in tips), "")
        tip = tips.get(name, task.commit)
        if tip and tip != base and (name in merged if name else tip.isalnum() and is_merged(workspace, tip)):
            found.append(Offer(task, f"MERGED: its branch {task.branch} is now part of {now.branch}", is_over=True))
        elif tips and not name:
            found.append(Offer(task, f"BRANCH GONE: {task.branch} was merged or dropped", is_over=True))
    return found


def _tips(workspace: Workspace, *options: str) -> dict[str, str]:
    form = "--format=%(refname:lstrip=2) %(objectname)"
    lines = (git(workspace, "for-each-ref", form, *options, "refs/heads", "refs/remotes/origin") or "").splitlines()
    return {name: commit for name, _, commit in (line.partition(" ") for line in lines)}
