"""Writes from a sandboxed shell, which wait in the work tree until a hook can move them in."""

import os

from cued.workspace.files import is_made_here, list_files
from cued.workspace.paths import Workspace


def pending(workspace: Workspace, folder: str, suffix: str) -> list[os.DirEntry[str]]:
    """The files in one folder of the outbox. What git tracks there came with a clone, and is ignored."""
    path = os.path.join(workspace.outbox, folder)
    entries = list_files(path, suffix)
    if not entries or os.path.islink(path) or not is_made_here(workspace.outbox):
        return []
    if not workspace.git_dir:
        return entries
    from cued.workspace.git import git

    tracked = git(workspace, "ls-files", "-z", "--stage", "--", workspace.shared)
    # A submodule in the way would hide its tracked files from this listing.
    if tracked is None or any(line.startswith("160000") for line in tracked.split("\0")):
        return []
    names = {line.partition("\t")[2].lower() for line in tracked.split("\0")}
    return [entry for entry in entries if f".cued/outbox/{folder}/{entry.name}".lower() not in names]
