"""`cued show`."""

from cued.cli.common import Json, NoteId, notes_here, say_json
from cued.cli.note_views import say_note
from cued.notes.exchange import exported
from cued.notes.judged import dated, judge
from cued.recall.asked import summary


def command(note_id: NoteId, as_json: Json = False) -> None:
    """Show one note in full: its state, diff, cues and evidence.

    Example: `cued show k3v9x2`
    """
    store = notes_here()
    judged = dated(store, judge(store, store.get(note_id)))
    if as_json:
        verdicts = [verdict._asdict() for verdict in judged.verdicts]
        say_json(exported(judged) | summary(judged) | {"verdicts": verdicts, "path": judged.stored.path})
    else:
        say_note(judged)
