"""The most referenced symbols, kept in a small file so that `resume` can name them without the index."""

import binascii
import json
import os
from collections.abc import Sequence

from cued.code.anchors import Ref, parse_ref
from cued.code.judging.listing import mark
from cued.workspace.files import list_files, remove, write_atomic
from cued.workspace.paths import Workspace, common_dir

MOST_ENTRY_POINTS = 8
_PREFIX = "search@"


def entry_points(workspace: Workspace) -> list[str]:
    """Refs, the most referenced first, as of the last map. One whose file has lost it since is left out."""
    try:
        with open(_file(workspace), "rb") as file:
            marks = dict(json.load(file))
    except (OSError, ValueError, TypeError):
        return []
    return [ref for ref, was in marks.items() if _is_there(workspace, parse_ref(ref), was)]


def keep_entry_points(workspace: Workspace, refs: Sequence[Ref]) -> None:
    if workspace.is_set_up and not workspace.is_sandboxed:
        marks = {str(ref): mark(workspace, ref.path) for ref in refs[:MOST_ENTRY_POINTS]}
        write_atomic(_file(workspace), json.dumps(marks), durable=False)


def cache_name(workspace: Workspace) -> str:
    """Each worktree has its own files, and so its own index."""
    return _name(os.path.basename(workspace.git_dir))


def drop_other_indexes(workspace: Workspace, current: str) -> None:
    """This worktree's earlier ones, and those of worktrees that are gone."""
    if workspace.is_sandboxed:
        return
    kept = (current, *(set(map(_name, _git_folders(workspace))) - {cache_name(workspace)}))
    for entry in list_files(workspace.in_store("cache"), ""):
        if entry.name.startswith(_PREFIX) and not entry.name.startswith(kept):
            remove(entry.path)


def _git_folders(workspace: Workspace) -> list[str]:
    if not workspace.git_dir:
        return []
    common = common_dir(workspace.git_dir)
    linked = os.path.join(common, "worktrees")
    return [os.path.basename(common), *(os.listdir(linked) if os.path.isdir(linked) else ())]


def _name(git_folder: str) -> str:
    return f"{_PREFIX}{binascii.crc32(os.fsencode(git_folder)):08x}"


def _file(workspace: Workspace) -> str:
    return workspace.in_store("cache", f"{cache_name(workspace)}.json")


def _is_there(workspace: Workspace, ref: Ref, old_mark: str) -> bool:
    if mark(workspace, ref.path) == old_mark:
        return True
    from cued.code.syntax import parse
    from cued.features.search.files import read_source

    parsed = parse(ref.path, read_source(workspace.root, ref.path))
    return bool(parsed and parsed.symbol(ref.symbol))
