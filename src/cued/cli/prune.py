"""`cued prune`."""

from datetime import UTC, datetime
from typing import Annotated

import typer

from cued.cli.author import is_interactive
from cued.cli.common import Json, notes_here, say, say_json, say_table
from cued.features.upkeep.pruning import Usage, prunable
from cued.notes import removal
from cued.notes.judged import judge_all
from cued.notes.note import AUTOMATIC_KINDS, KINDS
from cued.notes.store import Store
from cued.recall.asked import summary
from cued.recall.ranking import doubts_of
from cued.session.ledger import Ledger
from cued.workspace.errors import CuedError
from cued.workspace.text import counted, shortened


def command(
    apply: Annotated[bool, typer.Option("--apply", "--yes", "-y", help="Archive without asking.")] = False,
    archived: Annotated[bool, typer.Option("--archived", help="List the archive.")] = False,
    restore: Annotated[str, typer.Option(metavar="ID", help="Bring a note back from the archive.")] = "",
    as_json: Json = False,
) -> None:
    """Preview, then archive, agents' notes that are gone, replaced, refuted, repeated or long in doubt. Yours stay.

    Example: `cued prune --apply`
    """
    store = notes_here()
    if (apply or restore) and store.workspace.is_sandboxed:
        raise CuedError("the archive cannot be changed from a sandbox; run this in your own terminal")
    if not (restore or archived):
        _prune(store, apply, as_json)
        return
    notes = [removal.restore(store, restore.lower())] if restore else [each.note for each in removal.archived(store)]
    if as_json:
        say_json([{"id": note.id, "text": note.text, "kind": note.kind} for note in notes])
    elif restore:
        say(f"Restored {notes[0].id}.")
    elif notes:
        say_table(("id", "kind", "note"), [(note.id, note.kind, note.text) for note in notes])
    else:
        say("The archive is empty.")


def _prune(store: Store, apply: bool, as_json: bool) -> None:
    with store.checker.batch():
        judged_notes = judge_all(store, store.all(KINDS + AUTOMATIC_KINDS))
        ledger = Ledger(store.workspace, "", "", 0)
        doubtful = [each.stored for each in judged_notes if each.caveat]
        uses = ledger.uses([stored.note.id for stored in doubtful])
        usage = Usage(uses, doubts_of(ledger, doubtful), datetime.now(UTC).date())
        found = prunable(judged_notes, usage, store.checker.holds_on_its_branch)
    if found and not as_json:
        notes = [(each.judged.stored.note, each.reason) for each in found]
        say_table(("id", "why", "note"), [(note.id, reason, shortened(note.text, 80)) for note, reason in notes])
        apply = apply or (is_interactive() and typer.confirm(f"Archive {counted(len(found), 'note')}?"))
    for each in found if apply else ():
        removal.archive(store, each.judged.stored)
    if as_json:
        say_json([summary(each.judged) | {"reason": each.reason, "archived": apply} for each in found])
    elif not found:
        say("Nothing to prune.")
    elif apply:
        say(f"Archived {counted(len(found), 'note')}. `cued prune --restore ID` brings one back.")
    else:
        say("Nothing was changed. `cued prune --apply` archives these.")
