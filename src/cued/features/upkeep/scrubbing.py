"""Applying today's redaction to what earlier releases stored."""

import binascii
import os
import time
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from cued.code.anchors import parse_ref
from cued.features.upkeep.holdings import HOLDINGS, Holding
from cued.features.upkeep.rewriting import drop_program_names, drop_rows, purge_caches, rewrite_file, would_change
from cued.notes.note import AUTOMATIC_KINDS, CONCLUSION, KINDS
from cued.notes.store import Store
from cued.workspace.config import Config
from cued.workspace.errors import CuedError
from cued.workspace.files import changed_at, read_text, remove, write_atomic
from cued.workspace.privacy import holds_secrets, is_ignored
from cued.workspace.records import RecordFile
from cued.workspace.redaction import redact, redact_certain, redact_source

_EDITION = "2"  # raised when the rules find more, so that every file is read again
_MARKER = "scrubbed"


class Scrubbed(NamedTuple):
    cleaned: Counter[str]  # files, by what they hold
    left: list[str]  # records that may hold a secret, and that only their owner may change


def scrub(store: Store, config: Config) -> Scrubbed:
    """After the first time, only what was written since is read, in case an older cued still runs here."""
    workspace, started = store.workspace, time.time()
    edition = f"{_EDITION}-{binascii.crc32(ascii(config.ignored_paths).encode()):08x}"
    since = _last_scrub(workspace.in_store(_MARKER), edition)
    result = Scrubbed(Counter(), [])
    for holding in HOLDINGS:
        files = [file for file in holding.files(workspace) if _changed_since(file.path, since)]
        if holding.form == "source":
            result.cleaned.update(holding.what for _ in _scrub_snapshots(store, config, holding, files))
        elif holding.form == "table" and not since:
            for file in files:
                drop_rows(
                    file.path, lambda column, value: column not in ("session", "agent") and _cleaned(value) != value
                )
        elif holding.form in ("note", "json", "lines"):
            for file in files:
                _scrub_file(store, holding, file, result)
    # After the snapshots, whose paths only the notes know.
    for stored in store.all([CONCLUSION]) if config.ignored_paths else ():
        if any(is_ignored(config, parse_ref(anchor.ref).path) for anchor in stored.note.anchors):
            store.delete(stored)
            result.cleaned[CONCLUSION] += 1
    if result.cleaned or not since:
        store.sync()
        drop_program_names(workspace)
        purge_caches(store, of_code_too=not since)
    write_atomic(workspace.in_store(_MARKER), f"{edition} {started}\n")
    return result


def _scrub_file(store: Store, holding: Holding, file: RecordFile, result: Scrubbed) -> None:
    edit = redact_certain if holding.is_authored else _cleaned
    if not would_change(holding, file, _cleaned):
        return
    # A guard's cue or a check would stop working, and a shared file is in the user's own work tree.
    notes = store.load([os.path.basename(file.path)[: -len(".md")]]) if holding.form == "note" else []
    is_delicate = any(each.note.guard or edit(each.note.verify) != each.note.verify for each in notes)
    if file.place != "shared" and not is_delicate and rewrite_file(store.workspace, holding, file, edit):
        result.cleaned[holding.what] += 1
    if holding.is_authored and would_change(holding, file, _cleaned):
        result.left.append(holding.name_of(file.path))


def _scrub_snapshots(store: Store, config: Config, holding: Holding, files: list[RecordFile]) -> Iterator[str]:
    """Yields each one that changed. A snapshot is named by its content, so only the notes know its path."""
    anchors = (
        anchor for each in store.all(KINDS + AUTOMATIC_KINDS) for anchor in each.note.anchors + each.note.depends
    )
    paths = {stamp.file: parse_ref(anchor.ref).path for anchor in anchors for stamp in anchor.stamps}
    for file in holding.files(store.workspace):
        path = paths.get(os.path.basename(file.path), "")
        if is_ignored(config, path) or holds_secrets(path):
            remove(file.path)
            yield file.path
        elif file in files and (cleaned := redact_source(_text_or_nothing(file.path), path)).found:
            write_atomic(file.path, cleaned.text, durable=False)
            yield file.path


@lru_cache(maxsize=10_000)  # a journal says the same paths and words again and again
def _cleaned(text: str) -> str:
    return redact(text).text


def _last_scrub(marker: str, edition: str) -> float:
    """Zero if the rules, or the paths that are ignored, were others then."""
    then, _, moment = _text_or_nothing(marker).strip().partition(" ")
    return float(moment) if then == edition and moment.replace(".", "", 1).isdigit() else 0.0


def _changed_since(path: str, moment: float) -> bool:
    try:
        return changed_at(os.stat(path)) / 1e9 >= moment - 2  # some file systems keep no finer time
    except FileNotFoundError:
        return False


def _text_or_nothing(path: str) -> str:
    try:
        return read_text(path)
    except (OSError, CuedError):
        return ""
