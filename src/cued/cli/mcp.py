"""`cued mcp`."""

import os
from typing import Annotated

import typer


def command(
    path: Annotated[str, typer.Option(metavar="FOLDER", help="The repository, for hosts that start elsewhere.")] = ".",
) -> None:
    """Serve cued's tools over MCP on stdio. `cued init` registers this with your clients.

    Example: `cued mcp --path ~/code/shop`
    """
    from cued.mcp import serve

    os.chdir(os.path.expanduser(path))
    serve()
