"""Which notes a text resembles."""

from typing import NamedTuple

from cued.delivery.lexical import overlaps, topic_words
from cued.delivery.model import Progress, load
from cued.notes.store import Store
from cued.workspace.config import Config

Key = tuple[str, str]


class Score(NamedTuple):
    value: float
    floor: float
    by: str  # meaning or words


def similar(store: Store, config: Config, text: str) -> dict[Key, float]:
    return {key: min(s.value, 1.0) for key, s in _scored(store, config, text).items() if s.value >= s.floor}


def ranked(store: Store, config: Config, query: str, limit: int) -> dict[Key, float]:
    found = {key: min(s.value, 1.0) for key, s in _scored(store, config, query).items() if s.value >= 0.25}
    for key, overlap in overlaps(store.index, topic_words(query), limit).items():
        found[key] = max(found.get(key, 0), overlap.of_text * 0.5)
    return dict(sorted(found.items(), key=lambda item: -item[1])[:limit])


def scores(store: Store, config: Config, text: str, note_id: str) -> dict[str, Score]:
    """For each passage of a note (by `semantic`), its score and the floor."""
    return {key[1]: score for key, score in _scored(store, config, text).items() if key[0] == note_id}


def near_duplicates(store: Store, config: Config, text: str) -> list[str]:
    return [key[0] for key, s in _scored(store, config, text).items() if not key[1] and s.value >= 0.85]


def near_duplicate_pairs(store: Store, config: Config) -> list[tuple[str, str]]:
    notes = [stored.note for stored in store.all()]
    return [
        (note.id, other) for note in notes for other in near_duplicates(store, config, note.text) if note.id < other
    ]


def warm(store: Store, config: Config, progress: Progress | None = None) -> None:
    if store.index.passage_count() and (model := load(config)):
        from cued.delivery.vectors import VectorCache

        VectorCache(store.workspace, model, "notes").matrix(store.index, progress=progress)


def _scored(store: Store, config: Config, text: str) -> dict[Key, Score]:
    if not (words := topic_words(text := text[:1000])) or not store.index.passage_count():
        return {}
    shared = overlaps(store.index, words, 30)
    found = {key: Score(o.of_text if o.weight > 1.5 else 0, 0.5, "words") for key, o in shared.items()}
    if model := load(config):
        from cued.delivery.vectors import VectorCache

        matrix = VectorCache(store.workspace, model, "notes").matrix(store.index)
        for row, cosine in enumerate(matrix.cosines(model.embed([text])).tolist()):
            found[matrix.key(row)] = Score(cosine, config.similarity_floor or 0.42, "meaning")
    return found
