"""`cued verify`."""

from typing import Annotated

import typer

from cued.cli.author import is_interactive
from cued.cli.common import Json, NoteId, notes_here, say, say_json
from cued.notes.judged import judge
from cued.notes.verifying import verify
from cued.notes.writing import record_approval
from cued.recall.asked import summary
from cued.workspace.config import load_config
from cued.workspace.text import one_line


def command(
    note_id: NoteId,
    timeout: Annotated[float, typer.Option(min=0.1, metavar="SECONDS", help="Stop the check after this long.")] = 120,
    as_json: Json = False,
) -> None:
    """Run a note's check from the root of the checkout, and record the result. Exits 1 unless it passes.

    Example: `cued verify k3v9x2`
    """
    store = notes_here()
    stored = store.get(note_id)
    note = stored.note
    if note.verify and not stored.trusted and is_interactive() and not as_json:
        say(f"{note.id} came with the repository{f', and is a {note.guard} guard' if note.guard else ''}:")
        say(f"  {one_line(note.text)}\nIts check is:\n  {note.verify}")
        typer.confirm("Approve this note and run that?", abort=True)
        record_approval(store, note)
        stored = store.get(note.id)
    result = verify(store, load_config(store.workspace), stored, timeout)
    judged = judge(store, store.get(note.id))
    if as_json:
        say_json(summary(judged) | result._asdict())
    else:
        if result.outcome != "passed" and result.output.strip():
            say(result.output.rstrip())
        verb = "gave no result" if result.outcome == "unknown" else result.outcome
        say(f"The check of {note.id} {verb}: {result.detail}. The note is {judged.state}, {judged.evidence}.")
    raise typer.Exit(int(result.outcome != "passed"))
