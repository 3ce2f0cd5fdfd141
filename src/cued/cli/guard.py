"""`cued guard`."""

import os
from typing import Annotated

import typer

from cued.cli.author import current_author
from cued.cli.common import Json, here, say, say_json
from cued.features.guards.questions import guard_command, guard_edit, guard_final
from cued.notes.store import open_store
from cued.workspace.config import load_config
from cued.workspace.errors import CuedError


def command(
    edit: Annotated[str | None, typer.Option(metavar="PATH", help="A file that is about to be edited.")] = None,
    shell: Annotated[str | None, typer.Option("--command", metavar="CMD", help="A command. It is not run.")] = None,
    final: Annotated[bool, typer.Option("--final", help="The work is about to be called finished.")] = False,
    as_json: Json = False,
) -> None:
    """Ask the guards about one step. The verdict is allow, caution, re-ground or block.

    Example: `cued guard --command "git push --force"`
    """
    if (edit is not None) + (shell is not None) + final != 1:
        raise CuedError("ask about one step; give exactly one of --edit PATH, --command CMD and --final")
    workspace, author = here(), current_author()
    if edit is not None:
        ruling = guard_edit(open_store(workspace), load_config(workspace), author, edit, os.getcwd())
    elif shell is not None:
        ruling = guard_command(open_store(workspace), load_config(workspace), author, shell, os.getcwd())
    else:
        ruling = guard_final(workspace, author)
    if as_json:
        say_json({"verdict": ruling.verdict, "reason": ruling.reason})
    else:
        say(f"{ruling.verdict}\n{ruling.reason}".rstrip())
