"""`cued resume`."""

from typing import Annotated

import typer

from cued.cli.author import current_author
from cued.cli.common import Json, here, say, say_json, tell
from cued.features.brief.resume import resume
from cued.notes.store import open_store
from cued.workspace.config import load_config


def command(
    budget: Annotated[int | None, typer.Option(min=100, metavar="TOKENS", help="By default, `window_budget`.")] = None,
    as_json: Json = False,
) -> None:
    """Show where the work on this branch stands, as a new session is told.

    Example: `cued resume --budget 600`
    """
    workspace = here()
    brief = resume(open_store(workspace), load_config(workspace), current_author(), budget or 0)
    if as_json:
        say_json(brief.as_json())
    elif brief.text:
        say(brief.text)
    else:
        tell("No task or unfinished work on this branch.")
