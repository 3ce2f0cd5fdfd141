"""`cued mcp`."""

import os
import socket
from typing import Annotated

import typer

from cued.workspace.errors import CuedError


def command(
    path: Annotated[str, typer.Option(metavar="FOLDER", help="The repository, for hosts that start elsewhere.")] = ".",
) -> None:
    """Serve cued's tools over MCP on stdio. `cued init` registers this with your clients.

    Example: `cued mcp --path ~/code/shop`
    """
    from cued.mcp import serve

    if not os.path.isdir(folder := os.path.expanduser(path)):
        raise CuedError(f"there is no folder {path}; give --path the repository")
    os.chdir(folder)
    _refuse_where_it_would_hang()
    serve()


def _refuse_where_it_would_hang() -> None:
    """asyncio wakes its loop through a socket pair, and says nothing when a sandbox forbids that."""
    sender, receiver = socket.socketpair()
    with sender, receiver:
        try:
            sender.send(b"\0")
        except PermissionError:
            raise CuedError("the MCP server cannot run in this sandbox; use cued's other commands here") from None
