"""Where cued's hooks are installed, and whether they would run in this checkout."""

import os
from typing import NamedTuple

from cued.clients import HARNESSES, Harness
from cued.install.installer import is_present
from cued.install.layouts import installation_of
from cued.install.plan import Target
from cued.install.receipts import Receipts
from cued.install.settings_file import read_settings
from cued.install.shells import files_needed
from cued.workspace.errors import CuedError
from cued.workspace.opting import has_opted_out
from cued.workspace.paths import Workspace
from cued.workspace.worktrees import worktrees

_MISSING = "this checkout lacks its hooks; run `cued init`, or `cued init --user` for every checkout"


class ClientState(NamedTuple):
    harness: Harness
    problem: str = ""  # why its hooks are off here, with the remedy


def user_targets(workspace: Workspace) -> list[Target]:
    return [Target(workspace, user=True, plugin=True), Target(workspace, user=True)]


def installed_at(harness: Harness, workspace: Workspace) -> list[Target]:
    """Which of the user's plugins, the user's settings and this repository's have cued's hooks."""
    found: dict[str, Target] = {}
    for target in (*user_targets(workspace), Target(workspace)):
        present = [edit.path for edit in installation_of(harness, target).hooks if is_present(edit)]
        # For a client with one place for all, it belongs to whoever has the receipt.
        if present and (present[0] not in found or not (target.user or is_the_users(present[0], workspace))):
            found[present[0]] = target
    return list(found.values())


def is_the_users(path: str, workspace: Workspace) -> bool:
    return Receipts(Target(workspace, user=True)).get(path) is not None


def client_states(workspace: Workspace) -> list[ClientState]:
    """Each client that has, or once had, cued's hooks for this repository. Only `doctor` runs them."""
    states = []
    receipts, checkouts = Receipts(Target(workspace)), worktrees(workspace)
    for harness in HARNESSES:
        try:
            problems = [_problem(harness, target) for target in installed_at(harness, workspace)]
        except CuedError:
            problems = ["its settings cannot be read; run `cued doctor`"]
        if problems:
            states.append(ClientState(harness, min(problems)))
        elif any(receipts.get(installation_of(harness, Target(each)).hooks[0].path) for each in checkouts):
            states.append(ClientState(harness, _MISSING))
    return states


def _problem(harness: Harness, target: Target) -> str:
    if has_opted_out(target.workspace):
        return "this repository has opted out; `cued init` opts in again"
    edits = installation_of(harness, target).hooks
    if not all(map(is_present, edits)):
        return _MISSING
    commands = {command for edit in edits for command in edit.commands(read_settings(edit.path).text)}
    gone = next((path for command in commands for path in files_needed(command) if not os.path.exists(path)), "")
    return f"its hooks need {gone}, which is gone; run `cued init`" if gone else ""
