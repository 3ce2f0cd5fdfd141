"""`cued map`."""

import os
from typing import Annotated

import typer

from cued.cli.common import Json, here
from cued.cli.finding import Budget, answer
from cued.features.search.answers import BUDGETS, code_map
from cued.workspace.errors import CuedError


def command(
    folder: Annotated[str, typer.Argument(help="Keep to the symbols under this folder.")] = "",
    budget: Budget = BUDGETS["map"],
    as_json: Json = False,
) -> None:
    """Show the symbols that the rest of the code refers to most.

    Example: `cued map src/server --budget 500`
    """
    inside = here().relative(folder, os.getcwd()) if folder else "."
    if inside is None or not os.path.exists(folder or "."):
        raise CuedError(f"{folder} is not in this checkout; name one of its folders")
    answer(code_map, inside, budget, as_json)
