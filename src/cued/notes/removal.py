"""Taking notes out of the store, for now or for good, and moving the outbox's records in."""

import os
from collections.abc import Callable

from cued.notes.index import Row
from cued.notes.note import Note
from cued.notes.note_file import parse_note
from cued.notes.standing import check_file
from cued.notes.store import FORGET, Store, Stored
from cued.notes.writing import declined_marker, redacted, rewrite, write_new
from cued.workspace.database import locked
from cued.workspace.errors import CuedError
from cued.workspace.files import list_files, read_text, remove, write_atomic
from cued.workspace.outbox import pending


def erase(store: Store, stored: Stored) -> None:
    """Delete every file of a note, and keep only a hash of its text so that no import brings it back."""
    note, workspace = stored.note, store.workspace
    with locked(workspace, "notes"):
        paths = [row.path for row in store.index.rows([note.id])]
        if workspace.is_sandboxed:
            for path in paths:
                if not path.startswith(os.path.join(workspace.store, "")):
                    remove(path)
            paths.append(write_new(store, Note("To be forgotten.", note.id, source=FORGET)))
        else:
            write_atomic(declined_marker(store, note.text), "")
            for path in [*paths, check_file(store, note.id), workspace.in_store("approvals", note.id)]:
                remove(path)
            remove(_archive_file(store, note.id))
        store.reindex(paths)


def archive(store: Store, stored: Stored) -> None:
    with locked(store.workspace, "notes"):
        write_atomic(_archive_file(store, stored.note.id), read_text(stored.path))
        write_atomic(declined_marker(store, stored.note.text), "")
        store.delete(stored)


def archived(store: Store) -> list[Stored]:
    files = sorted(list_files(store.workspace.in_store("archive"), ".md"), key=lambda entry: entry.name)
    return [Stored(parse_note(read_text(f.path), f.name[: -len(".md")]), "private", f.path, True) for f in files]


def restore(store: Store, note_id: str) -> Note:
    with locked(store.workspace, "notes"):
        stored = next((each for each in archived(store) if each.note.id == note_id), None)
        if stored is None:
            raise CuedError(f"there is no archived note `{note_id}`; `cued prune --archived` lists them")
        path = store.workspace.in_store("notes", os.path.basename(stored.path))
        write_atomic(path, read_text(stored.path))
        remove(stored.path)
        remove(declined_marker(store, stored.note.text))
        store.reindex([path])
    return stored.note


def collect_outbox(store: Store, is_typed: Callable[[Note], bool]) -> list[Stored]:
    """Move the outbox's notes into the store. Returns the notes that it asks to have forgotten."""
    to_forget: list[Stored] = []
    if not pending(store.workspace, "notes", ".md"):
        return to_forget
    with locked(store.workspace, "notes"), locked(store.workspace, "notes", outbox=True):
        store.sync(thorough=False)
        for entry in pending(store.workspace, "notes", ".md"):
            store.workspace.check_time("moving notes in from the outbox")
            rows = list(store.index.rows([entry.name[: -len(".md")]]))
            if not rows or rows[-1].path != entry.path:
                continue  # a broken record stays where it is
            to_forget += _collect(store, rows, is_typed)
            remove(entry.path)
            store.reindex([entry.path])
    return to_forget


def _collect(store: Store, rows: list[Row], is_typed: Callable[[Note], bool]) -> list[Stored]:
    written = rows[-1].note
    original = store.stored(rows[0]) if len(rows) > 1 else None
    if original and original.blocks:
        return []
    if written.source == FORGET:
        return [original] if original else []
    note = store.get(written.id).note
    note = redacted(note._replace(quote=written.quote) if written.quote and is_typed(written) else note)[0]
    if original:
        rewrite(store, original, note)
    else:
        store.reindex([write_new(store, note)])
    return []


def _archive_file(store: Store, note_id: str) -> str:
    return store.workspace.in_store("archive", f"{note_id}.md")
