"""Which conclusions a prompt or a delegation resembles, and which of their passages.

The weights and floors were fitted on the development sessions of `benchmarks.replay`.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from cued.features.conclusions.index import ConclusionIndex, stem_counts
from cued.features.conclusions.record import AnswerPassage
from cued.notes.note import Note
from cued.notes.store import Store
from cued.recall.lexical import CHATTER, EVERYDAY
from cued.recall.model import load
from cued.workspace.config import Config

if TYPE_CHECKING:
    from cued.recall.embedding import Model


class Occasion(NamedTuple):
    name: str
    floor: float
    least_shared: float  # a word that no other conclusion holds counts 1
    uses_model: bool


# A delegation is long enough for its words to decide. A follow-up mostly leans on what its agent already has in view.
DELEGATION = Occasion("a delegation", 0.33, 1.1, False)
FIRST_PROMPT = Occasion("a prompt", 0.28, 1.1, True)
FOLLOW_UP = Occasion("a follow-up prompt", 0.5, 1.8, True)

# How people ask for any piece of research.
_ASKING = (
    "about apps better check cite codebase component content current currently decide define detail determine "
    "exist explore focus full happen logic "
    "handle harder implement implementation improve include js lib look path pattern provide py related "
    "relevant report search specific specifically src structure summary thorough thoroughly ts tsx understand"
)
_COMMON_WEIGHT = 0.3
_IMAGINED_CONCLUSIONS = 30  # added to the store's, so that a word in the only one still counts as rare
_LONGEST_QUERY, _LONGEST_COMPARED = 2000, 20_000
_REPEATED = 0.85  # of a passage's words
_COVERAGE_WEIGHT = 0.1
# Meaning is taken from the answer alone. Two questions are close whenever they have one form, whatever their subjects.
_USUAL_COSINE, _MEANING_WEIGHT, _MOST_FROM_MEANING = 0.42, 1.2, 0.3
_EMBEDDED_CHARACTERS = 1000
_CANDIDATES = 4
_SECONDS_FOR_MODEL = 0.6  # with less time left, a hook makes do with words
# A passage that rests on nearly everything is an introduction or an opinion.
_MOST_ANCHORS_OF_A_FACT, _SHARE_FOR_A_GENERALITY = 9, 0.5
_WEAKEST_PASSAGE = 0.3  # beside the best


class Likeness(NamedTuple):
    id: str
    score: float
    shared: float
    by: str = "words"

    def fires(self, occasion: Occasion) -> bool:
        return self.score >= occasion.floor and self.shared >= occasion.least_shared


class Query:
    def __init__(self, index: ConclusionIndex, text: str) -> None:
        self._index = index
        self._whole = text[:_LONGEST_COMPARED]
        self._text = text[:_LONGEST_QUERY]
        counts, chatter, common = stem_counts([self._text, " ".join(CHATTER), " ".join([*EVERYDAY, _ASKING])])
        self._holders = index.holders(stem for stem in counts if stem not in chatter)
        total = index.count() + _IMAGINED_CONCLUSIONS
        self._weights = {
            stem: (1 + math.log(counts[stem]))
            * (_COMMON_WEIGHT if stem in common or stem.isdigit() else 1)
            * math.log(total / max(len(holders), 1), total)
            for stem, holders in self._holders.items()
        }

    def by_words(self) -> list[Likeness]:
        """The best first. A score is a cosine, and a little for the share of the query that is found at all."""
        length, whole = math.hypot(*self._weights.values()), sum(self._weights.values())
        scores: dict[str, float] = {}
        shared: dict[str, float] = {}
        for stem, weight in self._weights.items():
            for each in self._holders[stem]:
                gain = each.weight / length + _COVERAGE_WEIGHT / whole
                scores[each.id] = scores.get(each.id, 0) + weight * gain
                shared[each.id] = shared.get(each.id, 0) + weight
        return sorted((Likeness(id_, scores[id_], shared[id_]) for id_ in scores), key=lambda e: (-e.score, e.id))

    def nearest(self, store: Store, config: Config, occasion: Occasion, among: Sequence[Likeness]) -> list[Likeness]:
        """The best few, by meaning too where there is a model. It is loaded only if it could change the outcome."""
        best = list(among[:_CANDIDATES])
        is_open = any(
            each.shared > 2 * _COMMON_WEIGHT and each.score + _MOST_FROM_MEANING >= occasion.floor for each in best
        )
        may_load = is_open and occasion.uses_model and store.workspace.time_left() > _SECONDS_FOR_MODEL
        if not may_load or not (model := load(config)) or not model.can_read(self._text):
            return best
        vector = model.packed(self._text[:_EMBEDDED_CHARACTERS])
        notes = {stored.note.id: stored.note for stored in store.load(each.id for each in best)}
        refined = (self._by_meaning(each, notes[each.id], model, vector) for each in best if each.id in notes)
        return sorted(refined, key=lambda each: -each.score)

    def _by_meaning(self, likeness: Likeness, note: Note, model: "Model", vector: bytes) -> Likeness:
        if not model.can_read(note.text):
            return likeness
        if not (answer := self._index.vector(note.id, model.key)):
            self._index.keep_vector(note.id, model.key, answer := model.packed(note.text[:_EMBEDDED_CHARACTERS]))
        gain = min(_MEANING_WEIGHT * (_cosine(vector, answer) - _USUAL_COSINE), _MOST_FROM_MEANING)
        # A close meaning makes up for a word that is not shared.
        return Likeness(note.id, likeness.score + gain, likeness.shared + max(gain, 0) / _MOST_FROM_MEANING, "meaning")

    def ranked(self, passages: Sequence[AnswerPassage], keep_all: bool) -> list[int]:
        """The positions of the passages that bear on the query and are not part of it, the best first."""
        said, *counts = stem_counts([self._whole, *(passage.text for passage in passages)])
        spread = Counter(stem for each in counts for stem in each)
        scores = [
            sum(weight / math.sqrt(spread[stem]) for stem, weight in self._weights.items() if stem in each)
            / math.sqrt(len(each) + 20)
            * (1 if len(passage.anchors) <= _MOST_ANCHORS_OF_A_FACT else _SHARE_FOR_A_GENERALITY)
            for each, passage in zip(counts, passages, strict=True)
        ]
        new = [at for at, each in enumerate(counts) if len(each.keys() & said.keys()) < _REPEATED * len(each)]
        order = sorted(new, key=lambda at: -scores[at])
        return [at for at in order if keep_all or scores[at] >= _WEAKEST_PASSAGE * max(scores)]


def _cosine(one: bytes, other: bytes) -> float:
    first, second = memoryview(one).cast("b"), memoryview(other).cast("b")
    return sum(a * b for a, b in zip(first, second, strict=True)) / (math.hypot(*first) * math.hypot(*second))
