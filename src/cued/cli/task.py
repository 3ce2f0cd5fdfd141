"""`cued task`: the state of a piece of work, kept for whichever session comes next."""

import os
from typing import Annotated

import typer

from cued.cli.author import By, current_author
from cued.cli.common import Json, here, say, say_json, say_table, tell
from cued.features.tasks import lifecycle
from cued.features.tasks.branches import retired
from cued.features.tasks.store import load_tasks
from cued.features.tasks.task import LIST_FIELDS, SINGLE_FIELDS, Task, Update
from cued.workspace.git import head
from cued.workspace.text import counted, one_line, timestamp

app = typer.Typer(
    help="Keep a goal, its next action and its contract for the next session.\n\n"
    'Example: `cued task start "Fix the tokenizer" --next "run the parser tests" --validate pytest`',
)

Id = Annotated[str, typer.Argument(help="The task. By default, the one in hand on this branch.", show_default=False)]
Goal = Annotated[str | None, typer.Option("--goal", help="What the work is to achieve.")]
Next = Annotated[str | None, typer.Option("--next", help="The next action.")]
Hypothesis = Annotated[str | None, typer.Option("--hypothesis", help="What you currently believe.")]
Summary = Annotated[str | None, typer.Option("--summary", help="What has been done.")]
First = Annotated[str | None, typer.Option("--first", help="A command to run, or a file to read, before any edit.")]
Validate = Annotated[str | None, typer.Option("--validate", help="A command that should pass. cued never runs it.")]
Scope = Annotated[list[str] | None, typer.Option("--scope", help="A pattern, from the root, that edits stay within.")]
Files = Annotated[list[str] | None, typer.Option("--file", help="A file to start from.")]
Risks = Annotated[list[str] | None, typer.Option("--risk", help="Something that could go wrong.")]
Verified = Annotated[list[str] | None, typer.Option("--verified", help="A point that you checked. Kept as a claim.")]
Unverified = Annotated[list[str] | None, typer.Option("--unverified", help="A point that is still unchecked.")]


@app.command()
def start(
    goal: Annotated[str, typer.Argument(help="What the work is to achieve.")],
    next_action: Next = None,
    hypothesis: Hypothesis = None,
    first: First = None,
    scope: Scope = None,
    validate: Validate = None,
    files: Files = None,
    risks: Risks = None,
    verified: Verified = None,
    unverified: Unverified = None,
    share: Annotated[bool, typer.Option("--share", help="Also put it in `.cued/tasks/`, to be committed.")] = False,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Start a task on this branch."""
    given = _lists(files, scope, risks, verified, unverified)
    given = given._replace(goal=goal, hypothesis=hypothesis, next=next_action, first=first, validate=validate)
    _report(lifecycle.start_task(here(), current_author(by), given, share=share), as_json)


@app.command()
def update(
    task_id: Id = "",
    goal: Goal = None,
    next_action: Next = None,
    hypothesis: Hypothesis = None,
    summary: Summary = None,
    first: First = None,
    scope: Scope = None,
    validate: Validate = None,
    files: Files = None,
    risks: Risks = None,
    verified: Verified = None,
    unverified: Unverified = None,
    drop: Annotated[list[str] | None, typer.Option(help="An item to take out of its list, as it is shown.")] = None,
    status: Annotated[str, typer.Option(help="active (takes the task up on this branch), paused or closed.")] = "",
    by: By = None,
    as_json: Json = False,
) -> None:
    """Change a task. List options add to their list and can be repeated; an empty value clears any other."""
    given = _lists(files, scope, risks, verified, unverified)._replace(summary=summary, drop=tuple(drop or ()))
    given = given._replace(goal=goal, hypothesis=hypothesis, next=next_action, first=first, validate=validate)
    _report(lifecycle.update_task(here(), current_author(by), given, task_id, status=status.lower()), as_json)


@app.command()
def pause(
    task_id: Id = "", next_action: Next = None, summary: Summary = None, by: By = None, as_json: Json = False
) -> None:
    """Set a task aside. Its contract stops applying until `cued task update --status active`."""
    _report(
        lifecycle.pause_task(here(), current_author(by), Update(next=next_action, summary=summary), task_id), as_json
    )


@app.command()
def close(task_id: Id = "", summary: Summary = None, by: By = None, as_json: Json = False) -> None:
    """End a task. Neither it nor its handoff is offered again."""
    _report(lifecycle.close_task(here(), current_author(by), Update(summary=summary), task_id), as_json)


@app.command()
def share(task_id: Id = "", by: By = None, as_json: Json = False) -> None:
    """Put a task, and from now on its updates, in `.cued/tasks/`, to be committed."""
    _report(lifecycle.share_task(here(), current_author(by), task_id), as_json)


@app.command()
def show(task_id: Id = "", as_json: Json = False) -> None:
    """Show a task in full, with who said what."""
    task = lifecycle.find_task(here(), task_id, current_author())
    if as_json:
        say_json(task.as_json())
        return
    say(one_line(f"Task {task.id}, {task.status}, on {task.branch or 'no branch'}, updated {timestamp(task.updated)}"))
    for field in (*SINGLE_FIELDS, *LIST_FIELDS):
        for point in task.points[field] if field not in ("status", "branch", "commit", "base") else ():
            say(f"  {field:<11}{one_line(point.text)}  ({point.evidence})")


@app.command("list")
def list_(
    everything: Annotated[bool, typer.Option("--all", help="Include closed and retired tasks.")] = False,
    as_json: Json = False,
) -> None:
    """List the open tasks of every branch."""
    workspace = here()
    found, problems = load_tasks(workspace)
    for problem in problems:
        tell(f"Passed over: {problem}")
    found = [task for task in found if everything or task.is_open]
    gone = retired(workspace, found, head(workspace))
    rows = [(t.id, "retired" if t.id in gone else t.status, t.branch, t.goal) for t in found]
    rows = [row for row in rows if everything or row[0] not in gone]
    if as_json:
        say_json([task.as_json() | {"retired": task.id in gone} for task in found])
    elif rows:
        say_table(("id", "status", "branch", "goal"), rows)
    else:
        tell('No open tasks. Start one with `cued task start "GOAL"`.')
    if gone and not (everything or as_json):
        tell(f"Retired with a merged or deleted branch: {counted(len(gone), 'task')}. Add --all to see them.")


def _lists(files: list[str] | None, *others: list[str] | None) -> Update:
    scope, risks, verified, unverified = (tuple(items or ()) for items in others)
    paths = tuple(os.path.abspath(path) for path in files or () if path)
    return Update(files=paths, scope=scope, risks=risks, verified=verified, unverified=unverified)


def _report(task: Task, as_json: bool) -> None:
    if as_json:
        say_json(task.as_json())
    else:
        say(f"Task {task.id} is {task.status}{', shared in .cued/tasks/' * task.shared}: {one_line(task.goal)}")
