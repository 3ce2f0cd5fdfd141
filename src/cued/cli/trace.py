"""`cued trace`."""

from typing import Annotated

import typer

from cued.cli.common import Json
from cued.cli.finding import Budget, answer
from cued.features.search.answers import BUDGETS, trace


def command(
    name: Annotated[str, typer.Argument(help="Such as `acquire`, `Resolver.acquire` or `src/resolver.py::acquire`.")],
    budget: Budget = BUDGETS["trace"],
    as_json: Json = False,
) -> None:
    """Show a definition's callers, callees and importers, with the notes on it.

    Example: `cued trace Resolver.acquire`
    """
    answer(trace, name, budget, as_json)
