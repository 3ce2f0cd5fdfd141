"""The checkouts that share one repository."""

from cued.workspace.git import git
from cued.workspace.paths import Workspace, find_workspace


def worktrees(workspace: Workspace) -> list[Workspace]:
    """This checkout, then the others."""
    listing = (git(workspace, "worktree", "list", "--porcelain") or "").splitlines()
    found = (find_workspace(line.removeprefix("worktree ")) for line in listing if line.startswith("worktree "))
    return [workspace, *(other for other in found if other.store == workspace.store and other.root != workspace.root)]
