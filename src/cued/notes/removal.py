"""Taking notes out of the store, for now or for good."""

import os
from contextlib import nullcontext

from cued.notes.identity import text_digest
from cued.notes.judged import check_file, judge, replaced_file
from cued.notes.note import Author, Note
from cued.notes.note_file import parse_note
from cued.notes.originals import is_users, original_file
from cued.notes.outbox import FORGET
from cued.notes.store import Store, Stored
from cued.notes.writing import declined_marker, write_new
from cued.workspace.database import locked
from cued.workspace.errors import CuedError
from cued.workspace.files import list_files, read_text, remove, write_atomic
from cued.workspace.paths import Workspace


def refuse_agent_erasing(store: Store, stored: Stored, author: Author) -> None:
    if author.by != "user" and (stored.place == "shared" or is_users(store, stored)):
        note_id = stored.note.id
        raise CuedError(
            f"{note_id} is the user's, so only they can forget it; `cued revoke {note_id}` withdraws it, "
            "and can be undone"
        )


def erase(store: Store, stored: Stored, is_locked: bool = False) -> None:
    """Delete every file of a note, and keep only a hash of its text so that no import brings it back."""
    note, workspace = stored.note, store.workspace
    with nullcontext() if is_locked else locked(workspace, "notes"):
        rows = list(store.index.rows([note.id]))
        paths = [row.path for row in rows]
        if workspace.is_sandboxed:
            if any(row.place != "outbox" and is_users(store, store.stored(row)) for row in rows):
                raise CuedError(f"{note.id} cannot be forgotten from a sandbox; run this in your own terminal")
            for row in rows:
                if row.place != "private":
                    remove(row.path)
            paths.append(write_new(store, Note("To be forgotten.", note.id, source=FORGET)))
        else:
            for old in store.load(note.supersedes):  # whose claim would count as true again
                if judge(store, old).successor == note.id:
                    write_atomic(replaced_file(store, old.note.id), note.id)
            write_atomic(declined_marker(store, note.text), "")
            beside = (check_file, replaced_file, original_file, _archive_file)
            for path in [*paths, *(file(store, note.id) for file in beside), workspace.in_store("approvals", note.id)]:
                remove(path)
        store.reindex(paths)


def mark_session_forgotten(workspace: Workspace, session: str) -> None:
    write_atomic(_session_marker(workspace, session), "")


def is_forgotten_session(workspace: Workspace, session: str) -> bool:
    """Its client still has the transcript, from which no import may bring it back."""
    return os.path.exists(_session_marker(workspace, session))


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


def _session_marker(workspace: Workspace, session: str) -> str:
    return workspace.in_store("declined", f"session-{text_digest(session)}")


def _archive_file(store: Store, note_id: str) -> str:
    return store.workspace.in_store("archive", f"{note_id}.md")
