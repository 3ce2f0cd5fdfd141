"""The command line. Each command is a module with a function `command`, or a Typer group `app`."""

import importlib
import sqlite3
import sys

import typer

from cued.cli.common import here
from cued.workspace.database import drop_caches, is_damage
from cued.workspace.errors import CuedError
from cued.workspace.text import one_line, well_formed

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


def build_app(only: str = "") -> typer.Typer:
    app = typer.Typer(
        name="cued",
        help="Working memory for coding agents. With no command, shows where things stand.",
        epilog="New here? Try `cued demo`, then `cued init` in your repository.",
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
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
    return app


def main() -> None:
    sys.argv = list(map(well_formed, sys.argv))
    try:
        _run(build_app(only=sys.argv[1] if len(sys.argv) > 1 else ""))
    except (CuedError, OSError, sqlite3.Error) as error:
        remedy = "" if isinstance(error, CuedError) else "; run `cued doctor`"
        print(f"cued: {one_line(str(error))}{remedy}", file=sys.stderr)
        sys.exit(2)


def _run(app: typer.Typer) -> None:
    try:
        app()
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        drop_caches(here())
        app()
