"""Finding the notes whose cues hold."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cued.code.anchors import parse_ref
from cued.notes.cues import duration_seconds, effective_cues
from cued.notes.store import Store, Stored
from cued.recall.keys import path_keys
from cued.recall.matching import Moment, best_match


class Candidate(NamedTuple):
    stored: Stored
    relevance: float
    reason: str
    cooldown: int = 0  # seconds
    only_if_news: bool = False  # no cue holds; it comes only to say that its state has changed


def candidates(store: Store, moments: Sequence[Moment]) -> list[Candidate]:
    moved = moved_here(store, moments)
    has_words = any(moment.names or moment.similar for moment in moments)
    has_commands = any(moment.invocations for moment in moments)
    found = []
    for stored in store.load(_indexed_ids(store, moments, moved)):
        # Most cues of a note on a file need a prompt or a search, so a read or an edit need not try them.
        cues = [
            c
            for c in effective_cues(stored.note, moved, with_commands=has_commands)
            if has_words or c.path or not (c.symbol or c.semantic)
        ]
        if best := best_match(stored.note.id, cues, moments):
            (relevance, reason), cue = best
            cooldown = duration_seconds(cue.cooldown) if cue.cooldown else 0
            found.append(Candidate(stored, relevance, reason, cooldown or 0))
    return found


def moved_here(store: Store, moments: Sequence[Moment]) -> Mapping[str, str]:
    """The old ref of any anchored code that now lives in these moments' files, or under their names."""
    paths = sorted({path for moment in moments for path in moment.paths})
    names = sorted({name for moment in moments for name in moment.names})
    return store.checker.moved_from(paths, names) if paths or names else {}


def _command_keys(moments: Sequence[Moment]) -> set[str]:
    invocations = {invocation for moment in moments for invocation in moment.invocations}
    words = {word.rpartition("/")[2] for each in invocations for word in (*each.words[:1], *each.written)}
    return words | {"*"} if words else words


def _indexed_ids(store: Store, moments: Sequence[Moment], moved: Mapping[str, str]) -> set[str]:
    keys = {
        "event": {moment.event for moment in moments},
        "path": {key for moment in moments for path in moment.paths + moment.nearby for key in path_keys(path)},
        "symbol": {name for moment in moments for name in moment.names},
        "command": _command_keys(moments),
        "anchor": {parse_ref(old).path for old in moved},
    }
    ids = {note_id for moment in moments for note_id, _ in moment.similar}
    return ids.union(*(store.index.triggered(kind, values) for kind, values in keys.items() if values))
