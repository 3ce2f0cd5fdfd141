"""Shared notes that this user wrote or approved, on a branch that does not have their files yet."""

import os
from contextlib import suppress

from cued.code.judging.cache import name_for
from cued.workspace.errors import CuedError
from cued.workspace.files import list_files, read_text, remove, signature, write_atomic
from cued.workspace.git import git, head
from cued.workspace.paths import SHARED_FOLDER, Workspace

_NOTES = f"{SHARED_FOLDER}/notes"
_MOST_LENT = 200


def lent_folder(workspace: Workspace) -> str:
    """Copies from other local branches. It belongs to one worktree, and goes when that worktree's verdicts do."""
    return workspace.in_store("cache", f"{name_for(workspace.root)}-notes")


def lend_notes(workspace: Workspace) -> None:
    """Bring the copies up to date. Unless HEAD or the approvals have changed, that costs a few small reads."""
    approvals, folder = workspace.in_store("approvals"), lent_folder(workspace)
    if not workspace.git_dir or not os.path.isdir(approvals) or workspace.is_sandboxed:
        return
    state, marker = f"{head(workspace).commit} {signature(approvals)}", f"{folder}.state"
    with suppress(FileNotFoundError, CuedError):  # a damaged marker is written again
        if read_text(marker) == state:
            return
    absent = {f"{name}.md" for name in os.listdir(approvals)}
    absent -= {entry.name for entry in list_files(os.path.join(workspace.shared, "notes"), ".md")}
    wanted = _on_other_branches(workspace, absent) if absent else {}
    for entry in list_files(folder, ".md"):
        if entry.name not in wanted:
            remove(entry.path)
    for name, commit in wanted.items():
        # A copy that is there already may have been confirmed or revoked since.
        copy = os.path.join(folder, name)
        if not os.path.exists(copy) and (text := git(workspace, "cat-file", "blob", f"{commit}:{_NOTES}/{name}")):
            write_atomic(copy, text, durable=False)
    write_atomic(marker, state, durable=False)


def _on_other_branches(workspace: Workspace, names: set[str]) -> dict[str, str]:
    """The latest commit of each file that has yet to arrive here. One that anyone deleted is gone on purpose."""
    latest: dict[str, tuple[str, str]] = {}
    commit = ""
    options = ("--no-show-signature", "--no-renames", "--name-status", "--format=%H")
    for line in (git(workspace, "log", *options, "--branches", "--not", "HEAD", "--", _NOTES) or "").splitlines():
        status, _, path = line.partition("\t")
        if not path:
            commit = status or commit
        elif (name := path.removeprefix(f"{_NOTES}/")) in names:
            latest.setdefault(name, (status, commit))
    found = dict([(name, commit) for name, (status, commit) in latest.items() if status != "D"][:_MOST_LENT])
    paths = [f"{_NOTES}/{name}" for name in found]
    had_here = git(workspace, "log", *options[:2], "--name-only", "--format=", "HEAD", "--", *paths) if paths else ""
    return {name: commit for name, commit in found.items() if f"{_NOTES}/{name}" not in (had_here or "").split("\n")}
