"""Installing cued in the clients in use, and uninstalling it."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cued.clients import HARNESSES, Harness, load
from cued.clients.programs import on_path
from cued.install.editors import EDITORS
from cued.install.exclusion import shown_by_git
from cued.install.installer import FileChange, additions, carry_out, is_present, names_cued, removals
from cued.install.layouts import installation_of
from cued.install.plan import Edit, Target, whole_file
from cued.install.presence import installed_at, is_the_users, user_targets
from cued.workspace.errors import CuedError
from cued.workspace.files import remove, write_atomic
from cued.workspace.opting import EVERYWHERE, OPTED_OUT
from cued.workspace.paths import user_folder
from cued.workspace.worktrees import worktrees

__all__ = ["Outcome", "install", "installed_at", "is_in_use", "uninstall"]

_IN_ALL = "cued now starts in every git repository at its first session. `cued uninstall` in one opts it out."
_IN_SOME = (
    "The hooks act only in repositories where you have run `cued init` or saved a note. "
    "`cued init --everywhere` makes that all of them."
)


@dataclass(frozen=True)
class Outcome:
    clients: list[Harness]
    changes: list[FileChange]
    remarks: list[str]


def install(
    target: Target, names: Sequence[str], editors: Sequence[str], *, mcp: bool, everywhere: bool = False
) -> Outcome:
    """With no names, installs in each client that is in use. With `everywhere`, no repository has to opt in."""
    _check(target, editors)
    if editors and target.user:
        raise CuedError("an editor's MCP server is registered per repository; leave out --user")
    clients = [load(name) for name in dict.fromkeys(names)] or [h for h in HARNESSES if is_in_use(h, target)]
    remarks = []
    if not clients and not editors:
        clients = [HARNESSES[0]]
        remarks.append(f"No client was found, so this is for {clients[0].title}. Name another with --harness.")
    homes = {h: target if target.user else next(iter(installed_at(h, target.workspace)), target) for h in clients}
    edits = {target: [*(EDITORS[name].edit(target) for name in editors), *[_everywhere()] * everywhere]}
    for harness, where in homes.items():
        installation = installation_of(harness, where)
        edits.setdefault(where, []).extend(installation.edits(mcp))
        remarks += installation.steps
    changes = _additions(edits)  # which refuses a file that cannot be parsed, before any is written
    replaced = [change for h, where in homes.items() if where.user for change in _take_out_others(h, where, mcp)]
    changes = _additions(edits) if replaced else changes
    # With --user the current folder may well be the home folder, which is no project.
    if target.workspace.git_dir or not target.user:
        target.workspace.set_up()
    if not target.user:
        remove(target.workspace.in_store(OPTED_OUT))
    carry_out(changes)
    remarks += [
        f"{change.file.path} is tracked by git and now holds a path of this machine; do not commit that part."
        for change in changes
        if change.tracked and change.what != ("/cued:remember",)
    ]
    if shown := shown_by_git(target, [change.file.path for change in changes]):
        remarks.append(
            f"The repository's .gitignore makes git list {', '.join(shown)}. Do not commit what `init` wrote, "
            "or run `cued init --user`, which writes nothing in a checkout."
        )
    if _runs_from_a_cache():
        remarks.append("This cued runs from a cache, and its hooks go with it. Install it, then run `cued init` again.")
    if target.user:
        remarks.append(_IN_ALL if is_present(_everywhere()) else _IN_SOME)
    return Outcome(clients, replaced + changes, [*dict.fromkeys(remarks), *(_offers(target) if mcp else ())])


def uninstall(target: Target, names: Sequence[str], editors: Sequence[str]) -> Outcome:
    """With no names, takes cued out of every client and editor, in every worktree, and opts the repository out."""
    _check(target, editors)
    workspace, everything = target.workspace, not names and not editors
    clients = list(HARNESSES) if everything else [load(name) for name in dict.fromkeys(names)]
    places = user_targets(workspace) if target.user else [Target(checkout) for checkout in worktrees(workspace)]
    placed = _placed(clients, places)
    if target.user:
        placed += [(target, _everywhere())] * everything
    else:
        placed = [(where, edit) for where, edit in placed if not is_the_users(edit.path, workspace)]
        placed += [
            (where, EDITORS[name].edit(where)) for where in places for name in (EDITORS if everything else editors)
        ]
    changes = removals(target, placed)
    carry_out(changes)
    remaining = ", ".join(harness.title for harness in clients if not target.user and installed_at(harness, workspace))
    if not remaining:
        return Outcome(clients, changes, [])
    remarks = [f"The hooks for all repositories stay in {remaining}; `cued uninstall --user` removes them."]
    if everything and (workspace.git_dir or workspace.is_set_up):
        write_atomic(os.path.join(workspace.set_up(), OPTED_OUT), "")
        remarks.append("This repository has opted out, so they do nothing here. `cued init` opts in again.")
    return Outcome(clients, changes, remarks)


def _additions(edits: dict[Target, list[Edit]]) -> list[FileChange]:
    return [change for where, own in edits.items() for change in additions(where, own)]


def _take_out_others(harness: Harness, target: Target, mcp: bool) -> list[FileChange]:
    """Hooks for all repositories replace this repository's own, and those that the user had in another form."""
    workspace, changes = target.workspace, []
    new = {(edit.path, edit.what) for edit in installation_of(harness, target).edits()}
    own = [Target(checkout) for checkout in worktrees(workspace) if workspace.is_set_up and not workspace.is_sandboxed]
    for holder, places in ((Target(workspace), own), (target, user_targets(workspace))):
        old = [(where, edit) for where, edit in _placed([harness], places, mcp) if (edit.path, edit.what) not in new]
        carry_out(removed := removals(holder, old))
        changes += removed
    return changes


def _placed(clients: list[Harness], places: list[Target], mcp: bool = True) -> list[tuple[Target, Edit]]:
    return [(where, edit) for where in places for h in clients for edit in installation_of(h, where).edits(mcp)]


def _everywhere() -> Edit:
    text = "While this file exists, cued sets itself up in each git repository at the first session there.\n"
    return whole_file(os.path.join(user_folder("config"), EVERYWHERE), "all repositories", text)


def is_in_use(harness: Harness, target: Target) -> bool:
    """By this user. A repository's own files for a client may be a teammate's."""
    has_run = os.path.isdir(installation_of(harness, target).user_folder)
    return bool(has_run or on_path(harness.program) or installed_at(harness, target.workspace))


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
