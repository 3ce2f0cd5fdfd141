"""Removing what no note and no worktree needs any more."""

import os

from cued.code.anchors import AnchorSource
from cued.code.judging.cache import VerdictCache, name_for
from cued.workspace.files import remove
from cued.workspace.paths import Workspace, common_dir

_SNAPSHOTS_PER_CALL = 500


def collect(workspace: Workspace, cache: VerdictCache, source: AnchorSource) -> None:
    if workspace.is_sandboxed:
        return
    folder, after = workspace.in_store("snapshots"), cache.marks("collected").get("", "")
    names = sorted(name for name in (os.listdir(folder) if os.path.isdir(folder) else ()) if name > after)
    batch = [name for name in names[:_SNAPSHOTS_PER_CALL] if name.isalnum()]
    for name in set(batch) - source.stamped_among(batch) if batch else ():
        remove(os.path.join(folder, name))
    if after or len(names) > _SNAPSHOTS_PER_CALL:
        cache.set_mark("collected", "", names[_SNAPSHOTS_PER_CALL - 1] if len(names) > _SNAPSHOTS_PER_CALL else "")
    per_worktree = [name for name in os.listdir(workspace.in_store("cache")) if name.startswith("verdicts-")]
    if others := [name for name in per_worktree if not name.startswith(name_for(workspace.root))]:
        in_use = tuple(map(name_for, _worktrees(workspace)))
        for path in (workspace.in_store("cache", name) for name in others if not name.startswith(in_use)):
            if os.path.isdir(path):
                import shutil

                shutil.rmtree(path, ignore_errors=True)
            else:
                remove(path)


def _worktrees(workspace: Workspace) -> list[str]:
    if not workspace.git_dir:
        return []
    common = common_dir(workspace.git_dir)
    roots, linked = [os.path.dirname(common)], os.path.join(common, "worktrees")
    for name in os.listdir(linked) if os.path.isdir(linked) else ():
        try:
            with open(os.path.join(linked, name, "gitdir"), "rb") as file:
                pointer = os.path.join(linked, name, os.fsdecode(file.read().strip()))
        except OSError:
            continue
        if os.path.exists(pointer):
            roots.append(os.path.realpath(os.path.dirname(pointer)))
    return roots
