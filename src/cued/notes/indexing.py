"""Bringing the index up to date with the note files, in batches that each stand alone."""

import contextlib
import os
import time
from collections.abc import Callable, Sequence

from cued.code.anchors import parse_ref
from cued.notes.cues import Trigger, triggers
from cued.notes.index import Folder, Index
from cued.notes.note import CONCLUSION, Note
from cued.workspace.database import transaction
from cued.workspace.errors import CuedError
from cued.workspace.files import list_files, read_text, signature, signatures, write_atomic
from cued.workspace.lean import json, sqlite3
from cued.workspace.outbox import pending
from cued.workspace.paths import Workspace
from cued.workspace.text import well_formed

Progress = Callable[[int, int], None]

_BATCH = 100
_MOST_URGENT = 500
_SEARCHED_BYTES = 16_000
# Outside the caches, an empty file with the name of each guard's or directive's.
_BINDING = "binding"
_SHARE_OF_TIME = 0.4  # of what a hook has left; delivery needs the rest


def update_folder(
    workspace: Workspace,
    index: Index,
    folder: Folder,
    progress: Progress | None = None,
    first: Sequence[str] = (),
    only_urgent: bool = False,
) -> bool:
    """Index what changed in a folder. False if the deadline came first, in which case the next call goes on.

    Guards, directives and the notes that name a path in `first` are urgent, and come before the rest.
    """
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
        if len(names) > _BATCH and stop_at != float("inf"):
            urgent = _urgent(workspace, folder, names, first, stop_at)
            if only_urgent:
                update_files(index, folder, urgent[:_MOST_URGENT])
                return False
            names = list(dict.fromkeys([*urgent, *names]))
        for start in range(0, len(names), _BATCH):
            if start and time.monotonic() > stop_at:
                return False
            if start and progress:
                progress(start, len(names))
            update_files(index, folder, names[start : start + _BATCH])
    elif mark == folder.signature:
        return True
    index.settle(folder, mark, listing)
    return True


def _urgent(workspace: Workspace, folder: Folder, names: list[str], first: Sequence[str], stop_at: float) -> list[str]:
    """Searching a file's bytes is a hundred times quicker than indexing it. Known guards need not even that."""
    listed = {entry.name for entry in list_files(workspace.in_store(_BINDING), "")}
    guards, directives, named = [name for name in names if name in listed], [], []
    paths = [path.lower().encode("utf-8", "replace") for path in first]
    for name in names:
        if time.monotonic() > stop_at:
            break
        with contextlib.suppress(OSError), open(os.path.join(folder.path, name), "rb", buffering=0) as file:
            content = file.read(_SEARCHED_BYTES).lower()
            if b"guard" in content and (b"block" in content or b"caution" in content):
                guards.append(name)
            elif b"directive" in content:
                directives.append(name)
            elif any(path in content for path in paths):
                named.append(name)
    return list(dict.fromkeys(guards + directives + named))


def update_files(index: Index, folder: Folder, names: list[str]) -> None:
    database = index.database
    with transaction(database):
        for name in names:
            _update_file(index, folder, name)
        database.execute("UPDATE folders SET listing = '' WHERE key = ?", (folder.key,))


def drop_vanished_worktrees(index: Index) -> None:
    own = {folder.key for folder in index.folders}
    files = "SELECT key FROM files WHERE folder = ?"
    for key, path in index.database.execute("SELECT key, path FROM folders").fetchall():
        if key not in own and index.database.execute(f"{files} LIMIT 1", (key,)).fetchall() and not os.path.isdir(path):
            with transaction(index.database):
                for (file,) in index.database.execute(files, (key,)).fetchall():
                    _drop(index.database, file)
                index.database.execute("UPDATE folders SET signature = '', listing = '' WHERE key = ?", (key,))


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


def _update_file(index: Index, folder: Folder, name: str) -> None:
    from cued.notes.identity import claim_digest, content_digest, text_digest
    from cued.notes.note_file import MAX_FILE_BYTES, parse_note
    from cued.workspace.lean import hashlib
    from cued.workspace.terms import terms

    database, path = index.database, os.path.join(folder.path, name)
    mark = signature(path)
    query = "SELECT key, note, signature FROM files LEFT JOIN contents ON file = key WHERE folder = ? AND name = ?"
    old = database.execute(query, (folder.key, name)).fetchone()
    note, problem = None, ""
    try:
        text = read_text(path, MAX_FILE_BYTES)
        # A file that was just written has no lasting signature. This stands in, so it is read again but not parsed.
        by_content = f"text {hashlib.blake2b(text.encode(), digest_size=8).hexdigest()}"
        mark = mark if ":" in mark else by_content
        if old and old[1] and old[2] == by_content:
            database.execute("UPDATE files SET signature = ? WHERE key = ?", (mark, old[0]))
            return
        note = parse_note(text, name[: -len(".md")])
    except (CuedError, OSError) as error:
        problem = str(error)
    content = json.dumps(note)
    if old:
        if old[1] == content:
            database.execute("UPDATE files SET signature = ? WHERE key = ?", (mark, old[0]))
            return
        _drop(database, old[0])
    if mark == "absent":
        return
    row = (folder.key, name, mark, note and note.id, problem)
    file = database.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
    if note:
        database.execute("INSERT INTO contents VALUES (?, ?, ?)", (file, content_digest(note), content))
        keys = [(*key, folder.key, note.id, file) for key in {*_keys(note), ("claim", claim_digest(note))}]
        database.executemany("INSERT INTO triggers VALUES (?, ?, ?, ?, ?)", keys)
        if note.guard or note.kind == "directive":
            _list_as_binding(index.workspace, name)
        # A trail's own text only names a place, and conclusions are matched apart.
        own = set() if note.kind in ("trail", CONCLUSION) else {""}
        for semantic in {cue.semantic for cue in note.cues if cue.semantic} | own:
            text = semantic or note.text
            passage = (file, folder.key, note.id, semantic, text_digest(text), text)
            key = database.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?)", passage).lastrowid
            database.execute("INSERT INTO words(rowid, terms) VALUES (?, ?)", (key, " ".join(terms(text))))


def _keys(note: Note) -> set[Trigger]:
    """Those of its cues, and what the gate needs besides to tell that an event cannot concern the note."""
    keys = triggers(note)
    keys.update(("snapshot", stamp.file) for anchor in note.anchors + note.depends for stamp in anchor.stamps)
    if note.kind != CONCLUSION:
        keys.update(("relies", parse_ref(anchor.ref).path) for anchor in note.depends)
        keys.update(("relies", path) for anchor in note.anchors for stamp in anchor.stamps for path in stamp.imports)
    return keys | {("event", cue.event) for cue in note.cues if cue.event == "pre-run" and not cue.command}


def _list_as_binding(workspace: Workspace, name: str) -> None:
    if workspace.is_set_up and not os.path.exists(marker := workspace.in_store(_BINDING, name)):
        with contextlib.suppress(OSError):
            write_atomic(marker, "", durable=False)


def _drop(database: sqlite3.Connection, file: int) -> None:
    database.execute("DELETE FROM words WHERE rowid IN (SELECT key FROM passages WHERE file = ?)", (file,))
    for table in ("passages", "triggers", "contents"):
        database.execute(f"DELETE FROM {table} WHERE file = ?", (file,))
    database.execute("DELETE FROM files WHERE key = ?", (file,))
