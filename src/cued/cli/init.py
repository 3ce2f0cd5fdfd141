import os
from typing import Annotated

import typer

from cued.cli.common import Json, progress, say, say_json
from cued.clients import NAMES
from cued.install.clients import install
from cued.install.editors import EDITORS
from cued.install.plan import Target
from cued.install.telling import as_lines, as_record
from cued.workspace.config import load_config
from cued.workspace.errors import CuedError
from cued.workspace.paths import Workspace, find_workspace
from cued.workspace.text import one_line

Clients = Annotated[
    list[str] | None,
    typer.Option("--harness", metavar="NAME", help=f"Only this client: {', '.join(NAMES)}. Repeatable."),
]
Editors = Annotated[
    list[str] | None,
    typer.Option("--editor", metavar="NAME", help=f"The MCP server in this editor: {', '.join(EDITORS)}. Repeatable."),
]
User = Annotated[bool, typer.Option("--user", help="Once for you, in all repositories and worktrees.")]

# A larger checkout is indexed by its first search, so that setting up stays quick.
_MOST_FILES_INDEXED = 10_000


def command(
    harness: Clients = None,
    editor: Editors = None,
    user: User = False,
    everywhere: Annotated[
        bool, typer.Option("--everywhere", help="As --user, and start in every git repository without being asked.")
    ] = False,
    no_plugin: Annotated[
        bool, typer.Option("--no-plugin", help="With --user: entries in your settings, in place of a plugin.")
    ] = False,
    no_mcp: Annotated[bool, typer.Option("--no-mcp", help="Do not register the MCP server.")] = False,
    no_model: Annotated[bool, typer.Option("--no-model", help="Do not download the embedding model.")] = False,
    json: Json = False,
) -> None:
    """Set cued up in this repository, and hook it into the agent clients that you use.

    Safe to run again, and `cued uninstall` undoes it. Example: `cued init --no-mcp`
    """
    user = user or everywhere
    workspace = find_workspace(os.getcwd(), nearest=not user)
    target = Target(workspace, user, plugin=user and not no_plugin)
    outcome = install(target, harness or [], editor or [], mcp=not no_mcp, everywhere=everywhere)
    if not json:
        say("\n".join(as_lines(outcome, workspace.root)))
    if not no_model:
        outcome.remarks.extend(_download_model(workspace))
    if workspace.is_set_up and not workspace.is_sandboxed:
        _prepare_indexes(workspace)
    if json:
        say_json(as_record(outcome))
        return
    titles = [client.title for client in outcome.clients] + [EDITORS[name].title for name in editor or []]
    say(f"\ncued is set up for {', '.join(titles)}, from the next session on. `cued doctor` checks it.")
    for remark in outcome.remarks:
        say(remark)
    say("Notes gather as agents work. `cued import` starts from past sessions, and `cued remember` saves your own.")


def _download_model(workspace: Workspace) -> list[str]:
    from cued.recall.model import download
    from cued.recall.model_files import cache_folder, local_folder

    config = load_config(workspace)
    is_new = bool(config.model) and not local_folder(config) and not os.path.isdir(cache_folder(config))
    try:
        with progress("Downloading the embedding model") as advance:
            download(config, advance)
    except (CuedError, OSError) as error:
        return [one_line(f"Prompts match by words alone for now: {error}")]
    return [f"Downloaded the embedding model {config.model} into {cache_folder(config)}."] if is_new else []


def _prepare_indexes(workspace: Workspace) -> None:
    """Spares the first hooks the work on a clone's shared notes, and gives the resume brief its entry points."""
    from cued.code.judging.listing import list_checkout
    from cued.features.search.answers import code_map
    from cued.notes.store import open_store
    from cued.recall.similarity import warm

    store, config = open_store(workspace), load_config(workspace)
    with progress("Reading the notes") as advance:
        warm(store, config, advance)
    if workspace.git_dir and len(list_checkout(workspace)) <= _MOST_FILES_INDEXED:
        with progress("Indexing the code") as advance:
            code_map(store, config, progress=advance)
