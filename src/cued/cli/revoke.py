"""`cued revoke`."""

from typing import Annotated

import typer

from cued.cli.author import By, current_author
from cued.cli.common import Json, NoteId, notes_for
from cued.cli.note_views import say_outcome
from cued.notes.lifecycle import revoke


def command(
    note_id: NoteId,
    reason: Annotated[str, typer.Option(help="Why it no longer holds. Agents read this.")] = "",
    by: By = None,
    as_json: Json = False,
) -> None:
    """Withdraw a note. Where it used to fire, a short retraction comes instead.

    Example: `cued revoke k3v9x2 --reason "Retries are configurable now"`
    """
    store = notes_for(note_id)
    say_outcome(store, revoke(store, note_id, reason, current_author(by)).id, "Revoked", as_json)
