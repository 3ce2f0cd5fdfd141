"""Notes that say nearly the same. They are only ever pointed out, so a rival claim in the same words counts too."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from cued.code.anchors import parse_ref
from cued.notes.judged import WITHDRAWN, judge
from cued.notes.note import KINDS, Note
from cued.notes.store import Store
from cued.notes.writing import Saved
from cued.recall.arithmetic import along
from cued.recall.model import load
from cued.recall.ranking import are_rivals
from cued.workspace.config import Config
from cued.workspace.terms import query_terms
from cued.workspace.text import shortened

_LEAST_COSINE = 0.8
_LEAST_SHARED = 0.6  # of all the words in either text
_CANDIDATES = 50
_MOST_POINTED_OUT = 3


def with_lookalikes(store: Store, config: Config, saved: Saved) -> Saved:
    """Adds a remark for each live note that a new one resembles."""
    return saved._replace(remarks=(*saved.remarks, *_lookalikes(store, config, saved.note))) if saved.is_new else saved


def near_duplicates(store: Store, config: Config, text: str) -> list[str]:
    """The ids of the notes that say nearly this, the nearest first. A saved note is among its own."""
    words = query_terms(text)
    likeness = {
        (passage.note_id, passage.semantic): share
        for passage, other, _ in store.index.matching(words, _CANDIDATES)
        if (share := _shared(set(words), set(query_terms(other)))) >= _LEAST_SHARED
    }
    if (model := load(config)) and model.can_read(text):
        from cued.recall.matrix import Matrix

        near = Matrix(store, model).near(vector := model.embed(text))
        cosines = zip(near, along(vector, near.values()), strict=True)
        likeness |= {key: cosine for key, cosine in cosines if cosine >= _LEAST_COSINE}
    keys = sorted((key for key in likeness if not key[1]), key=lambda key: -likeness[key])
    claims = {stored.note.id for stored in store.load(key[0] for key in keys) if stored.note.kind in KINDS}
    return [key[0] for key in keys if key[0] in claims]


def near_duplicate_pairs(store: Store, config: Config) -> list[tuple[str, str]]:
    """Every such pair of ids, once."""
    texts = {stored.note.id: stored.note.text for stored in store.all()}
    pairs = set(_pairs_by_words({note_id: set(query_terms(text)) for note_id, text in texts.items()}))
    if len(texts) > 1 and (model := load(config)):
        from cued.recall.matrix import Matrix

        readable = {(note_id, "") for note_id, text in texts.items() if model.can_read(text)}
        close = Matrix(store, model, complete=True).close_pairs(_LEAST_COSINE)
        pairs |= {(first[0], second[0]) for first, second in close if first in readable and second in readable}
    return sorted({(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]})


def _pairs_by_words(notes: Mapping[str, set[str]]) -> Iterator[tuple[str, str]]:
    """Two texts that share enough must share one of their rarest words, so only those are compared."""
    frequency = Counter(word for words in notes.values() for word in words)
    holders: dict[str, list[str]] = defaultdict(list)
    for note_id, words in notes.items():
        spare = len(words) - math.floor(len(words) * _LEAST_SHARED)
        rarest = sorted(words, key=lambda word: (frequency[word], word))[: spare + 1]
        for other in {other for word in rarest for other in holders[word]}:
            if _shared(words, notes[other]) >= _LEAST_SHARED:
                yield other, note_id
        for word in rarest:
            holders[word].append(note_id)


def _shared(first: set[str], second: set[str]) -> float:
    return len(first & second) / max(len(first | second), 1)


def _lookalikes(store: Store, config: Config, note: Note) -> list[str]:
    paths = {parse_ref(anchor.ref).path for anchor in note.anchors}
    rivals = [each for each in store.triggered("anchor", paths) if are_rivals(note, each.note)]
    found = {each.note.id: each for each in rivals + store.load(near_duplicates(store, config, note.text)[:10])}
    others = [each for each in found.values() if each.note.id != note.id and each.note.kind in KINDS]
    return [
        f"It resembles {each.note.id}: “{shortened(each.note.text, 100)}” Both are kept; "
        f"if that one is now wrong, `cued revoke {each.note.id}`."
        for each in others[:_MOST_POINTED_OUT]
        if judge(store, each).state not in WITHDRAWN
    ]
