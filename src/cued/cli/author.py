"""Who is at the keyboard. This prevents accidents; it is no defence against a hostile agent."""

import os
import sys
from typing import Annotated

import typer

from cued.clients import shell_author
from cued.notes.note import Author
from cued.workspace.errors import CuedError

By = Annotated[str | None, typer.Option("--by", metavar="user|agent", help="By default, user at a terminal.")]


def current_author(by: str | None = None) -> Author:
    wanted = (by or "").strip().lower()
    if wanted not in ("", "user", "agent"):
        raise CuedError(f"--by takes user or agent, not `{by}`")
    if agent := shell_author(os.environ):
        if wanted == "user":
            raise CuedError("--by user is refused inside an agent's shell; the user can run this in their own terminal")
        return agent
    return Author(wanted or ("user" if is_interactive() else "agent"))


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and not in_agent_shell()


def in_agent_shell() -> bool:
    return shell_author(os.environ) is not None


def require_user(action: str) -> None:
    """For steps that only a person takes. Their own scripts may take them too, so no terminal is needed."""
    if in_agent_shell():
        raise CuedError(f"{action} takes the user; ask them to run this in their own terminal")
