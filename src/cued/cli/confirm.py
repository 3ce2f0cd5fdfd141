"""`cued confirm`."""

from typing import Annotated

import typer

from cued.cli.author import By, current_author
from cued.cli.common import Json, notes_here, say_json
from cued.cli.note_views import say_outcome
from cued.notes.judged import judge
from cued.notes.lifecycle import confirm
from cued.recall.asked import summary


def command(
    note_ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Ids, or their starts.")],
    by: By = None,
    as_json: Json = False,
) -> None:
    """Say that notes still hold for the code as it is now.

    Example: `cued confirm k3v9x2`
    """
    store = notes_here()
    ids, author = [store.get(each).note.id for each in note_ids], current_author(by)
    is_listed = as_json and len(ids) > 1
    for note_id in ids:
        confirm(store, note_id, author)
        if not is_listed:
            say_outcome(store, note_id, "Confirmed", as_json)
    if is_listed:
        say_json([summary(judge(store, store.get(note_id))) for note_id in ids])
