"""`cued finalize`."""

from typing import Annotated

import typer

from cued.cli.author import By, current_author
from cued.cli.common import Json, here, say, say_json
from cued.cli.task import Goal, Next, Risks, Summary, Unverified, Verified
from cued.features.brief.finalize import finalize
from cued.features.tasks.task import Update
from cued.notes.store import open_store


def command(
    summary: Summary = None,
    next_action: Next = None,
    goal: Goal = None,
    verified: Verified = None,
    unverified: Unverified = None,
    risks: Risks = None,
    decisions: Annotated[list[str] | None, typer.Option("--decision", help="Saved as a note of that kind.")] = None,
    done: Annotated[bool, typer.Option("--done", help="The work is finished: close its task and handoff.")] = False,
    task_id: Annotated[str, typer.Option("--task", help="By default, the one in hand on this branch.")] = "",
    by: By = None,
    as_json: Json = False,
) -> None:
    """Show what this session was seen to do, and add your own claims for the next one.

    Example: `cued finalize --summary "Tokenizer handles tabs" --next "run the full suite"`
    """
    claims = Update(goal=goal, next=next_action, summary=summary, risks=tuple(risks or ()))
    claims = claims._replace(verified=tuple(verified or ()), unverified=tuple(unverified or ()))
    store, author = open_store(here()), current_author(by)
    record = finalize(store, author, claims, decisions=decisions or (), done=done, task_id=task_id)
    if as_json:
        say_json(record.as_json())
    else:
        say(record.text)
