"""`cued list`."""

import os
import sys
from typing import Annotated

import typer

from cued.cli.common import Json, notes_here, tell
from cued.cli.note_views import say_notes
from cued.code.anchors import STATES, parse_ref
from cued.notes.copies import is_copy
from cued.notes.judged import WITHDRAWN, JudgedNote, judge_all
from cued.notes.note import AUTOMATIC_KINDS, CONCLUSION, KINDS
from cued.notes.saving import anchor_from
from cued.recall.staleness import needs_review
from cued.workspace.errors import CuedError
from cued.workspace.globs import matches_path
from cued.workspace.text import counted

_MOST_IMPORTED = 10


def command(
    path: Annotated[str, typer.Argument(help="Only notes anchored in this file or folder.", show_default=False)] = "",
    kind: Annotated[str, typer.Option(help="Only this kind, which may be `conclusion`, `trail` or `episode`.")] = "",
    state: Annotated[str, typer.Option(help="Only this state, such as `changed`.")] = "",
    everything: Annotated[bool, typer.Option("--all", help="Include conclusions and every imported note.")] = False,
    as_json: Json = False,
) -> None:
    """List the notes, each with its state now.

    Example: `cued list src/net --state changed`
    """
    kinds = _chosen("kind", kind, KINDS + AUTOMATIC_KINDS) or KINDS + AUTOMATIC_KINDS * everything
    states = _chosen("state", state, (*STATES, "unanchored", *WITHDRAWN))
    store = notes_here()
    notes = store.all(kinds)
    if path and (place := anchor_from(store.workspace, os.getcwd(), path).ref) != ".":
        notes = [n for n in notes if any(matches_path(f"/{place}", parse_ref(a.ref).path) for a in n.note.anchors)]
    judged_notes = [judged for judged in judge_all(store, notes) if not states or judged.state in states]
    none = "No note matches." if path or kind or state else 'No notes yet. Save one with `cued remember "CLAIM"`.'
    is_glance = sys.stdout.isatty() and not (path or kind or state or everything or as_json)
    bulk = _imported_bulk(judged_notes) if is_glance else set()
    if (shown := [judged for judged in judged_notes if judged.stored.note.id not in bulk]) or not bulk:
        say_notes(shown, as_json, none)
    if bulk:
        tell(f"{len(bulk):,} imported notes need nothing from you; `cued list --all` shows them.")
    if not (kind or everything or as_json) and (kept := store.index.triggered("kind", [CONCLUSION])):
        tell(f"cued has also kept {counted(len(kept), 'conclusion')}; `cued list --kind conclusion` shows them.")
    if problems := store.index.problems():
        tell(f"Skipped {counted(len(problems), 'note file')}; `cued doctor` says why.")


def _imported_bulk(judged_notes: list[JudgedNote]) -> set[str]:
    """The passages of a few instruction files would push the user's own notes off the screen."""
    ids = {judged.stored.note.id for judged in judged_notes if is_copy(judged.stored) and not needs_review(judged)}
    return ids if len(ids) > _MOST_IMPORTED else set()


def _chosen(name: str, value: str, choices: tuple[str, ...]) -> tuple[str, ...]:
    if value and value.lower() not in choices:
        raise CuedError(f"`{value}` is not a {name}; use one of {', '.join(choices)}")
    return (value.lower(),) if value else ()
