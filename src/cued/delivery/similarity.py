"""Which notes a text resembles: by meaning where there is a model, and otherwise by its words."""

from typing import NamedTuple

from cued.delivery.duplicates import near_duplicate_pairs, near_duplicates
from cued.delivery.lexical import WORD_FLOOR, Key, overlaps, topic_words, word_score
from cued.delivery.model import Progress, can_read, load
from cued.notes.store import Store
from cued.workspace.config import Config
from cued.workspace.terms import query_terms, terms

__all__ = ["Score", "near_duplicate_pairs", "near_duplicates", "ranked", "scores", "similar", "warm"]

_LONGEST_WHOLE = 600  # characters
_CANDIDATES = 50
_MOST_QUERY_WORDS = 100
_LENIENT_FLOOR = 0.15


class Score(NamedTuple):
    value: float
    floor: float
    by: str  # meaning or words

    @property
    def relevance(self) -> float:
        """On one scale for both kinds: a half at the floor."""
        return min(1.0, self.value / self.floor / 2)


def similar(store: Store, config: Config, text: str) -> dict[Key, float]:
    """The passages close enough to fire unasked, each with a relevance in (0, 1]."""
    return {key: score.relevance for key, score in _scored(store, config, text).items() if score.value >= score.floor}


def ranked(store: Store, config: Config, query: str, limit: int) -> dict[Key, float]:
    """The best passages for a deliberate search, where one word in common is enough."""
    scored = _scored(store, config, query)
    found = {key: score.relevance for key, score in scored.items() if score.value >= min(_LENIENT_FLOOR, score.floor)}
    words = (query_terms(query) or terms(query))[:_MOST_QUERY_WORDS]
    for key, overlap in overlaps(store.index, words, limit).items():
        # Either kind of evidence is enough, and both are better.
        found[key] = 1 - (1 - found.get(key, 0)) * (1 - overlap.of_text * (0.4 + 0.1 * overlap.of_passage))
    return dict(sorted(found.items(), key=lambda item: -item[1])[:limit])


def scores(store: Store, config: Config, text: str, note_id: str) -> dict[str, Score]:
    """How each passage of a note fares against a text, by its `semantic`."""
    found = {each.semantic: Score(0, WORD_FLOOR, "words") for each in store.index.passages() if each.note_id == note_id}
    return found | {key[1]: score for key, score in _scored(store, config, text, note_id).items() if key[0] == note_id}


def warm(store: Store, config: Config, progress: Progress | None = None) -> None:
    """Embed what is missing, so that no hook has to, and drop the vectors of notes that are gone."""
    if model := load(config):
        from cued.delivery.vectors import VectorCache

        cache = VectorCache(store.workspace, model, "notes")
        cache.drop_unused(store.index)
        cache.matrix(store.index, progress)


def _scored(store: Store, config: Config, text: str, note_id: str = "") -> dict[Key, Score]:
    found: dict[Key, Score] = {}
    for part in _parts(text):
        for key, score in _part_scored(store, config, part, note_id).items():
            if key not in found or score.relevance > found[key].relevance:
                found[key] = score
    return found


def _parts(text: str) -> list[str]:
    """A long prompt is mostly pasted matter. The request stands at its start or its end, and so does an error."""
    text = text.strip()
    if len(text) <= _LONGEST_WHOLE:
        return [text]
    half = _LONGEST_WHOLE // 2
    return [text[:half].splitlines()[0], text[-half:].rstrip("`\r\n ").rpartition("\n")[2]]


def _part_scored(store: Store, config: Config, text: str, note_id: str) -> dict[Key, Score]:
    if not (words := topic_words(text)) or not (count := store.index.passage_count()):
        return {}
    shared = overlaps(store.index, words, _CANDIDATES)
    by_words = {key: Score(word_score(overlap, bool(key[1])), WORD_FLOOR, "words") for key, overlap in shared.items()}
    if not (can_read(config, text) and (model := load(config))):
        return by_words
    from cued.delivery.meaning import closeness, fitted_floor
    from cued.delivery.vectors import VectorCache

    matrix = VectorCache(store.workspace, model, "notes").matrix(store.index)
    floor = config.similarity_floor or fitted_floor(count)
    near = closeness(store.workspace, model, matrix, text, shared, note_id)
    # Words still decide for what has no vector yet, and for a cue that the text spells out.
    return {key: Score(value, floor, "meaning") for key, value in near.items()} | {
        key: score
        for key, score in by_words.items()
        if key in matrix.waiting or (key[1] and shared[key].of_passage == 1 and near.get(key, 0) < floor)
    }
