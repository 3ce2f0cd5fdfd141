"""`cued confirm`."""

from cued.cli.author import By, current_author
from cued.cli.common import Json, NoteId, notes_here
from cued.cli.note_views import say_outcome
from cued.notes.lifecycle import confirm


def command(note_id: NoteId, by: By = None, as_json: Json = False) -> None:
    """Say that a note still holds for the code as it is now.

    Example: `cued confirm k3v9x2`
    """
    store = notes_here()
    say_outcome(store, confirm(store, note_id, current_author(by)).id, "Confirmed", as_json)
