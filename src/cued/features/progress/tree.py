"""What the files of a checkout hold at one moment, and how two such moments differ. No clock is involved."""

import binascii
import os
import stat
from collections.abc import Iterator
from itertools import islice

from cued.session.work import is_project_file
from cued.workspace.errors import OutOfTimeError
from cued.workspace.files import signature
from cued.workspace.git import git, head
from cued.workspace.paths import Workspace
from cued.workspace.tuples import NamedTuple

_LONGEST_SCAN = 0.8  # seconds, in a hook
_MOST_FILES = 2000
_LARGEST_READ = 1_000_000  # bytes; a larger file is known by its size and dates
# Tools leave these behind, and not every project ignores them.
_BY_PRODUCTS = frozenset({
    "__pycache__", "node_modules", ".venv", ".tox", ".nox", ".gradle", ".next", ".idea", ".vscode", ".hypothesis",
    ".claude", ".codex", ".gemini", ".opencode", ".git", ".cued",
})  # fmt: skip


class Tree(NamedTuple):
    commit: str
    files: dict[str, str]  # a digest of each that differs from the commit; without git, of every file


def tree_now(workspace: Workspace) -> Tree | None:
    """None if the checkout could not be looked over: git failed, time ran out, or too many files differ."""
    try:
        workspace = _hurried(workspace)
        paths = _uncommitted(workspace) if workspace.git_dir else list(islice(_walk(workspace), _MOST_FILES + 1))
        if paths is None or len(paths) > _MOST_FILES:
            return None
        return Tree(head(workspace).commit, {path: _digest(workspace, path) for path in paths})
    except (OutOfTimeError, OSError):
        return None


def changed_since(workspace: Workspace, then: Tree | None, now: Tree | None) -> list[str] | None:
    """The files whose content is not what it was. None if that is not known."""
    if then is None or now is None or (committed := committed_between(workspace, then.commit, now.commit)) is None:
        return None
    try:
        same = {path for path, was in then.files.items() if was == (now.files.get(path) or _digest(workspace, path))}
    except (OutOfTimeError, OSError):
        return None
    return sorted({*then.files, *now.files, *committed} - same)


def committed_between(workspace: Workspace, earlier: str, later: str) -> list[str] | None:
    if earlier == later:
        return []
    options = ("diff-tree", "--no-renames") if earlier else ("ls-tree",)  # there was no commit yet
    try:
        commits = filter(None, (earlier, later))
        names = git(_hurried(workspace), *options, "-z", "-r", "--name-only", "--end-of-options", *commits)
    except OutOfTimeError:
        return None
    return (
        None if names is None or not later else [path for path in names.split("\0") if path and is_project_file(path)]
    )


def changed_at(workspace: Workspace, path: str) -> float:
    """When a file was last written. 0 for one that is not there."""
    try:
        return os.lstat(os.path.join(workspace.root, path)).st_mtime
    except (OSError, ValueError):
        return 0.0


def _hurried(workspace: Workspace) -> Workspace:
    is_hook = workspace.deadline != float("inf")
    return workspace.with_time_limit(min(_LONGEST_SCAN, workspace.time_left() / 2)) if is_hook else workspace


def _uncommitted(workspace: Workspace) -> list[str] | None:
    status = git(workspace, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    if status is None:
        return None
    lines = [line for line in status.split("\0") if line and is_project_file(line[3:])]
    return [line[3:] for line in lines if line[0] != "?" or not any(map(_is_by_product, line[3:].split("/")[:-1]))]


def _digest(workspace: Workspace, path: str) -> str:
    workspace.check_time("looking for changed files")
    place = os.path.join(workspace.root, path)
    if not os.path.lexists(place):
        return "absent" if "\ufffd" not in path else os.urandom(4).hex()  # a name that is not UTF-8 cannot be followed
    status = os.lstat(place)
    if stat.S_ISDIR(status.st_mode):  # a submodule with changes of its own, which are not looked into
        return os.urandom(4).hex()
    if not stat.S_ISREG(status.st_mode) or status.st_size > _LARGEST_READ:
        return signature(place)
    with open(place, "rb") as file:
        return f"{status.st_size}:{binascii.crc32(file.read()):x}"


def _walk(workspace: Workspace) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise error

    for folder, subfolders, names in os.walk(workspace.root, onerror=refuse):
        workspace.check_time("looking for changed files")
        subfolders[:] = [name for name in subfolders if not _is_by_product(name)]
        prefix = os.path.join(folder, "")[len(workspace.root) + 1 :].replace(os.sep, "/")
        yield from (prefix + name for name in names)


def _is_by_product(folder: str) -> bool:
    return folder in _BY_PRODUCTS or (folder.startswith(".") and folder.endswith("cache"))
