"""Finding the notes whose cues hold."""

from collections.abc import Mapping, Sequence
from functools import cache

from cued.code.anchors import parse_ref
from cued.notes.cues import duration_seconds, effective_cues
from cued.notes.store import Store, Stored
from cued.recall.keys import path_keys
from cued.recall.matching import Occurrence, best_match
from cued.workspace.tuples import NamedTuple


class Candidate(NamedTuple):
    stored: Stored
    relevance: float
    reason: str
    cooldown: int = 0  # seconds
    only_if_news: bool = False  # no cue holds; it comes only to say that its state has changed


def candidates(store: Store, occurrences: Sequence[Occurrence]) -> list[Candidate]:
    moved = moved_here(store, occurrences)
    has_words = any(occurrence.names or occurrence.similar for occurrence in occurrences)
    has_commands = any(occurrence.invocations for occurrence in occurrences)
    # The notes on one file have the same cues, and only a likeness to the prompt tells one note from another.
    match = cache(lambda note_id, cues: best_match(note_id, cues, occurrences))
    found = []
    for stored in store.load(_indexed_ids(store, occurrences, moved)):
        # Most cues of a note on a file need a prompt or a search, so a read or an edit need not try them.
        cues = [
            c
            for c in effective_cues(stored.note, moved, with_commands=has_commands)
            if has_words or c.path or not (c.symbol or c.semantic)
        ]
        if best := match(stored.note.id if has_words else "", tuple(cues)):
            (relevance, reason), cue = best
            cooldown = duration_seconds(cue.cooldown) if cue.cooldown else 0
            found.append(Candidate(stored, relevance, reason, cooldown or 0))
    return found


def moved_here(store: Store, occurrences: Sequence[Occurrence]) -> Mapping[str, str]:
    """The old ref of any anchored code that now lives in these occurrences' files, or under their names."""
    paths = sorted({path for occurrence in occurrences for path in occurrence.paths})
    names = sorted({name for occurrence in occurrences for name in occurrence.names})
    return store.checker.moved_from(paths, names) if paths or names else {}


def _command_keys(occurrences: Sequence[Occurrence]) -> set[str]:
    invocations = {invocation for occurrence in occurrences for invocation in occurrence.invocations}
    words = {word.rpartition("/")[2] for each in invocations for word in (*each.words[:1], *each.written)}
    return words | {"*"} if words else words


def _indexed_ids(store: Store, occurrences: Sequence[Occurrence], moved: Mapping[str, str]) -> set[str]:
    keys = {
        "event": {occurrence.event for occurrence in occurrences},
        "path": {
            key
            for occurrence in occurrences
            for path in occurrence.paths + occurrence.nearby
            for key in path_keys(path)
        },
        "symbol": {name for occurrence in occurrences for name in occurrence.names},
        "command": _command_keys(occurrences),
        "anchor": {parse_ref(old).path for old in moved},
    }
    ids = {note_id for occurrence in occurrences for note_id, _ in occurrence.similar}
    return ids.union(*(store.index.triggered(kind, values) for kind, values in keys.items() if values))
