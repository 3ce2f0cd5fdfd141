"""Which files a checkout has, and which of them may differ from its last commit."""

import os

from cued.workspace.files import signature
from cued.workspace.paths import SHARED_FOLDER, Workspace

# Without git there is no ignore list to go by.
_TOOL_FOLDERS = {".git", ".hg", ".svn", ".tox", ".venv", "venv", "node_modules", "__pycache__", "target", SHARED_FOLDER}


def list_checkout(workspace: Workspace) -> list[str]:
    """Root-relative paths of the files that are not ignored. A deleted file stays listed until git is told."""
    if not workspace.git_dir:
        return _walk(workspace)
    from cued.workspace.git import git_paths

    return _ours(git_paths(workspace, "ls-files", "--cached", "--others", "--exclude-standard"))


def list_uncommitted(workspace: Workspace) -> list[str]:
    if not workspace.git_dir:
        return _walk(workspace)
    from cued.workspace.git import git_paths

    entries = git_paths(workspace, "status", "--porcelain", "--no-renames", "--untracked-files=all")
    return _ours([entry[3:] for entry in entries])


def list_changed(workspace: Workspace, commit: str) -> list[str] | None:
    """The tracked files that differ from a commit. None if git does not have that commit."""
    from cued.workspace.git import git

    # Leaving out the notes spares git a look at each of them.
    scope = ("--", ".", f":(exclude){SHARED_FOLDER}")
    changed = git(workspace, "--no-literal-pathspecs", "diff", "-z", "--name-only", "--no-renames", commit, *scope)
    return None if changed is None else changed.split("\0")[:-1]


def list_untracked(workspace: Workspace) -> list[str]:
    from cued.workspace.git import git_paths

    return _ours(git_paths(workspace, "ls-files", "--others", "--exclude-standard"))


def mark(workspace: Workspace, path: str) -> str:
    """The signature of a path that a stranger's note may have named."""
    try:
        return signature(os.path.join(workspace.root, path))
    except (OSError, ValueError):
        return "unreachable"


def _ours(paths: list[str]) -> list[str]:
    return [path for path in dict.fromkeys(paths) if not path.startswith(f"{SHARED_FOLDER}/")]


def _walk(workspace: Workspace) -> list[str]:
    paths = []
    for folder, folders, names in os.walk(workspace.root):
        workspace.check_time("listing files")
        folders[:] = sorted(set(folders) - _TOOL_FOLDERS)
        prefix = os.path.relpath(folder, workspace.root).replace(os.sep, "/")
        paths += [f"{prefix}/{name}".removeprefix("./") for name in sorted(names)]
    return paths
