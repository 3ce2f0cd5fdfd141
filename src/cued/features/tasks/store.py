"""Where tasks are kept.

The private store has one file for a task, rewritten under a lock. The outbox and `.cued/tasks/` get a new file for each
write, so they need no lock and git merges them cleanly. Every file's name begins with its task's id and a dot.
"""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cued.features.tasks.file_format import LONGEST_VALUE, MAX_FILE_BYTES, dump_changes, read_changes
from cued.features.tasks.task import FROM_REPOSITORY, Change, Task, build_task
from cued.workspace.config import load_config
from cued.workspace.database import locked
from cued.workspace.errors import CuedError
from cued.workspace.files import list_files, remove, write_atomic
from cued.workspace.outbox import pending
from cued.workspace.paths import Workspace
from cued.workspace.redaction import redact

_FOLDER = "tasks"
_SUFFIX = ".json"
_LONGEST_ID = 32


class Tasks(NamedTuple):
    tasks: list[Task]  # the most recently changed comes first
    problems: list[str]  # a line for each file that was passed over


class TaskFile(NamedTuple):
    path: str
    evidence: str  # the label for all that it holds; empty where the file's own labels can be believed

    @property
    def task_id(self) -> str:
        return os.path.basename(self.path).partition(".")[0].lower()

    def changes(self) -> list[Change]:
        if not (self.task_id.isascii() and self.task_id.isalnum() and len(self.task_id) <= _LONGEST_ID):
            raise CuedError(f"{self.path} is not named after a task; begin its name with the task's id and a dot")
        changes = read_changes(self.path)
        return [_relabelled(change, self.evidence) for change in changes] if self.evidence else changes


def load_tasks(workspace: Workspace) -> Tasks:
    return read_tasks(workspace, task_files(workspace))


def task_files(workspace: Workspace) -> dict[str, list[TaskFile]]:
    """Each task's files. The outbox's come first, so that a change which is being moved in is read there or here."""
    waiting = _outbox_files(workspace)
    arriving = {TaskFile(_private_path(workspace, file.task_id), "") for file in waiting}
    by_task: dict[str, list[TaskFile]] = {}
    for file in (*waiting, *arriving.union(_private_files(workspace)), *_shared_files(workspace)):
        by_task.setdefault(file.task_id, []).append(file)
    return by_task


def read_tasks(workspace: Workspace, by_task: dict[str, list[TaskFile]]) -> Tasks:
    tasks, problems = [], []
    for task_id, files in by_task.items():
        changes: dict[str, Change] = {}
        for file in files:
            workspace.check_time("reading tasks")
            try:
                for change in file.changes():
                    changes.setdefault(change.id, change)
            except FileNotFoundError:
                continue
            except (CuedError, OSError) as error:
                problems.append(str(error))
        tasks.append(build_task(task_id, changes.values(), shared=files[-1].evidence == FROM_REPOSITORY))
    return Tasks(sorted((task for task in tasks if task.goal), key=lambda task: -task.updated), problems)


def add_change(workspace: Workspace, task_id: str, change: Change) -> None:
    folder = os.path.join(workspace.set_up(), _FOLDER)
    if workspace.is_sandboxed:
        write_atomic(_new_path(folder, task_id), dump_changes([change]))
        return
    with locked(workspace, _FOLDER):
        _keep(workspace, task_id, [change])


def publish(workspace: Workspace, task_id: str) -> None:
    """Copy to `.cued/tasks/` the changes that are not there yet."""
    with locked(workspace, _FOLDER):
        _publish(workspace, task_id)


def collect_outbox(workspace: Workspace) -> None:
    """Move in what sandboxed shells wrote. A file that cannot be read stays where it is."""
    if workspace.is_sandboxed or not list_files(os.path.join(workspace.outbox, _FOLDER), _SUFFIX):
        return
    with locked(workspace, _FOLDER):
        by_task: dict[str, list[TaskFile]] = {}
        for file in _outbox_files(workspace):
            by_task.setdefault(file.task_id, []).append(file)
        for task_id, files in by_task.items():
            workspace.check_time("collecting tasks from the outbox")
            try:
                _collect(workspace, task_id, files)
            except CuedError:
                continue


def scrub_tasks(workspace: Workspace, text: str, replacement: str) -> list[str]:
    """Replace a text in every task file, and return the files that held it."""
    scrubbed = []
    with locked(workspace, _FOLDER):
        private = [] if workspace.is_sandboxed else _private_files(workspace)
        for file in (*private, *_outbox_files(workspace), *_shared_files(workspace)):
            changes = _readable(file._replace(evidence=""))
            cleaned = [
                c._replace(values=tuple(_without(pair, text, replacement) for pair in c.values)) for c in changes
            ]
            if cleaned != changes:
                write_atomic(file.path, dump_changes(cleaned), private=file.evidence != FROM_REPOSITORY)
                scrubbed.append(file.path)
    return scrubbed


def _without(pair: tuple[str, str], text: str, replacement: str) -> tuple[str, str]:
    field, value = pair
    is_words = field not in ("status", "commit", "base")
    return (field, value.replace(text, replacement)[:LONGEST_VALUE]) if is_words else pair


def _collect(workspace: Workspace, task_id: str, files: list[TaskFile]) -> None:
    readable = {file.path: changes for file in files if (changes := _readable(file))}
    changes = [change for found in readable.values() for change in found]
    if not changes:
        return
    _keep(workspace, task_id, changes)
    if load_config(workspace).share_by_default and any(change.step == 1 for change in changes):
        _publish(workspace, task_id)
    for path in readable:
        remove(path)


def _keep(workspace: Workspace, task_id: str, added: Sequence[Change]) -> None:
    changes = {change.id: change for change in (*added, *_own_changes(workspace, task_id))}
    text = dump_changes(sorted(changes.values(), key=lambda change: change.step))
    if len(text.encode("utf-8", "replace")) > MAX_FILE_BYTES:
        raise CuedError(f"task {task_id} has reached the limit of {MAX_FILE_BYTES:,} bytes; start a new task")
    write_atomic(_private_path(workspace, task_id), text)
    if any(file.task_id == task_id for file in _shared_files(workspace)):
        _publish(workspace, task_id)


def _publish(workspace: Workspace, task_id: str) -> None:
    there = {c.id for file in _shared_files(workspace) if file.task_id == task_id for c in _readable(file)}
    missing = [change._replace(session="") for change in _own_changes(workspace, task_id) if change.id not in there]
    if missing:
        folder = workspace.folder_to_share_in(_FOLDER)
        write_atomic(_new_path(folder, task_id), dump_changes(missing), private=False)


def _own_changes(workspace: Workspace, task_id: str) -> list[Change]:
    path = _private_path(workspace, task_id)
    return read_changes(path) if os.path.exists(path) else []


def _readable(file: TaskFile) -> list[Change]:
    try:
        return file.changes()
    except (CuedError, OSError):
        return []


def _relabelled(change: Change, evidence: str) -> Change:
    values = tuple((field, redact(text).text) for field, text in change.values)
    session = "" if evidence == FROM_REPOSITORY else change.session
    return change._replace(evidence=evidence, values=values, session=session)


def _private_path(workspace: Workspace, task_id: str) -> str:
    return workspace.in_store(_FOLDER, task_id + _SUFFIX)


def _new_path(folder: str, task_id: str) -> str:
    return os.path.join(folder, f"{task_id}.{os.urandom(6).hex()}{_SUFFIX}")


def _private_files(workspace: Workspace) -> list[TaskFile]:
    return _files(list_files(workspace.in_store(_FOLDER), _SUFFIX), "")


def _outbox_files(workspace: Workspace) -> list[TaskFile]:
    return _files(pending(workspace, _FOLDER, _SUFFIX), "agent-claimed")


def _shared_files(workspace: Workspace) -> list[TaskFile]:
    folder = workspace.shared_folder(_FOLDER)
    return _files(list_files(folder, _SUFFIX), FROM_REPOSITORY) if folder else []


def _files(entries: Iterable[os.DirEntry[str]], evidence: str) -> list[TaskFile]:
    return sorted(TaskFile(entry.path, evidence) for entry in entries)
