"""The arguments that describe a note, for the commands that write one."""

import os
from typing import Annotated

import typer

from cued.code.anchors import Anchor
from cued.notes.note import EVENTS, KINDS, Cue
from cued.notes.saving import anchor_from
from cued.workspace.globs import has_wildcard, matches_path
from cued.workspace.paths import Workspace


def _about(flag: str, metavar: str, text: str) -> object:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel="The note", show_default=False)


def _cue(flag: str, metavar: str, text: str) -> object:
    panel = "When it fires (all must hold)"
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


Kind = Annotated[str | None, _about("--kind", "KIND", f"One of {', '.join(KINDS)}.")]
Anchors = Annotated[list[str] | None, _about("--anchor", "REF", "`path`, `path::Name` or `path:10-20`. Repeatable.")]
Depends = Annotated[list[str] | None, _about("--depends", "PATH", "A file whose change makes it suspect. Repeatable.")]
Verify = Annotated[str | None, _about("--verify", "CMD", "A command that would confirm the claim.")]
Guard = Annotated[str | None, _about("--guard", "caution|block", "Speak, or refuse, before the edit or command.")]
Path = Annotated[str, _cue("--path", "GLOB", "A matching file is read or edited.")]
Symbol = Annotated[str, _cue("--symbol", "NAME", "The name is searched for, or named in a prompt.")]
Command = Annotated[str, _cue("--command", "PATTERN", "A matching command is run.")]
Unless = Annotated[str, _cue("--unless", "PATTERN", "Not when the command also matches this.")]
Semantic = Annotated[str, _cue("--semantic", "TEXT", "A prompt resembles this text.")]
Event = Annotated[str, _cue("--event", "EVENT", f"One of {', '.join(EVENTS)}.")]
NotBefore = Annotated[str, _cue("--not-before", "DATE", "Not until this date.")]
Cooldown = Annotated[str, _cue("--cooldown", "DURATION", "At most once in this time, such as 2h or 1d.")]


def anchors_of(workspace: Workspace, refs: list[str] | None) -> tuple[Anchor, ...]:
    return tuple(anchor_from(workspace, os.getcwd(), ref) for ref in refs or () if ref.strip())


def cues_of(workspace: Workspace, cue: Cue) -> tuple[Cue, ...]:
    """Patterns count from the root, but a plain path that exists from here means that file or folder."""
    is_elsewhere = os.path.isabs(cue.path) or os.path.realpath(".") != workspace.root
    if is_elsewhere and cue.path and not has_wildcard(cue.path) and os.path.exists(cue.path):
        cue = cue._replace(path=f"/{(workspace.relative(cue.path, os.getcwd()) or cue.path).lstrip('/')}")
    return (cue,) if any(cue) else ()


def unmatched(workspace: Workspace, cues: tuple[Cue, ...]) -> list[str]:
    """A misspelt pattern would leave its note silent for good. It is only a remark, since the file may come later."""
    from cued.code.judging.listing import list_checkout

    return [
        f"No file in the checkout matches {cue.path} yet. Patterns count from its root."
        for cue in cues
        if cue.path and not os.path.lexists(os.path.join(workspace.root, cue.path.lstrip("/")))
        if not any(matches_path(cue.path, path) for path in list_checkout(workspace))
    ]
