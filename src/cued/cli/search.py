"""`cued search`."""

from typing import Annotated

import typer

from cued.cli.common import Json
from cued.cli.finding import Budget, answer
from cued.features.search.answers import BUDGETS, search


def command(
    question: Annotated[list[str], typer.Argument(help="In plain words. For exact text, use grep.")],
    budget: Budget = BUDGETS["search"],
    as_json: Json = False,
) -> None:
    """Find the code that answers a question, with the notes that bear on it.

    Example: `cued search "where are failed uploads retried"`
    """
    answer(search, " ".join(question), budget, as_json)
