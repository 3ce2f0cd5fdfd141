"""A short log of edits and installs, from which a fix is read when a failed command passes."""

import json
import os
from typing import NamedTuple

from cued.features.failures.names import FOLDER
from cued.workspace.activity import Activity
from cued.workspace.files import append_line, write_atomic
from cued.workspace.paths import Workspace

_LARGEST_LOG = 200_000  # bytes; the older half then goes
_MOST_AT_ONCE = 20
_LONGEST_ITEM = 200
# A program with one of these among its first arguments changes what later commands run on.
_CHANGING = (
    "install", "uninstall", "i", "ci", "add", "remove", "sync", "update", "upgrade", "get", "tidy", "clean", "generate",
    "migrate", "up", "start", "restart", "venv", "rebuild", "build", "lock",
)  # fmt: skip
_REWRITING_GIT = ("stash", "checkout", "switch", "pull", "merge", "rebase", "reset", "revert", "cherry-pick", "apply")
_SCRATCH = (".log", ".out", ".tmp")


class Change(NamedTuple):
    time: float
    worktree: str
    edits: list[str]
    commands: list[str]


def worktree_of(workspace: Workspace) -> str:
    """A name that survives a renamed folder."""
    return os.path.basename(workspace.git_dir)


def note_changes(workspace: Workspace, activity: Activity, time: float) -> None:
    edits = [path for path in activity.edits if not os.path.isabs(path) and not path.endswith(_SCRATCH)]
    commands = _changing_commands(activity) if activity.invocations else []
    if not edits and not commands:
        return
    from cued.workspace.redaction import excerpt

    texts = ([excerpt(text, _LONGEST_ITEM) for text in items[:_MOST_AT_ONCE]] for items in (edits, commands))
    path = log_path(workspace)
    append_line(path, json.dumps([time, worktree_of(workspace), *texts], ensure_ascii=False))
    if os.path.getsize(path) > _LARGEST_LOG:
        changes = read_changes(workspace)
        write_changes(workspace, changes[len(changes) // 2 :])


def changes_between(workspace: Workspace, start: float, end: float) -> tuple[list[str], list[str]]:
    """The files edited and the commands run in this worktree, latest last."""
    here = worktree_of(workspace)
    changes = sorted(c for c in read_changes(workspace) if start <= c.time <= end and c.worktree == here)
    edits = [path for change in changes for path in change.edits]
    commands = [command for change in changes for command in change.commands]
    return list(dict.fromkeys(edits[::-1]))[::-1], list(dict.fromkeys(commands[::-1]))[::-1]


def log_path(workspace: Workspace) -> str:
    return workspace.in_store(FOLDER, "changes.jsonl")


def read_changes(workspace: Workspace) -> list[Change]:
    if not os.path.exists(log_path(workspace)):
        return []
    changes = []
    with open(log_path(workspace), "rb") as lines:
        for line in lines:
            try:
                time, worktree, edits, commands = json.loads(line)
                changes.append(Change(float(time), str(worktree), list(map(str, edits)), list(map(str, commands))))
            except (ValueError, TypeError):
                continue  # torn by a killed process
    return changes


def write_changes(workspace: Workspace, changes: list[Change]) -> None:
    lines = (json.dumps(change, ensure_ascii=False) + "\n" for change in changes)
    write_atomic(log_path(workspace), "".join(lines), durable=False)


def _changing_commands(activity: Activity) -> list[str]:
    from cued.features.failures.runs import quoted, runs_in

    programs = {run.words[0] for run in runs_in(activity)}
    found = []
    for invocation in activity.invocations:
        program, verbs = invocation.words[0], set(invocation.words[1:3])
        if program == "git":
            changing = not verbs.isdisjoint(_REWRITING_GIT) and verbs.isdisjoint(("list", "show", "-b", "-c"))
        else:
            unnamed_edit = activity.edits_unknown_files and not invocation.purpose
            changing = program == "chmod" or (program in programs and (unnamed_edit or not verbs.isdisjoint(_CHANGING)))
        if changing and invocation.outcome != "failed":
            found.append(quoted(invocation.written))
    return found
