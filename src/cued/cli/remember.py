"""`cued remember`."""

import re
from typing import Annotated

import typer

from cued.cli import note_options as options
from cued.cli.author import By, current_author, is_interactive, require_user
from cued.cli.common import Json, notes_here, say, say_json, tell
from cued.clients import HARNESSES
from cued.install.presence import installed_at
from cued.notes.note import Cue, Note
from cued.notes.personal import remember_personal
from cued.notes.saving import save
from cued.recall.duplicates import with_lookalikes
from cued.shell.wrappers import unwrap
from cued.workspace.config import load_config
from cued.workspace.errors import CuedError


def command(
    text: Annotated[str, typer.Argument(help="One claim that stands on its own.")],
    kind: options.Kind = None,
    anchors: options.Anchors = None,
    depends: options.Depends = None,
    verify: options.Verify = None,
    guard: options.Guard = None,
    path: options.Path = "",
    symbol: options.Symbol = "",
    shell: options.Command = "",
    unless: options.Unless = "",
    semantic: options.Semantic = "",
    event: options.Event = "",
    not_before: options.NotBefore = "",
    cooldown: options.Cooldown = "",
    quote: Annotated[str, typer.Option(metavar="WORDS", help="The user's exact words, from a prompt.")] = "",
    supersedes: Annotated[str, typer.Option(metavar="ID", help="The note that this one replaces.")] = "",
    share: Annotated[bool, typer.Option("--share", help="Put it in `.cued/notes/`, to be committed.")] = False,
    personal: Annotated[bool, typer.Option("--personal", help="Keep it for all of your repositories.")] = False,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Save a note.

    Unless you say when it fires, the agent gets it when its code is touched or a prompt resembles it.

    Example: `cued remember "Retries stop after 3 attempts" --anchor src/retry.py::backoff`
    """
    author, store = current_author(by), notes_here()
    workspace = store.workspace
    draft = Note(
        text,
        kind=kind or "finding",
        anchors=options.anchors_of(workspace, anchors),
        depends=options.anchors_of(workspace, depends),
        cues=options.cues_of(workspace, Cue(path, symbol, shell, semantic, event, unless, not_before, cooldown)),
        verify=verify or "",
        guard=guard or "",
        quote=quote,
        supersedes=(supersedes,) if supersedes else (),
    )
    is_first = not workspace.is_set_up and not personal
    if personal:
        require_user("saving a note for all repositories")
        if share:
            raise CuedError("a note is either personal or shared with this repository; drop --personal or --share")
        saved = remember_personal(store, draft, author)
    else:
        config = load_config(workspace)
        saved = with_lookalikes(store, config, save(store, config, draft, author, share))
    if as_json:
        say_json({"id": saved.note.id})
    elif saved.is_new:
        say(f"Saved {saved.note.id}{', for all of your repositories' if personal else ''}.")
    for remark in (*saved.remarks, *options.unmatched(workspace, () if personal else draft.cues)):
        tell(remark)
    note = saved.note
    if saved.is_new and is_interactive() and not (note.anchors or note.cues or note.kind == "directive"):
        tell(f"It comes when a prompt is about it. For every session: `cued edit {note.id} --kind directive`.")
    if saved.is_new and note.guard == "block" and (reach := _reach_of(shell)):
        tell(f"{reach} Try one with `cued guard --command CMD`.")
    if is_first and author.by == "user" and not any(installed_at(harness, workspace) for harness in HARNESSES):
        tell("No agent gets it until you run `cued init` here.")


def _reach_of(pattern: str) -> str:
    """People read `bun test` as the start of a command, and are surprised when it refuses `bun add test`."""
    program, *words = pattern.split() or [""]
    if (
        not words
        or not all(re.fullmatch(r"\w[\w:-]*", word) for word in words)
        or unwrap((program, *words))[:1] != (program,)
    ):
        return ""
    listed = " and then ".join(f"`{word}`" for word in words)
    return f"It matches any `{program}` command that has {listed} anywhere after it."
