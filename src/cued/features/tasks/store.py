"""Where tasks are kept.

The private store has one file for a task, rewritten under a lock. The outbox and `.cued/tasks/` get a new file for each
write, so they need no lock and git merges them cleanly. Every file's name begins with its task's id and a dot.
"""

import os
from collections.abc import Sequence

from cued.features.tasks.file_format import MAX_FILE_BYTES, dump_changes, read_changes
from cued.features.tasks.task import FROM_REPOSITORY, Task, TaskChange, build_task
from cued.notes.store import Store
from cued.workspace.config import load_config
from cued.workspace.database import locked
from cued.workspace.errors import CuedError
from cued.workspace.files import write_atomic
from cued.workspace.paths import Workspace
from cued.workspace.privacy import refuse_when_off
from cued.workspace.records import TASKS, RecordFile
from cued.workspace.redaction import redact
from cued.workspace.tuples import NamedTuple

_EVIDENCE = {"outbox": "agent-claimed", "shared": FROM_REPOSITORY}  # whatever such a file says of itself
_LONGEST_ID = 32


class Tasks(NamedTuple):
    tasks: list[Task]  # the most recently changed comes first
    problems: list[str]  # a line for each file that was passed over


def load_tasks(workspace: Workspace) -> Tasks:
    return read_tasks(workspace, task_files(workspace))


def task_files(workspace: Workspace) -> dict[str, list[RecordFile]]:
    """Each task's files. The outbox's come first, so that a change which is being moved in is read there or here."""
    waiting = TASKS.files(workspace, "outbox")
    arriving = {RecordFile(_private_path(workspace, _task_id(file)), "private") for file in waiting}
    by_task: dict[str, list[RecordFile]] = {}
    for file in (*waiting, *arriving.union(TASKS.files(workspace, "private")), *TASKS.files(workspace, "shared")):
        by_task.setdefault(_task_id(file), []).append(file)
    return by_task


def read_tasks(workspace: Workspace, by_task: dict[str, list[RecordFile]]) -> Tasks:
    tasks, problems = [], []
    for task_id, files in by_task.items():
        changes: dict[str, TaskChange] = {}
        for file in files:
            workspace.check_time("reading tasks")
            try:
                for change in _changes_in(file):
                    changes.setdefault(change.id, change)
            except FileNotFoundError:
                continue
            except (CuedError, OSError) as error:
                problems.append(str(error))
        tasks.append(build_task(task_id, changes.values(), shared=files[-1].place == "shared"))
    return Tasks(sorted((task for task in tasks if task.goal), key=lambda task: -task.updated), problems)


def add_change(workspace: Workspace, task_id: str, change: TaskChange) -> None:
    refuse_when_off()
    workspace.set_up()
    if workspace.is_sandboxed:
        TASKS.write(workspace, _new_name(task_id), dump_changes([change]))
        return
    with locked(workspace, TASKS.name):
        _keep(workspace, task_id, [change])


def publish(workspace: Workspace, task_id: str) -> None:
    """Copy to `.cued/tasks/` the changes that are not there yet."""
    with locked(workspace, TASKS.name):
        _publish(workspace, task_id)


def adopt(store: Store, path: str) -> None:
    """Take in one file that a sandboxed shell wrote."""
    _adopt(store.workspace, path)


def collect_outbox(workspace: Workspace) -> None:
    TASKS.collect(workspace, lambda path: _adopt(workspace, path))


def _adopt(workspace: Workspace, path: str) -> None:
    file = RecordFile(path, "outbox")
    changes = _changes_in(file)
    _keep(workspace, _task_id(file), changes)
    if load_config(workspace).share_by_default and any(change.step == 1 for change in changes):
        _publish(workspace, _task_id(file))


def _keep(workspace: Workspace, task_id: str, added: Sequence[TaskChange]) -> None:
    changes = {change.id: change for change in (*added, *_own_changes(workspace, task_id))}
    text = dump_changes(sorted(changes.values(), key=lambda change: change.step))
    if len(text.encode("utf-8", "replace")) > MAX_FILE_BYTES:
        raise CuedError(f"task {task_id} has reached the limit of {MAX_FILE_BYTES:,} bytes; start a new task")
    write_atomic(_private_path(workspace, task_id), text)
    if any(_task_id(file) == task_id for file in TASKS.files(workspace, "shared")):
        _publish(workspace, task_id)


def _publish(workspace: Workspace, task_id: str) -> None:
    there = {c.id for file in TASKS.files(workspace, "shared") if _task_id(file) == task_id for c in _readable(file)}
    missing = [change._replace(session="") for change in _own_changes(workspace, task_id) if change.id not in there]
    if missing:
        folder = workspace.folder_to_share_in(TASKS.name)
        write_atomic(os.path.join(folder, _new_name(task_id)), dump_changes(missing), private=False)


def _own_changes(workspace: Workspace, task_id: str) -> list[TaskChange]:
    path = _private_path(workspace, task_id)
    return read_changes(path) if os.path.exists(path) else []


def _task_id(file: RecordFile) -> str:
    return os.path.basename(file.path).partition(".")[0].lower()


def _changes_in(file: RecordFile) -> list[TaskChange]:
    task_id = _task_id(file)
    if not (task_id.isascii() and task_id.isalnum() and len(task_id) <= _LONGEST_ID):
        raise CuedError(f"{file.path} is not named after a task; begin its name with the task's id and a dot")
    changes = read_changes(file.path)
    return changes if file.place == "private" else [_relabelled(change, _EVIDENCE[file.place]) for change in changes]


def _readable(file: RecordFile) -> list[TaskChange]:
    try:
        return _changes_in(file)
    except (CuedError, OSError):
        return []


def _relabelled(change: TaskChange, evidence: str) -> TaskChange:
    values = tuple((field, redact(text).text) for field, text in change.values)
    session = "" if evidence == FROM_REPOSITORY else change.session
    return change._replace(evidence=evidence, values=values, session=session)


def _private_path(workspace: Workspace, task_id: str) -> str:
    return workspace.in_store(TASKS.name, task_id + TASKS.suffix)


def _new_name(task_id: str) -> str:
    return f"{task_id}.{os.urandom(6).hex()}{TASKS.suffix}"
