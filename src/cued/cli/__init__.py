"""The command line. Each command is a module with a function `command`, or a Typer group `app`."""

import importlib
import io
import os
import sqlite3
import sys
from typing import cast

import typer
from typer.core import TyperGroup
from typer.main import get_command

from cued.cli import usage
from cued.cli.common import here
from cued.cli.overview import EVERYDAY, overview
from cued.workspace.database import drop_caches, is_damage
from cued.workspace.errors import CuedError
from cued.workspace.text import one_line

# Only the module of the command in hand is imported, which keeps start-up short.
GROUPS = {
    "Every day": tuple(EVERYDAY),
    "Notes": ("recall", "why", "edit", "export", "distill"),
    "Keep notes true": ("check", "confirm", "verify", "revoke", "reinstate", "prune"),
    "Teams": ("share", "approve"),
    "Continue work": ("task", "finalize", "failures", "guard"),
    "Find code": ("locate", "trace", "search", "map"),
    "Set up": ("uninstall", "statusline", "mcp"),
}


class _Commands(TyperGroup):
    def get_help(self, ctx: object) -> str:
        return overview(GROUPS)


def build_app(only: str = "") -> TyperGroup:
    app = typer.Typer(
        name="cued",
        cls=_Commands,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": usage.HELP_FLAGS},
    )
    app.callback(invoke_without_command=True)(importlib.import_module("cued.cli.status").command)
    names = [name for group in GROUPS.values() for name in group]
    for name in [only] if only in names else [] if only in usage.NEEDS_NO_COMMAND else names:
        module = importlib.import_module(f"cued.cli.{name}_" if name == "import" else f"cued.cli.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(module.command)
    built = cast(TyperGroup, get_command(app))
    usage.name_values(built)
    return built


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Bytes that the locale could not decode are read as UTF-8, since they cannot be stored as they are.
    words = usage.as_meant(
        [word.encode("utf-8", "surrogateescape").decode("utf-8", "replace") for word in sys.argv[1:]]
    )
    first = words[0] if words else "" if "_CUED_COMPLETE" in os.environ else usage.STATUS
    try:
        sys.exit(_run(build_app(only=first), words))
    except typer.Abort:
        sys.exit("Stopped.")
    except typer.TyperException as error:
        problem = usage.explained(error)
    except CuedError as error:
        problem = str(error)
    except FileNotFoundError as error:
        problem = f"there is no {error.filename or 'such file or folder'}; check the name, or run `cued doctor`"
    except (OSError, sqlite3.Error) as error:
        problem = f"{error}; run `cued doctor`"
    print(f"cued: {one_line(problem)}", file=sys.stderr)
    sys.exit(2)


def _run(app: TyperGroup, words: list[str]) -> int:
    try:
        return app(words, "cued", standalone_mode=False) or 0
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        drop_caches(here())
        return app(words, "cued", standalone_mode=False) or 0
