"""What locate, trace, search and map have in common."""

from collections.abc import Callable
from typing import Annotated

import typer

from cued.cli.common import here, progress, say, say_json
from cued.features.search.answers import SearchAnswer
from cued.features.search.index import Progress
from cued.notes.store import Store, open_store
from cued.workspace.config import Config, load_config

Budget = Annotated[int, typer.Option(metavar="N", help="The most tokens that the text may take.")]


def answer(
    ask: Callable[[Store, Config, str, int, Progress], SearchAnswer], query: str, budget: int, as_json: bool
) -> None:
    workspace = here()
    if not workspace.is_sandboxed:
        workspace.set_up()  # or the index would be built anew for every question
    with progress("Indexing") as advance:
        found = ask(open_store(workspace), load_config(workspace), query, budget, advance)
    if as_json:
        say_json(found.as_json())
    else:
        say(found.text)
