"""Bringing the index up to date with the note files, in batches that each stand alone."""

import json
import os
import sqlite3
import time
from collections.abc import Callable

from cued.notes.index import Folder, Index
from cued.workspace.database import transaction
from cued.workspace.errors import CuedError
from cued.workspace.files import read_text, signature, signatures
from cued.workspace.outbox import pending
from cued.workspace.paths import Workspace
from cued.workspace.text import well_formed

Progress = Callable[[int, int], None]

_BATCH = 100
_SHARE_OF_TIME = 0.4  # of what a hook has left; delivery needs the rest


def update_folder(workspace: Workspace, index: Index, folder: Folder, progress: Progress | None = None) -> bool:
    """Index what changed in a folder. False if the deadline came first, in which case the next call goes on."""
    stop_at = time.monotonic() + workspace.time_left() * _SHARE_OF_TIME
    database = index.database
    mark = signature(folder.path)
    on_disk = _files(workspace, folder)
    if not "".join(on_disk).isascii():  # SQLite cannot hold a name that is not UTF-8
        on_disk = {name: mark for name, mark in on_disk.items() if well_formed(name) == name}
    listing = _checksum(on_disk)
    if database.execute("SELECT listing FROM folders WHERE key = ?", (folder.key,)).fetchone() != (listing,):
        known = dict(database.execute("SELECT name, signature FROM files WHERE folder = ?", (folder.key,)))
        names = [*(known.keys() - on_disk.keys()), *(name for name in on_disk if known.get(name) != on_disk[name])]
        for start in range(0, len(names), _BATCH):
            if start and time.monotonic() > stop_at:
                return False
            if start and progress:
                progress(start, len(names))
            update_files(index, folder, names[start : start + _BATCH])
    elif mark == folder.signature:
        return True
    database.execute("UPDATE folders SET signature = ?, listing = ? WHERE key = ?", (mark, listing, folder.key))
    return True


def update_files(index: Index, folder: Folder, names: list[str]) -> None:
    database = index.database
    with transaction(database):
        changed = [_update_file(database, folder, name) for name in names]
        database.execute("UPDATE folders SET listing = '' WHERE key = ?", (folder.key,))
        if any(changed):
            database.execute("UPDATE folders SET generation = ? WHERE key = ?", (os.urandom(6).hex(), folder.key))


def drop_vanished_worktrees(index: Index) -> None:
    own = {folder.key for folder in index.folders}
    for key, path in index.database.execute("SELECT key, path FROM folders WHERE generation != ''").fetchall():
        if key not in own and not os.path.isdir(path):
            with transaction(index.database):
                for (file,) in index.database.execute("SELECT key FROM files WHERE folder = ?", (key,)).fetchall():
                    _drop(index.database, file)
                index.database.execute(
                    "UPDATE folders SET signature = '', listing = '', generation = '' WHERE key = ?", (key,)
                )


def _files(workspace: Workspace, folder: Folder) -> dict[str, str]:
    if folder.place == "outbox":
        return {entry.name: signature(entry) for entry in pending(workspace, "notes", ".md")}
    if folder.place == "shared" and workspace.shared_folder("notes") is None:
        return {}
    found = signatures(folder.path, ".md")
    found.pop("README.md", None)
    return found


def _checksum(files: dict[str, str]) -> str:
    """Stands for the whole listing, so that an unchanged folder needs no row read."""
    import hashlib

    return (
        hashlib.sha256(" ".join([*files, *files.values()]).encode("utf-8", "replace")).hexdigest() if files else "none"
    )


def _update_file(database: sqlite3.Connection, folder: Folder, name: str) -> bool:
    """Returns whether the file's content differs from what the index had."""
    from cued.notes.cues import triggers
    from cued.notes.identity import claim_digest, content_digest, text_digest
    from cued.notes.note_file import MAX_FILE_BYTES, parse_note
    from cued.workspace.terms import terms

    path = os.path.join(folder.path, name)
    mark = signature(path)
    note, problem = None, ""
    try:
        note = parse_note(read_text(path, MAX_FILE_BYTES), name[: -len(".md")])
    except (CuedError, OSError) as error:
        problem = str(error)
    content = json.dumps(note)
    query = "SELECT key, note FROM files LEFT JOIN contents ON file = key WHERE folder = ? AND name = ?"
    if old := database.execute(query, (folder.key, name)).fetchone():
        if old[1] == content:
            database.execute("UPDATE files SET signature = ? WHERE key = ?", (mark, old[0]))
            return False
        _drop(database, old[0])
    if mark == "absent":
        return True
    row = (folder.key, name, mark, note and note.id, problem)
    file = database.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
    if note:
        database.execute("INSERT INTO contents VALUES (?, ?, ?)", (file, content_digest(note), content))
        keys = [(*key, folder.key, note.id, file) for key in {*triggers(note), ("claim", claim_digest(note))}]
        database.executemany("INSERT INTO triggers VALUES (?, ?, ?, ?, ?)", keys)
        # A trail's own text only names a place, so it is found by its cues alone.
        for semantic in {cue.semantic for cue in note.cues if cue.semantic} | ({""} if note.kind != "trail" else set()):
            text = semantic or note.text
            passage = (file, folder.key, note.id, semantic, text_digest(text), text)
            key = database.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?)", passage).lastrowid
            database.execute("INSERT INTO words(rowid, terms) VALUES (?, ?)", (key, " ".join(terms(text))))
    return True


def _drop(database: sqlite3.Connection, file: int) -> None:
    database.execute("DELETE FROM words WHERE rowid IN (SELECT key FROM passages WHERE file = ?)", (file,))
    for table in ("passages", "triggers", "contents"):
        database.execute(f"DELETE FROM {table} WHERE file = ?", (file,))
    database.execute("DELETE FROM files WHERE key = ?", (file,))
