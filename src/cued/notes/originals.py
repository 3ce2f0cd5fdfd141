"""The user's own version of a note that an agent changed, kept so that the change can be undone."""

import os

from cued.notes.identity import content_digest
from cued.notes.note import Note
from cued.notes.note_file import format_note, parse_note
from cued.notes.store import Store, Stored
from cued.workspace.files import list_files, read_text, remove, write_atomic

_FOLDER = "originals"


def is_users(store: Store, stored: Stored) -> bool:
    """Whether it has the user's words or consent in it, or had before an agent changed it."""
    note = stored.note
    has_words = stored.trusted and (note.by == "user" or note.evidence == "user-said" or bool(note.quote))
    return has_words or stored.approved or stored.place == "personal" or os.path.exists(original_file(store, note.id))


def keep_original(store: Store, stored: Stored, changed: Note) -> None:
    """Before an agent's change. Only the first version is kept, since later ones are the agent's."""
    path, old = original_file(store, stored.note.id), stored.note
    is_weakened = content_digest(changed) != content_digest(old) or (changed.revoked and not old.revoked)
    if is_weakened and not store.workspace.is_sandboxed and is_users(store, stored) and not os.path.exists(path):
        write_atomic(path, format_note(stored.note))


def original_of(store: Store, note_id: str) -> Note | None:
    path = original_file(store, note_id)
    return parse_note(read_text(path), note_id) if os.path.isfile(path) else None


def changed_by_agents(store: Store) -> list[str]:
    return sorted(entry.name.removesuffix(".md") for entry in list_files(store.workspace.in_store(_FOLDER), ".md"))


def drop_original(store: Store, note_id: str) -> None:
    if not store.workspace.is_sandboxed:
        remove(original_file(store, note_id))


def original_file(store: Store, note_id: str) -> str:
    return store.workspace.in_store(_FOLDER, f"{note_id}.md")
