"""`cued`, with no command."""

from collections import Counter
from typing import Annotated

import typer

from cued.cli.common import Json, here, notes_here, say, say_json
from cued.workspace.text import counted, one_line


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
        _show_status(as_json)


def _show_status(as_json: bool) -> None:
    # Every command passes through this module, so what only the status needs is imported here.
    import time

    from cued.clients import HARNESSES
    from cued.features.failures.lists import open_failures
    from cued.features.tasks.lifecycle import list_tasks
    from cued.install.clients import installed_at
    from cued.notes.standing import judge_all

    workspace, store = here(), notes_here()
    clients = [harness for harness in HARNESSES if installed_at(harness, workspace)]
    states = Counter(standing.state for standing in judge_all(store, store.all()))
    tasks, failures = list_tasks(workspace), open_failures(workspace, time.time())
    if as_json:
        counts = {"notes": dict(states), "open_tasks": len(tasks), "open_failures": len(failures)}
        say_json({"root": workspace.root, "set_up": workspace.is_set_up, "clients": [h.name for h in clients]} | counts)
        return
    if not workspace.is_set_up and not states:
        say(f"cued is not set up in {workspace.root}.")
        say("`cued demo` shows what it does, `cued init` sets it up, and `cued --help` lists the commands.")
        return
    by_state = ", ".join(f"{count:,} {state}" for state, count in states.most_common())
    stale = states["changed"] + states["missing"] + states["suspect"]
    say(f"cued in {workspace.root}")
    say(f"  Clients   {', '.join(h.title for h in clients if workspace.is_set_up) or 'none; run `cued init`'}")
    say(f"  Notes     {by_state or 'none yet; `cued import` finds some, and `cued remember` saves one'}")
    say(f"  Tasks     {'; '.join(one_line(task.goal) for task in tasks[:3]) or 'none open'}")
    say(f"  Failures  {f'{len(failures)} open; see `cued failures`' if failures else 'none open'}")
    if stale:
        say(f"\nThe code behind {counted(stale, 'note')} has moved on. `cued review` walks through them.")
