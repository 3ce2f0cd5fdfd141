"""Which files of the checkout were written or removed after a given moment, by anyone."""

import os
import time
from collections.abc import Iterable, Iterator

from cued.session.work import is_project_file
from cued.workspace.errors import OutOfTimeError
from cued.workspace.git import git_paths
from cued.workspace.paths import Workspace

_LONGEST_SCAN = 0.8  # seconds, in a hook
# Running code leaves these behind, and not every project ignores them.
_BY_PRODUCTS = frozenset({"__pycache__", "node_modules"})


def changes_since(workspace: Workspace, moment: float, commit: str, known: Iterable[str]) -> dict[str, float] | None:
    """Each changed file and when it changed, or None if the checkout is too large to look over in the time left.

    `commit` is where HEAD was then, and `known` names files that existed. Both serve to find removed files.
    """
    if workspace.deadline != float("inf"):
        workspace = workspace.with_time_limit(min(_LONGEST_SCAN, workspace.time_left() / 2))
    changes = {}
    try:
        for count, path in enumerate({*_project_files(workspace, commit), *known}):
            if count % 1000 == 0:
                workspace.check_time("looking for changed files")
            if (changed := changed_at(workspace, path)) > moment and is_project_file(path):
                changes[path] = changed
    except OutOfTimeError:
        return None
    return changes


def changed_at(workspace: Workspace, path: str) -> float:
    """When a file was last written. For one that is gone, the latest that it can have gone."""
    while True:
        try:
            status = os.lstat(f"{workspace.root}/{path}")
        except (OSError, ValueError):
            if not path:
                return 0.0
            path = path.rpartition("/")[0]
        else:
            # Tools that restore a file's date cannot restore ctime, but on Windows that is the time of creation.
            modified, changed = status.st_mtime, status.st_ctime
            return modified if changed < modified <= time.time() else changed


def _project_files(workspace: Workspace, commit: str) -> Iterator[str]:
    if not workspace.git_dir:
        yield from _walk(workspace)
        return
    options = ("-t", "--cached", "--others", "--exclude-standard")
    listed = git_paths(workspace, "ls-files", *options, f"--with-tree={commit}") if commit else []
    for line in listed or git_paths(workspace, "ls-files", *options):
        tag, path = line[0], line[2:]
        is_by_product = tag == "?" and any(map(_is_by_product, path.split("/")[:-1]))
        if tag != "S" and not is_by_product:  # S: outside a sparse checkout
            yield path


def _walk(workspace: Workspace) -> Iterator[str]:
    for folder, subfolders, names in os.walk(workspace.root):
        workspace.check_time("looking for changed files")
        subfolders[:] = [name for name in subfolders if not _is_by_product(name)]
        prefix = os.path.join(folder, "")[len(workspace.root) + 1 :].replace(os.sep, "/")
        yield from (prefix + name for name in names)


def _is_by_product(folder: str) -> bool:
    return folder.startswith(".") or folder in _BY_PRODUCTS
