"""`cued`, with no command."""

from typing import Annotated

import typer

from cued.cli.common import Json, say


def command(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    as_json: Json = False,
) -> None:
    if version:
        from importlib.metadata import version as installed

        say(f"cued {installed('cued')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        # Every command passes through this module, so what only the status needs is imported here.
        from cued.cli.status_view import show_status

        show_status(as_json)
