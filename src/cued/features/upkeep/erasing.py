"""Forgetting a whole session, or a text wherever it stands. What will go is worked out first, to be shown."""

import contextlib
import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from cued.features.progress import sightings
from cued.features.upkeep.drafts import remove_drafts
from cued.features.upkeep.holdings import HOLDINGS, Holding
from cued.features.upkeep.rewriting import (
    FORGOTTEN,
    drop_program_names,
    drop_rows,
    purge_caches,
    rewrite_file,
    would_change,
)
from cued.features.upkeep.session_parts import without_session
from cued.notes.note import AUTOMATIC_KINDS
from cued.notes.note_file import parse_note
from cued.notes.originals import is_users
from cued.notes.removal import erase, mark_session_forgotten
from cued.notes.store import Store, Stored
from cued.notes.writing import record_approval
from cued.session import journal
from cued.session.hushing import hush_file
from cued.workspace.database import locked
from cued.workspace.errors import CuedError
from cued.workspace.faults import drop_faults
from cued.workspace.files import file_name_for, list_files, read_text, remove, write_atomic
from cued.workspace.paths import Workspace
from cued.workspace.records import RecordFile
from cued.workspace.text import shortened

SHORTEST_TEXT, LONGEST_TEXT = 4, 10_000
_SHORTEST_START = 8  # of a text that was stored cut short


class Erasure(NamedTuple):
    """What will happen to one file."""

    what: str
    is_whole: bool  # the record goes, and not only some words in it
    is_users: bool  # an agent may not ask for this
    carry_out: Callable[[], object]
    is_shared: bool = False
    detail: str = ""


class ErasurePlan(NamedTuple):
    erasures: list[Erasure]
    finish: Callable[[], list[str]]  # clears what is derived, and returns remarks


def plan_for_text(store: Store, text: str) -> ErasurePlan:
    """Letter case and spacing may differ."""
    if not SHORTEST_TEXT <= len(text := text.strip()) <= LONGEST_TEXT:
        raise CuedError(f"--matching takes from {SHORTEST_TEXT} to {LONGEST_TEXT:,} characters")
    pattern = re.compile(r"\s+".join(map(re.escape, text.split())), re.IGNORECASE)

    def edit(words: str) -> str:
        words = pattern.sub(FORGOTTEN, words)
        cut = words.removesuffix("…")
        at = cut.rfind(text[:_SHORTEST_START])
        return cut[:at] + FORGOTTEN if at >= 0 and cut != words and text.startswith(cut[at:]) else words

    def finish() -> list[str]:
        _clear_derived(store, lambda _, value: bool(pattern.search(value)), pattern)
        return [f"{path} still holds it; edit or delete that file." for path in _holding(store, text)]

    found = (each for holding in HOLDINGS for each in _with_text(store, holding, edit))
    return ErasurePlan(list(found), finish)


def plan_for_session(store: Store, session: str) -> ErasurePlan:
    def finish() -> list[str]:
        remove(store.workspace.in_store("cache", sightings.FOLDER, file_name_for(session)))
        remove(hush_file(store.workspace, session))
        mark_session_forgotten(store.workspace, session)
        _clear_derived(store, lambda column, value: column == "session" and value in (session, f"imported {session}"))
        for file in list_files(store.workspace.in_store("cache"), ".db"):
            if file.name.startswith("clients-"):  # which is not made again, and names the session of an MCP call
                drop_rows(file.path, lambda _, value: session in value)
        return []

    times = {entry.time for entry in journal.read_entries(journal.session_file(store.workspace, session))}
    found = (_of_session(store, h, file, session, times) for h in HOLDINGS for file in h.files(store.workspace))
    return ErasurePlan(list(filter(None, found)), finish)


def session_named(workspace: Workspace, wanted: str) -> str:
    """From its id, the start of that, or `last`. An imported session has no journal, so any other id stands."""
    if not (wanted := wanted.strip()):
        raise CuedError("--session takes a session's id, or `last`")
    files = journal.session_files(workspace)
    if wanted == "last":
        files = [path for path in files if any(entry.kind != "call" for entry in journal.read_entries(path))][:1]
    elif os.path.exists(journal.session_file(workspace, wanted)):
        return wanted
    else:
        is_telling = len(wanted) >= _SHORTEST_START
        files = [path for path in files if is_telling and os.path.basename(path).startswith(file_name_for(wanted))]
    ids = [next((entry.session for entry in journal.read_entries(path)), wanted) for path in files]
    if len(ids) > 1:
        raise CuedError(f"`{wanted}` could be {', '.join(ids[:5])}; give the whole id")
    return ids[0] if ids else wanted


def _with_text(store: Store, holding: Holding, edit: Callable[[str], str]) -> Iterator[Erasure]:
    for file in holding.files(store.workspace) if holding.form in ("note", "json", "lines", "source") else ():
        if not would_change(holding, file, edit):
            continue
        rewrite = partial(rewrite_file, store.workspace, holding, file, edit)
        found = Erasure(holding.name_of(file.path), False, file.place == "shared", rewrite, file.place == "shared")
        if holding.form == "source":
            yield found._replace(is_whole=True, carry_out=partial(remove, file.path))
        elif holding.form != "note":
            yield found._replace(
                is_users=found.is_users or (holding.is_authored and "user-said" in read_text(file.path))
            )
        elif (stored := _note_in(store, file)).note.kind in AUTOMATIC_KINDS and not found.is_shared:
            yield found._replace(is_whole=True, carry_out=partial(_erase, store, stored))
        else:
            carry_out = partial(_rewrite_note, store, stored, rewrite)
            yield found._replace(
                is_users=found.is_users or holding.is_personal or is_users(store, stored), carry_out=carry_out
            )


def _of_session(store: Store, holding: Holding, file: RecordFile, session: str, times: set[float]) -> Erasure | None:
    whole = Erasure(holding.name_of(file.path), True, False, partial(remove, file.path))
    if file.path == journal.session_file(store.workspace, session):
        entries = list(journal.read_entries(file.path))
        first = next((entry.text for entry in entries if entry.typed), "")
        return whole._replace(detail=f"{len(entries):,} events" + (first and f", from “{shortened(first, 60)}”"))
    if (
        file.place == "shared"
        or holding.is_personal
        or holding.form not in ("note", "json", "lines")
        or holding.what == "journal"
    ):
        return None
    with contextlib.suppress(CuedError, ValueError, TypeError, LookupError, AttributeError, FileNotFoundError):
        content = read_text(file.path)
        if holding.form == "note":
            if session not in content or (stored := _note_in(store, file)).note.session != session:
                return None
            carry_out, detail = partial(_erase, store, stored), shortened(stored.note.question or stored.note.text, 80)
            return whole._replace(is_users=is_users(store, stored), carry_out=carry_out, detail=detail)
        change = partial(without_session, holding, session, times)
        if (rest := change(content)) != content:
            carry_out = partial(_replace, store.workspace, holding, file.path, change)
            return whole._replace(is_whole=not rest, is_users='"user-said"' in content, carry_out=carry_out)
    return None


def _replace(workspace: Workspace, holding: Holding, path: str, change: Callable[[str], str]) -> None:
    """The file is read again, since it may have changed while the plan was shown."""
    with locked(workspace, holding.lock), contextlib.suppress(FileNotFoundError):
        if rest := change(read_text(path)):
            write_atomic(path, rest)
        else:
            remove(path)


def _note_in(store: Store, file: RecordFile) -> Stored:
    note = parse_note(read_text(file.path), os.path.basename(file.path)[: -len(".md")])
    known = [stored for stored in store.load([note.id]) if stored.path == file.path]
    return known[0] if known else Stored(note, file.place, file.path, file.place == "private")


def _erase(store: Store, stored: Stored) -> None:
    erase(store, stored)
    store.checker.forget(stored.note.anchors + stored.note.depends, store)


def _rewrite_note(store: Store, stored: Stored, rewrite: Callable[[], bool]) -> None:
    if rewrite() and stored.approved:
        record_approval(store, store.get(stored.note.id).note)


def _clear_derived(store: Store, must_go: Callable[[str, str], bool], text: re.Pattern[str] | None = None) -> None:
    for holding in HOLDINGS:
        for file in holding.files(store.workspace) if holding.form == "table" else ():
            drop_rows(file.path, must_go)
    store.sync()
    purge_caches(store, of_code_too=bool(text))
    drop_program_names(store.workspace)
    drop_faults(store.workspace)
    remove_drafts(store.workspace, holding=text)


def _holding(store: Store, text: str) -> Iterator[str]:
    """A last look at the raw bytes, for a damaged record, or one that had to be left."""
    wanted = text.encode("utf-8", "replace").lower()
    for holding in HOLDINGS:
        for file in holding.files(store.workspace) if holding.form in ("note", "json", "lines") else ():
            with contextlib.suppress(FileNotFoundError), open(file.path, "rb") as opened:
                if wanted not in FORGOTTEN.encode() and wanted in opened.read().lower():
                    yield file.path
