"""`cued recall`."""

from typing import Annotated

import typer

from cued.cli.common import Json, notes_here
from cued.cli.note_views import say_notes
from cued.features.asked import recalled
from cued.workspace.config import load_config


def command(
    query: Annotated[list[str], typer.Argument(help="A question, some words, a path or a symbol.")],
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="The most notes to show.")] = 10,
    as_json: Json = False,
) -> None:
    """Find notes and earlier answers by meaning, words, path or symbol.

    Example: `cued recall "when is the lock released"`
    """
    store = notes_here()
    found = recalled(store, load_config(store.workspace), " ".join(query), limit)
    say_notes([judged for judged, _ in found], as_json, "No note matches.")
