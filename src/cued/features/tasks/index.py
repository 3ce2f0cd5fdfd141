"""Which tasks are on which branch, so that a hook reads a few of them however many there are."""

import os
from contextlib import closing

from cued.features.tasks.task import Task
from cued.workspace.database import open_cache, transaction
from cued.workspace.files import signature
from cued.workspace.lean import sqlite3
from cued.workspace.paths import Workspace
from cued.workspace.records import TASKS, RecordFile
from cued.workspace.tuples import NamedTuple

_SCHEMA = """
CREATE TABLE tasks(root, id, mark, branch, is_open, is_active, updated, PRIMARY KEY(root, id)) WITHOUT ROWID;
CREATE INDEX tasks_by_branch ON tasks(root, branch, is_open, is_active, updated);
CREATE TABLE files(root, id, position, path, place, PRIMARY KEY(root, id, position)) WITHOUT ROWID;
CREATE TABLE folders(root PRIMARY KEY, mark) WITHOUT ROWID;
"""
_LATEST_OPEN = 12
_LATEST_ENDED = 5
_AT_ONCE = 100  # tasks indexed in one transaction, so that a deadline loses little


class BranchTasks(NamedTuple):
    latest: list[Task]  # the last few that are open and the last few that ended; the most recently changed first
    open_count: int


def tasks_on(workspace: Workspace, branch: str) -> BranchTasks:
    """Git and cued replace a task's file whole, which its folder shows. An edit in place shows with the next change."""
    marks = [signature(os.path.join(at, TASKS.name)) for at in (workspace.store, workspace.shared, workspace.outbox)]
    if set(marks) == {"absent"}:
        return BranchTasks([], 0)
    from cued.features.tasks.store import read_tasks

    root, mark = workspace.root, " ".join(marks)
    with closing(open_cache(workspace, "tasks", _SCHEMA)) as database:
        if database.execute("SELECT mark FROM folders WHERE root = ?", (root,)).fetchone() != (mark,):
            _refresh(workspace, database)
            database.execute("REPLACE INTO folders VALUES (?, ?)", (root, mark))
        where = "FROM tasks WHERE root = ? AND branch = ? AND is_open = ?"
        latest = f"SELECT id {where} ORDER BY is_active DESC, updated DESC LIMIT ?"
        limits = ((True, _LATEST_OPEN), (False, _LATEST_ENDED))
        ids = [task_id for limit in limits for (task_id,) in database.execute(latest, (root, branch, *limit))]
        query = "SELECT path, place FROM files WHERE root = ? AND id = ? ORDER BY position"
        files = {task_id: [RecordFile(*row) for row in database.execute(query, (root, task_id))] for task_id in ids}
        (count,) = database.execute(f"SELECT count(*) {where}", (root, branch, True)).fetchone()
    return BranchTasks([task for task in read_tasks(workspace, files).tasks if task.branch == branch], count)


def _refresh(workspace: Workspace, database: sqlite3.Connection) -> None:
    from cued.features.tasks.store import read_tasks, task_files

    root, by_task = workspace.root, task_files(workspace)
    marks = {
        task_id: " ".join(file.path + signature(file.path) for file in files) for task_id, files in by_task.items()
    }
    known = dict(database.execute("SELECT id, mark FROM tasks WHERE root = ?", (root,)))
    due = [task_id for task_id in {**known, **marks} if known.get(task_id) != marks.get(task_id)]
    for start in range(0, len(due), _AT_ONCE):
        batch = due[start : start + _AT_ONCE]
        tasks = read_tasks(workspace, {task_id: by_task[task_id] for task_id in batch if task_id in by_task}).tasks
        rows = [(root, t.id, marks[t.id], t.branch, t.is_open, t.status == "active", t.updated) for t in tasks]
        files = [(root, task.id, at, *file) for task in tasks for at, file in enumerate(by_task[task.id])]
        with transaction(database):
            for table in ("tasks", "files"):
                database.executemany(f"DELETE FROM {table} WHERE root = ? AND id = ?", [(root, each) for each in batch])
            database.executemany("INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
            database.executemany("INSERT INTO files VALUES (?, ?, ?, ?, ?)", files)
