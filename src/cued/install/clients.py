"""Installing cued in the clients in use, and uninstalling it."""

import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cued.clients import HARNESSES, Harness, load
from cued.install.editors import EDITORS
from cued.install.installer import FileChange, additions, carry_out, is_present, names_cued, removals
from cued.install.layouts import installation_of
from cued.install.plan import Edit, Target
from cued.workspace.errors import CuedError
from cued.workspace.paths import Workspace
from cued.workspace.worktrees import worktrees


@dataclass(frozen=True)
class Outcome:
    clients: list[Harness]
    changes: list[FileChange]
    remarks: list[str]


def install(target: Target, names: Sequence[str], editors: Sequence[str], *, mcp: bool) -> Outcome:
    """With no names, installs in each client that is in use."""
    _check(target, editors)
    if editors and target.user:
        raise CuedError("an editor's MCP server is registered per repository; leave out --user")
    clients = [load(name) for name in dict.fromkeys(names)] or [h for h in HARNESSES if is_in_use(h, target)]
    remarks = []
    if not clients and not editors:
        clients = [HARNESSES[0]]
        remarks.append(f"No client was found, so this is for {clients[0].title}. Name another with --harness.")
    edits = {target: [EDITORS[name].edit(target) for name in editors]}
    for harness in clients:
        for where in [target] if target.user else installed_at(harness, target.workspace) or [target]:
            installation = installation_of(harness, where)
            edits.setdefault(where, []).extend([*installation.hooks, *(installation.mcp if mcp else ())])
            remarks += installation.steps
    changes = [change for where, own in edits.items() for change in additions(where, own)]
    # With --user the current folder may well be the home folder, which is no project.
    if target.workspace.git_dir or not target.user:
        target.workspace.set_up()
    carry_out(changes)
    remarks += [
        f"{change.file.path} is tracked by git and now holds a path of this machine; do not commit that part."
        for change in changes
        if change.tracked
    ]
    if _runs_from_a_cache():
        remarks.append("This cued runs from a cache, and its hooks go with it. Install it, then run `cued init` again.")
    if target.user:
        remarks.append("The hooks act only in repositories where you have run `cued init` or saved a note.")
    return Outcome(clients, changes, [*dict.fromkeys(remarks), *(_offers(target) if mcp else ())])


def uninstall(target: Target, names: Sequence[str], editors: Sequence[str]) -> Outcome:
    """With no names, takes cued out of every client and editor, in every worktree."""
    _check(target, editors)
    everything = not names and not editors
    clients = list(HARNESSES) if everything else [load(name) for name in dict.fromkeys(names)]
    placed: list[tuple[Target, Edit]] = []
    for where in [target] if target.user else [Target(checkout) for checkout in worktrees(target.workspace)]:
        for installation in (installation_of(harness, where) for harness in clients):
            placed += [(where, edit) for edit in (*installation.hooks, *installation.mcp)]
        if not target.user:
            placed += [(where, EDITORS[name].edit(where)) for name in (EDITORS if everything else editors)]
    changes = removals(target, placed)
    carry_out(changes)
    remarks = [
        f"{harness.title} still has cued's hooks for all repositories; `cued uninstall --user` removes them."
        for harness in ([] if target.user else clients)
        if installed_at(harness, target.workspace)
    ]
    return Outcome(clients, changes, remarks)


def installed_at(harness: Harness, workspace: Workspace) -> list[Target]:
    """Which of this repository's and the user's settings have cued's hooks."""
    found = {}
    for target in (Target(workspace, user=True), Target(workspace)):
        if present := [edit.path for edit in installation_of(harness, target).hooks if is_present(edit)]:
            found[present[0]] = target  # for a client with user-level settings only, the two are one
    return list(found.values())


def is_in_use(harness: Harness, target: Target) -> bool:
    return bool(shutil.which(harness.program)) or any(map(os.path.exists, installation_of(harness, target).signs))


def _check(target: Target, editors: Sequence[str]) -> None:
    if unknown := [name for name in editors if name not in EDITORS]:
        raise CuedError(f"there is no editor named {unknown[0]!r}; choose from {', '.join(EDITORS)}")
    if target.workspace.is_sandboxed and not target.user:
        raise CuedError(f"{target.workspace.store} cannot be written from here; run this in your own terminal")


def _runs_from_a_cache() -> bool:
    """As under `uvx` or `pipx run`. Any environment made by uv has the tag itself, so only those above it count."""
    return any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).parents)


def _offers(target: Target) -> list[str]:
    return [
        f"{editor.title} can use cued's MCP tools: run `cued init --editor {name}`."
        for name, editor in EDITORS.items()
        if editor.is_in_use(target) and not names_cued(editor.edit(target).path)
    ]
