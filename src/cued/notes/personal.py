"""Personal notes, which the user keeps for all of their repositories.

Only this module adds one, and only the command line calls it, so nothing that a repository holds can.
"""

import os

from cued.notes.cues import effective_cues
from cued.notes.identity import claim_digest
from cued.notes.note import KINDS, Author, Note
from cued.notes.note_file import format_note
from cued.notes.store import Store
from cued.notes.writing import Saved, attributed, prepare, unused_id
from cued.workspace.errors import CuedError
from cued.workspace.files import write_atomic
from cued.workspace.paths import user_folder
from cued.workspace.privacy import refuse_when_off


def remember_personal(store: Store, draft: Note, author: Author) -> Saved:
    """It sets nothing up in the folder where it runs, which need not be a repository."""
    refuse_when_off()
    if draft.anchors or draft.depends:
        raise CuedError("a personal note holds in every repository, so it takes no anchor; use --path or --command")
    if draft.kind.strip().lower() not in KINDS:
        raise CuedError(f"`{draft.kind}` is not a valid kind; use one of {', '.join(KINDS)}")
    if draft.guard == "block" and author.by != "user":
        raise CuedError("a personal note that blocks takes the user; run this at a terminal, or add --by user")
    replaced = tuple(store.get(old).note.id for old in draft.supersedes)
    note, remarks = prepare(store, attributed(draft._replace(supersedes=replaced, quote=""), author))
    twins = store.triggered("claim", [claim_digest(note)])
    if old := next((twin.note for twin in twins if twin.place == "personal"), None):
        if _effect(old) != _effect(note):
            raise CuedError(f"{old.id} says this already, with other options; change those with `cued edit {old.id}`")
        return Saved(old, False, (*remarks, f"This was already saved as {old.id}."))
    note = note._replace(id=unused_id(store))
    write_atomic(os.path.join(user_folder("config"), "notes", f"{note.id}.md"), format_note(note))
    store.sync(thorough=False)
    said = [f"This repository has the same note as {twin.note.id}, so both may come here." for twin in twins]
    return Saved(note, True, (*remarks, *said))


def _effect(note: Note) -> tuple[object, ...]:
    return note.kind, effective_cues(note), note.guard, note.verify
