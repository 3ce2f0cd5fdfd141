"""Notes that someone asked for, outside any window's ledger."""

import time
from collections.abc import Iterable

from cued.notes.cues import bare_name
from cued.notes.judged import WITHDRAWN, JudgedNote, judge
from cued.notes.store import Store
from cued.recall.candidates import Candidate, candidates
from cued.recall.matching import Occurrence
from cued.recall.ranking import worth
from cued.workspace.config import Config
from cued.workspace.lean.typing import Any


def recall(store: Store, config: Config, query: str, limit: int = 10, strict: bool = False) -> list[JudgedNote]:
    """The notes that bear on a question, the best first. `strict` keeps to those that would fire unasked."""
    from cued.recall.prompts import named_paths, named_symbols
    from cued.recall.similarity import ranked, similar

    scores = similar(store, config, query) if strict else ranked(store, config, query, limit * 3)
    relevance: dict[str, float] = {}
    for (note_id, _), score in scores.items():
        relevance[note_id] = max(score, relevance.get(note_id, 0))
    paths = named_paths(store, query, store.workspace.root)
    for each in _named(store, paths, named_symbols(query)):
        relevance[each.stored.note.id] = each.relevance + relevance.get(each.stored.note.id, 0)
    found = [Candidate(stored, relevance[stored.note.id], "") for stored in store.load(relevance)]
    return _best(store, found, limit)


def about(store: Store, paths: Iterable[str] = (), symbols: Iterable[str] = (), limit: int = 10) -> list[JudgedNote]:
    """The notes on these files or symbols, the best first."""
    return _best(store, _named(store, tuple(paths), frozenset(map(bare_name, symbols))), limit)


def summary(judged: JudgedNote) -> dict[str, Any]:
    """A note as lists show it in JSON."""
    note = judged.stored.note
    return {
        "id": note.id,
        "text": note.text,
        "kind": note.kind,
        "state": judged.state,
        "evidence": judged.evidence,
        "anchors": [anchor.ref for anchor in note.anchors],
        "shared": judged.stored.place == "shared",
        "personal": judged.stored.place == "personal",
    }


def _named(store: Store, paths: tuple[str, ...], names: frozenset[str]) -> list[Candidate]:
    """What a cue would fire for these, and what is anchored there whatever its cues."""
    anchored = [
        Candidate(stored, 0.6, "") for stored in store.triggered("anchor", paths) if stored.note.kind != "trail"
    ]
    cued = candidates(store, [Occurrence("search", time.time(), paths, names=names)])
    return list({each.stored.note.id: each for each in anchored + cued}.values())


def _best(store: Store, found: list[Candidate], limit: int) -> list[JudgedNote]:
    best: list[tuple[tuple[bool, float], JudgedNote]] = []
    for each in sorted(found, key=lambda each: each.relevance, reverse=True):
        judged = judge(store, each.stored)
        if judged.state not in (*WITHDRAWN, "other-branch"):
            # Asked for, a directive competes on relevance like any note; only automatic records stay behind.
            tier, value, _ = worth(each.stored, judged.evidence, each.relevance**2)
            best.append(((tier > 0, value), judged))
        if len(best) >= limit * 2:
            break
    return [judged for _, judged in sorted(best, key=lambda pair: pair[0], reverse=True)][:limit]
