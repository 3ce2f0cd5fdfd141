"""`cued locate`."""

from typing import Annotated

import typer

from cued.cli.common import Json
from cued.cli.finding import Budget, answer
from cued.features.search.answers import BUDGETS, locate


def command(
    name: Annotated[str, typer.Argument(help="Such as `acquire`, `Resolver.acquire` or `src/resolver.py::acquire`.")],
    budget: Budget = BUDGETS["locate"],
    as_json: Json = False,
) -> None:
    """Show where a name is defined, with the notes on it.

    Example: `cued locate Resolver.acquire`
    """
    answer(locate, name, budget, as_json)
