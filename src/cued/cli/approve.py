"""`cued approve`."""

import typer

from cued.cli.author import is_interactive, require_user
from cued.cli.common import Json, NoteId, Yes, notes_here
from cued.cli.note_views import say_note, say_outcome
from cued.notes.judged import judge
from cued.notes.writing import record_approval


def command(note_id: NoteId, yes: Yes = False, as_json: Json = False) -> None:
    """Trust this exact content of a note on this machine: its label counts, its check may run, its guard may block.

    Example: `cued approve k3v9x2`
    """
    require_user("approving a note")
    store = notes_here()
    stored = store.get(note_id)
    if not as_json:
        say_note(judge(store, stored))
    if is_interactive() and not yes and not as_json:
        typer.confirm("\nApprove it?", abort=True)
    record_approval(store, stored.note)
    say_outcome(store, stored.note.id, "Approved", as_json)
