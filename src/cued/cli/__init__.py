"""The command line. Each command is a module with a function `command`, or a Typer group `app`."""

import importlib
import io
import sqlite3
import sys
from typing import cast

import typer
from typer.core import TyperGroup
from typer.main import get_command

from cued.cli import usage
from cued.cli.common import here
from cued.workspace.database import drop_caches, is_damage
from cued.workspace.errors import CuedError
from cued.workspace.text import one_line

# Only the module of the command in hand is imported, which keeps start-up short.
GROUPS = {
    "Set up": ("demo", "init", "doctor", "uninstall", "mcp"),
    "Notes": ("remember", "list", "show", "recall", "why", "edit", "forget", "import", "export", "distill"),
    "Keep notes true": ("check", "confirm", "verify", "revoke", "reinstate", "review", "prune"),
    "Teams": ("share", "approve"),
    "Continue work": ("resume", "task", "finalize", "failures", "guard"),
    "Find code": ("locate", "trace", "search", "map"),
    "Measure": ("report",),
}


def build_app(only: str = "") -> TyperGroup:
    app = typer.Typer(
        name="cued",
        help="Working memory for coding agents. With no command, shows where things stand.",
        epilog="New here? Try `cued demo`, then `cued init` in your repository.",
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": usage.HELP_FLAGS},
    )
    app.callback(invoke_without_command=True)(importlib.import_module("cued.cli.status").command)
    known = any(only in names for names in GROUPS.values())
    for group, names in GROUPS.items():
        for name in names:
            if known and name != only:
                continue
            module = importlib.import_module(f"cued.cli.{name}_" if name == "import" else f"cued.cli.{name}")
            if hasattr(module, "app"):
                app.add_typer(module.app, name=name, rich_help_panel=group)
            else:
                app.command(name, rich_help_panel=group)(module.command)
    built = cast(TyperGroup, get_command(app))
    usage.name_values(built)
    return built


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    # Bytes that the locale could not decode are read as UTF-8, since they cannot be stored as they are.
    words = usage.as_meant(
        [word.encode("utf-8", "surrogateescape").decode("utf-8", "replace") for word in sys.argv[1:]]
    )
    try:
        sys.exit(_run(build_app(only=words[0] if words else ""), words))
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
