"""Which tasks have ended, so that a hook does not read a project's whole history of them."""

from contextlib import closing

from cued.features.tasks.store import read_tasks, task_files
from cued.features.tasks.task import Task
from cued.workspace.database import open_cache, transaction
from cued.workspace.files import signature
from cued.workspace.paths import Workspace

_SCHEMA = "CREATE TABLE ended(root, id, mark, branch, updated, PRIMARY KEY(root, id)) WITHOUT ROWID;\n"
_LATEST_ENDED = 5


def current_tasks(workspace: Workspace, branch: str) -> list[Task]:
    """The open tasks, and at least the last few that ended on this branch. The most recently changed comes first."""
    by_task = task_files(workspace)
    if len(by_task) <= _LATEST_ENDED:
        return read_tasks(workspace, by_task).tasks
    marks = {task_id: " ".join(signature(file.path) for file in files) for task_id, files in by_task.items()}
    with closing(open_cache(workspace, "tasks", _SCHEMA)) as database:
        query = "SELECT id, mark, branch FROM ended WHERE root = ? ORDER BY updated DESC"
        rows = database.execute(query, (workspace.root,))
        ended = {task_id: where for task_id, mark, where in rows if marks.get(task_id) == mark}
        latest = [task_id for task_id, where in ended.items() if where == branch][:_LATEST_ENDED]
        wanted = {task_id: files for task_id, files in by_task.items() if task_id not in ended or task_id in latest}
        tasks = read_tasks(workspace, wanted).tasks
        if news := [task for task in tasks if not task.is_open and task.id not in ended]:
            with transaction(database):
                records = [(workspace.root, t.id, marks[t.id], t.branch, t.updated) for t in news]
                database.executemany("REPLACE INTO ended VALUES (?, ?, ?, ?, ?)", records)
    return tasks
