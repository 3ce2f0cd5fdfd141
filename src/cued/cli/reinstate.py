"""`cued reinstate`."""

from cued.cli.author import By, current_author
from cued.cli.common import Json, NoteId, notes_for
from cued.cli.note_views import say_outcome
from cued.notes.judged import WITHDRAWN, judge
from cued.notes.lifecycle import reinstate
from cued.notes.originals import original_of


def command(note_id: NoteId, by: By = None, as_json: Json = False) -> None:
    """Bring back a note that was revoked or superseded, or your version of one that an agent changed.

    Example: `cued reinstate k3v9x2`
    """
    store = notes_for(note_id)
    stored = store.get(note_id)
    is_withdrawn = judge(store, stored).state in WITHDRAWN or original_of(store, stored.note.id)
    done = "Reinstated" if is_withdrawn else "Nothing had withdrawn"
    say_outcome(store, reinstate(store, note_id, current_author(by)).id, done, as_json)
