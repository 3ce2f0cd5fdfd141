"""One import, from its sources to what it added and dropped."""

import json
import os
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import NamedTuple

from cued.code.mentions import Mentions
from cued.features.importing.documents import Document, drafts_in, kept_apart, outdated
from cued.features.importing.sessions import Replayed, replay
from cued.features.importing.sources import ImportSources
from cued.notes.copies import MEMORY, whereabouts
from cued.notes.exchange import MAX_IMPORT_BYTES, Imported, import_notes, parse_lines
from cued.notes.note import Author, Note
from cued.notes.store import Store, Stored
from cued.recall.similarity import warm
from cued.workspace.config import load_config
from cued.workspace.errors import CuedError
from cued.workspace.files import read_text, write_atomic
from cued.workspace.loading import text_if_readable
from cued.workspace.text import counted

ShowProgress = Callable[[str], AbstractContextManager[Callable[[int, int], None]]]


class ImportResult(NamedTuple):
    notes: Imported
    dropped: list[Stored]
    sessions: list[Replayed]


def run_import(
    store: Store, sources: ImportSources, author: Author, dry_run: bool, progress: ShowProgress
) -> ImportResult:
    workspace = store.workspace
    problems: list[str] = []
    drafts = [pair for path in sources.exports for pair in parse_lines(_text_of(path), problems)]
    passages, dropped = _read_documents(store, sources.documents, problems)
    dropped += _of_deleted_files(store) if sources.is_everything else []
    if not dry_run:
        for stored in dropped:  # first, as a passage whose cues have changed comes anew
            store.delete(stored)
    with progress("Looking for new notes" if dry_run else "Importing notes") as advance:
        notes = import_notes(store, drafts + passages, author, dry_run, advance)
    remarks = list(notes.remarks)
    sessions = _replayed(store, sources, dry_run, progress, problems, remarks)
    if not dry_run:
        if workspace.is_set_up and not workspace.is_sandboxed:
            for memory in (each for each in sources.documents if each.is_memory and each.loaded_by):
                write_atomic(whereabouts(workspace, memory.name), os.path.abspath(memory.path))
        with progress("Embedding notes") as advance:
            warm(store, load_config(workspace), advance)
    return ImportResult(notes._replace(problems=problems + notes.problems, remarks=remarks), dropped, sessions)


def _read_documents(
    store: Store, documents: list[Document], problems: list[str]
) -> tuple[list[tuple[str, Note]], list[Stored]]:
    drafts: list[tuple[str, Note]] = []
    dropped: list[Stored] = []
    mentions = Mentions(store.workspace)
    for document in documents:
        try:
            rules = [note for _, note in drafts if note.cues]
            found = [(where, kept_apart(store, note, rules)) for where, note in drafts_in(store, document, mentions)]
        except (CuedError, OSError) as error:
            problems.append(str(error))
            continue
        drafts += found
        dropped += outdated(store, document.name, [note for _, note in found])
    return drafts, dropped


def _of_deleted_files(store: Store) -> list[Stored]:
    workspace = store.workspace
    dropped = []
    for source in store.index.values("source"):
        if source.startswith(MEMORY):
            places = list(filter(None, [text_if_readable(whereabouts(workspace, source))]))
        else:
            places = [os.path.join(root, source) for root in (workspace.root, workspace.main_root)]
        if places and not any(map(os.path.exists, places)):
            dropped += [stored for stored in outdated(store, source, []) if stored.note.loaded_by]
    return dropped


def _replayed(
    store: Store, sources: ImportSources, dry_run: bool, progress: ShowProgress, problems: list[str], remarks: list[str]
) -> list[Replayed]:
    workspace, config = store.workspace, load_config(store.workspace)
    if sources.transcripts and not dry_run:
        if workspace.is_sandboxed:
            problems.append("past sessions cannot be imported from a sandbox; run this in your own terminal")
            return []
        workspace.set_up()
    sessions = []
    skipped: Counter[str] = Counter()
    with progress("Reading past sessions") as advance:
        for done, (harness, path) in enumerate(sources.transcripts):
            advance(done, len(sources.transcripts))
            try:
                sessions.append(replay(store, config, path, harness.read_transcript(path, skipped), dry_run))
            except (CuedError, OSError) as error:
                problems.append(f"{path} could not be read: {error}")
    if skipped["broken"]:
        remarks.append(f"Skipped {counted(skipped['broken'], 'broken row')} of the transcripts.")
    return [session for session in sessions if session.events]


def _text_of(path: str) -> str:
    text = read_text(sys.stdin.fileno() if path == "-" else path, MAX_IMPORT_BYTES)
    if text.strip() and "{" not in text:
        name = "the input" if path == "-" else path
        raise CuedError(f"{name} is not an export or a transcript; to import plain text, give the file a .md name")
    with suppress(ValueError, RecursionError):
        if text.lstrip().startswith("["):  # as `jq --slurp` and most other programs write records
            return "\n".join(map(json.dumps, json.loads(text)))
    return text
