"""`cued forget`."""

from typing import Annotated

import typer

from cued.cli.author import By, current_author
from cued.cli.common import Json, note_ids, notes_here, say, say_json, tell
from cued.features.upkeep.forgetting import forget
from cued.notes.lifecycle import refuse_agent_on_guard
from cued.notes.removal import archived


def command(
    wanted_ids: Annotated[
        list[str], typer.Argument(metavar="ID", help="One or more notes, archived ones too.", autocompletion=note_ids)
    ],
    by: By = None,
    as_json: Json = False,
) -> None:
    """Erase a note's text from every file of cued's, for good. No import brings it back.

    To tell agents that a note no longer holds, use `cued revoke` instead. Example: `cued forget k3v9x2`
    """
    store, author = notes_here(), current_author(by)
    in_archive = {stored.note.id: stored for stored in archived(store)}
    chosen = {each.note.id: each for each in (in_archive.get(wanted) or store.get(wanted) for wanted in wanted_ids)}
    for stored in chosen.values():
        refuse_agent_on_guard(stored, author)
    for note_id, stored in chosen.items():
        remarks = forget(store, stored)
        if not as_json:
            say(f"Forgot {note_id}.")
        for remark in remarks:
            tell(remark)
    if as_json:
        say_json({"forgotten": list(chosen)})
