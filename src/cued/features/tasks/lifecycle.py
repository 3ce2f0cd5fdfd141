"""Starting, updating, pausing, closing, sharing and finding tasks."""

import os
import time

from cued.features.tasks.branches import TRUNKS, trunk_containing_head
from cued.features.tasks.file_format import LONGEST_VALUE
from cued.features.tasks.index import tasks_on
from cued.features.tasks.store import add_change, load_tasks, publish
from cued.features.tasks.task import NOTED, SINGLE_FIELDS, Task, TaskChange, Update, build_task, tasks_in_hand
from cued.notes.note import DEFAULT_EVIDENCE, Author
from cued.session.hushing import hushed_text
from cued.workspace.config import load_config
from cued.workspace.errors import CuedError
from cued.workspace.git import head
from cued.workspace.lean.typing import Any
from cued.workspace.paths import Workspace
from cued.workspace.redaction import redact

_ID_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
_MOST_VALUES = 500


def start_task(workspace: Workspace, author: Author, update: Update, *, share: bool = False) -> Task:
    """Start a task on the current branch. If that branch has an open task with the same goal, update that instead."""
    goal = redact(update.goal or "").text.strip()
    if not goal:
        raise CuedError("a task needs a goal; say in a sentence what it is to achieve")
    if share:
        _check_may_share(workspace, author)
    branch = head(workspace).branch
    same = (task for task in list_tasks(workspace) if (task.goal.casefold(), task.branch) == (goal.casefold(), branch))
    task = _change(workspace, author, next(same, None) or _new_task(), update, "active")
    if (share or load_config(workspace).share_by_default) and not workspace.is_sandboxed:
        return share_task(workspace, author, task.id)
    return task


def record_claims(workspace: Workspace, author: Author, update: Update, *, closed: bool) -> Task:
    """Keep claims that belong to no open task, and open none."""
    return _change(workspace, author, _new_task(), update, "closed" if closed else NOTED)


def update_task(workspace: Workspace, author: Author, update: Update, task_id: str = "", *, status: str = "") -> Task:
    """Change a task: by default, the one in hand on this branch. `status="active"` takes it up on this branch."""
    if status not in ("", "active", "paused", "closed"):
        raise CuedError(f"there is no status `{status}`; use active, paused or closed")
    return _change(workspace, author, find_task(workspace, task_id, author), update, status)


def pause_task(workspace: Workspace, author: Author, update: Update, task_id: str = "") -> Task:
    return update_task(workspace, author, update, task_id, status="paused")


def close_task(workspace: Workspace, author: Author, update: Update, task_id: str = "") -> Task:
    return update_task(workspace, author, update, task_id, status="closed")


def take_along(workspace: Workspace, session: str, left: str) -> None:
    """A session has left a trunk for a branch of its own making, which is where its tasks will be done."""
    for task in tasks_on(workspace, left).latest if left in TRUNKS else ():
        if (task.status, task.branch) == ("active", left) and session in task.sessions:
            _change(workspace, Author("agent", session=session), task, Update(), "active")


def share_task(workspace: Workspace, author: Author, task_id: str = "") -> Task:
    """Put a task, and from then on its updates, in `.cued/tasks/`."""
    _check_may_share(workspace, author)
    task = find_task(workspace, task_id, author)
    if workspace.is_sandboxed:
        raise CuedError("a task cannot be shared from a sandbox; run `cued task share` in your own terminal")
    publish(workspace, task.id)
    return task._replace(shared=True)


def list_tasks(workspace: Workspace, *, closed: bool = False) -> list[Task]:
    """The open tasks of all branches, and the closed ones if asked. The most recently changed comes first."""
    return [task for task in load_tasks(workspace).tasks if closed or task.is_open]


def find_task(workspace: Workspace, task_id: str, author: Author) -> Task:
    """The task with this id, or the start of it. With no id, the one in hand on this branch."""
    tasks, problems = load_tasks(workspace)
    wanted = task_id.strip().lower()
    if wanted:
        found = [t for t in tasks if t.id == wanted] or [t for t in tasks if t.id.startswith(wanted)]
    else:
        found = tasks_in_hand(tasks, head(workspace).branch, author.session)
    if len(found) == 1:
        return found[0]
    if found:
        raise CuedError(f"that could be any of the tasks {', '.join(task.id for task in found)}; name one")
    if problem := next((problem for problem in problems if f"{os.sep}{wanted}" in problem), ""):
        raise CuedError(problem)
    if wanted:
        raise CuedError(f"there is no task {task_id}; see `cued task list --all`")
    raise CuedError("no task is open on this branch; name one from `cued task list`, or use `cued task start GOAL`")


def cleaned(workspace: Workspace, update: Update) -> Update:
    """The update as it will be stored: within the limits, redacted, and with paths from the root."""
    if len(_values(update)) > _MOST_VALUES:
        raise CuedError(f"one update takes at most {_MOST_VALUES} items; name a folder or a pattern instead")
    fields: dict[str, Any] = {}
    for field, value in update._asdict().items():
        if value is not None:
            texts = tuple(_checked(workspace, field, text) for text in ([value] if isinstance(value, str) else value))
            fields[field] = texts[0] if field in SINGLE_FIELDS else texts
    if fields.get("goal") == "":
        raise CuedError("a task's goal cannot be empty; close the task instead")
    return Update(**fields)


def _new_task() -> Task:
    return build_task("t" + "".join(_ID_LETTERS[byte % len(_ID_LETTERS)] for byte in os.urandom(5)), [])


def _check_may_share(workspace: Workspace, author: Author) -> None:
    if author.by != "user" and not load_config(workspace).share_by_default:
        raise CuedError("sharing a task takes the user; they can run `cued task share` in their own terminal")


def _change(workspace: Workspace, author: Author, task: Task, update: Update, status: str) -> Task:
    values = _values(cleaned(workspace, update))
    if author.by != "user":
        values = [(field, hushed_text(workspace, author.session, text)) for field, text in values]
    now = head(workspace)
    if status:
        values.append(("status", status))
    takes_it_here = not task.changes or (status == "active" and now.branch != task.branch)
    if takes_it_here:
        # A branch that is still at a commit of the trunk has nothing of its own that could have been merged.
        values += [("branch", now.branch), ("base", now.commit if trunk_containing_head(workspace) else "")]
    if (takes_it_here or now.branch == task.branch) and now.commit != task.commit:
        values.append(("commit", now.commit))
    evidence = DEFAULT_EVIDENCE["agent" if workspace.is_sandboxed else author.by]
    step = 1 + max((change.step for change in task.changes), default=0)
    change = TaskChange(os.urandom(6).hex(), step, time.time(), evidence, tuple(values), author.session)
    add_change(workspace, task.id, change)
    return build_task(task.id, [*task.changes, change], task.shared)


def _values(update: Update) -> list[tuple[str, str]]:
    given = {field: value for field, value in update._asdict().items() if value is not None}
    return [(field, text) for field, value in given.items() for text in ([value] if field in SINGLE_FIELDS else value)]


def _checked(workspace: Workspace, field: str, text: str) -> str:
    if len(text) <= LONGEST_VALUE:
        text = redact(text).text.strip()
    if len(text) > LONGEST_VALUE:
        raise CuedError(f"`{field}` is over the limit of {LONGEST_VALUE:,} characters; shorten it")
    if text and (field == "files" or (field == "scope" and (os.path.isabs(text) or text.startswith("..")))):
        relative = None if "\0" in text else workspace.relative(text)
        if relative is None:
            raise CuedError(f"{text} is outside the checkout; give a path from its root")
        return relative
    return text
