"""Which notes a text resembles: by meaning where there is a model, and otherwise by its words."""

from cued.notes.store import Store
from cued.recall.lexical import WORD_FLOOR, Key, overlaps, topic_words, word_score
from cued.recall.model import Progress, load, load_ahead
from cued.recall.vectors import drop_unused_vectors
from cued.workspace.config import Config
from cued.workspace.lean.typing import TYPE_CHECKING
from cued.workspace.terms import query_terms, terms
from cued.workspace.tuples import NamedTuple

if TYPE_CHECKING:
    from cued.recall.meaning import Meaning

_LONGEST_WHOLE = 600  # characters
_CANDIDATES = 50
_MOST_QUERY_WORDS = 100
_LENIENT_FLOOR = 0.12
_NEARLY_AS_GOOD, _MORE_FROM_A_RUNNER_UP = 0.03, 0.08
_MORE_FROM_PASTED = 0.1
_SECONDS_TO_LOAD = 0.25  # with less time left, a hook makes do with words


class Score(NamedTuple):
    value: float
    floor: float
    by: str  # meaning or words

    @property
    def fires(self) -> bool:
        return self.value >= self.floor

    @property
    def relevance(self) -> float:
        """On one scale for both kinds: a half at the floor."""
        return min(1.0, self.value / self.floor / 2)


def similar(store: Store, config: Config, text: str) -> dict[Key, float]:
    """The passages close enough to fire unasked, each with a relevance in (0, 1]."""
    return {key: score.relevance for key, score in scored(store, config, text).items() if score.fires}


def expect(config: Config, text: str) -> None:
    """Begin, in the background, what `similar` will need for this text."""
    load_ahead(config, next(iter(_parts(text))))


def ranked(store: Store, config: Config, query: str, limit: int) -> dict[Key, float]:
    """The best passages for a deliberate search, where one word in common is enough."""
    near = scored(store, config, query)
    found = {key: score.relevance for key, score in near.items() if score.value >= min(_LENIENT_FLOOR, score.floor)}
    words = (query_terms(query) or terms(query))[:_MOST_QUERY_WORDS]
    for key, overlap in overlaps(store.index, words, limit).items():
        # Either kind of evidence is enough, and both are better.
        found[key] = 1 - (1 - found.get(key, 0)) * (1 - overlap.of_text * (0.4 + 0.1 * overlap.of_passage))
    return dict(sorted(found.items(), key=lambda item: -item[1])[:limit])


def scores(store: Store, config: Config, text: str, note_id: str) -> dict[str, Score]:
    """How each passage of a note fares against a text, by its `semantic`."""
    found = {each.semantic: Score(0, WORD_FLOOR, "words") for each in store.index.passages_of(note_id)}
    return found | {key[1]: score for key, score in scored(store, config, text, note_id).items() if key[0] == note_id}


def warm(store: Store, config: Config, progress: Progress | None = None) -> None:
    """Embed what is missing, so that no hook has to, and drop the vectors of notes that are gone."""
    drop_unused_vectors(store)
    if model := load(config):
        from cued.recall.matrix import Matrix
        from cued.recall.meaning import Meaning

        Meaning(store, model, Matrix(store, model, complete=True, progress=progress))


def scored(store: Store, config: Config, text: str, note_id: str = "") -> dict[Key, Score]:
    """The passages nearest to a text, above the floor or not, and those of `note_id`."""
    parts = {part: is_edge for part, is_edge in _parts(text).items() if topic_words(part)}
    if not parts or not (count := store.index.passage_count()):
        return {}
    overlaps_of = {part: overlaps(store.index, topic_words(part), _CANDIDATES) for part in parts}
    meaning = _meaning(store, config, list(parts))  # only now, as the model may still be loading
    found: dict[Key, Score] = {}
    for part, is_edge in parts.items():
        shared = overlaps_of[part]
        near = {key: Score(word_score(overlap, bool(key[1])), WORD_FLOOR, "words") for key, overlap in shared.items()}
        if meaning and meaning.model.can_read(part):
            floor = (config.similarity_floor or meaning.floor(count)) + is_edge * _MORE_FROM_PASTED
            close = _against(floor, meaning.closeness(part, shared, note_id))
            # Words still decide for what has no vector yet, and for a cue that the text spells out.
            spelled = {key for key in near if key[1] and shared[key].of_passage == 1}
            near = close | {
                key: score
                for key, score in near.items()
                if key in meaning.matrix.waiting or (key in spelled and not (key in close and close[key].fires))
            }
        found |= {
            key: score for key, score in near.items() if key not in found or score.relevance > found[key].relevance
        }
    return found


def _parts(text: str) -> dict[str, bool]:
    """The stretches of a prompt that are compared, and whether each may be only the edge of something pasted.

    A long prompt is mostly pasted matter. The request stands at its start or its end, and so does an error.
    """
    text = text.strip()
    if len(text) <= _LONGEST_WHOLE:
        return {text: False}
    first, *after = text[:_LONGEST_WHOLE].splitlines()
    *before, last = text.rstrip("`\r\n ")[-_LONGEST_WHOLE:].splitlines() or [""]
    half = _LONGEST_WHOLE // 2
    return {last[-half:]: bool(before) and before[-1].strip() not in ("", "```"), first[:half]: _runs_on(first, after)}


def _runs_on(line: str, after: list[str]) -> bool:
    return bool(after) and bool(after[0].strip()) and not after[0].startswith("```") and line[-1] not in ":?"


def _against(floor: float, values: dict[Key, float]) -> dict[Key, Score]:
    """A note that is well behind the best needs a little more than the floor. A cue never does."""
    raised = min(max(floor, max(values.values(), default=0) - _NEARLY_AS_GOOD), floor + _MORE_FROM_A_RUNNER_UP)
    return {key: Score(value, floor if key[1] else raised, "meaning") for key, value in values.items()}


def _meaning(store: Store, config: Config, texts: list[str]) -> "Meaning | None":
    model = load(config) if store.workspace.time_left() > _SECONDS_TO_LOAD else None
    if not (model and any(map(model.can_read, texts))):
        return None
    from cued.recall.matrix import Matrix
    from cued.recall.meaning import Meaning

    return Meaning(store, model, Matrix(store, model))
