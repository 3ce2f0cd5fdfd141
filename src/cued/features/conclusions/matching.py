"""Which conclusions a prompt or a delegation resembles, and which of their passages.

The weights and floors were fitted on the development sessions of `benchmarks.replay`.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from cued.features.conclusions.citations import LineCitation, places_in
from cued.features.conclusions.index import ConclusionIndex, is_same_question, stem_counts, weights_of
from cued.features.conclusions.record import AnswerPassage, passages_of
from cued.notes.note import Note
from cued.notes.store import Store
from cued.recall.lexical import CHATTER, EVERYDAY
from cued.recall.model import load
from cued.workspace.config import Config
from cued.workspace.lean.typing import TYPE_CHECKING
from cued.workspace.tuples import NamedTuple

if TYPE_CHECKING:
    from cued.recall.embedding import Model


class Occasion(NamedTuple):
    name: str
    floor: float
    least_shared: float  # a word that no other conclusion holds counts 1
    is_typed: bool  # and so short that a closer look is needed


# A delegation is long enough for its words to decide. A follow-up mostly leans on what its agent already has in view.
DELEGATION = Occasion("a delegation", 0.42, 1.1, False)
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
_LONGEST_OPEN_QUESTION = 1500  # characters
_REPEATED, _MOSTLY_REPEATED = 0.85, 0.7  # of the words of a passage, in a short answer and in a long one
_COVERAGE_WEIGHT = 0.1
_USUAL_COSINE, _MEANING_WEIGHT, _MOST_FROM_MEANING = 0.42, 1.2, 0.3
# Two questions are close whenever they have one form, whatever their subjects. It counts if the answer is close too.
_USUAL_FOR_BOTH = 0.385
_EMBEDDED_CHARACTERS, _EMBEDDED_OF_A_QUESTION = 1000, 300
_CANDIDATES, _SEARCHED_FOR_A_PASSAGE = 6, 3
_FEW_PASSAGES = 3
_LEAST_SHARED_WITH_A_PASSAGE = 1.6
_LONGEST_ABOUT_A_PASSAGE = 400  # characters of a prompt; pasted code resembles any passage that quotes some
_FOR_MANY_CHANCES = 0.08  # the best of thirty passages is often close by chance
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

    def names(self, path: str) -> bool:
        return path in self._whole

    def leaves_room_for(self, note: Note, paths: Collection[str]) -> bool:
        """Not if the query brings its own findings, as a plan does, or sends its reader to other files."""
        if len(self._whole) > _LONGEST_OPEN_QUESTION:
            return self._repeats(note)
        named = {place[0] for place in places_in(self._text) if not isinstance(place, LineCitation)}
        files = [path for path in named if re.search(r"/.*\w\.\w+$", path)]
        found = [file for file in files if any(f"/{file}".endswith(f"/{p}") or p.endswith(f"/{file}") for p in paths)]
        return len(found) * 2 >= len(files)

    def _repeats(self, note: Note) -> bool:
        return is_same_question(*map(set, stem_counts([note.question, self._whole[: len(note.question)]])))

    def worth_a_look(self, store: Store) -> list[Likeness]:
        """Embedding a long prompt is the slowest thing that a hook does, and seldom can it bring anything."""
        best = self.by_words()[:_CANDIDATES]
        if len(self._whole) <= _LONGEST_OPEN_QUESTION:
            return best
        repeated = {stored.note.id for stored in store.load(each.id for each in best) if self._repeats(stored.note)}
        return [each for each in best if each.id in repeated]

    def by_words(self) -> list[Likeness]:
        """Each conclusion that shares a word, the best first."""
        weights: dict[str, dict[str, float]] = {}
        for stem, holders in self._holders.items():
            for each in holders:
                weights.setdefault(each.id, {})[stem] = each.weight
        return sorted((self._likeness(*item) for item in weights.items()), key=lambda each: (-each.score, each.id))

    def nearest(self, store: Store, config: Config, occasion: Occasion, among: Sequence[Likeness]) -> list[Likeness]:
        """The best few, looked at closely. The model is loaded only if it could change the outcome."""
        best = list(among[:_CANDIDATES])
        within_reach = [each for each in best if each.score + _MOST_FROM_MEANING >= occasion.floor]
        if not occasion.is_typed or not any(each.shared > 2 * _COMMON_WEIGHT for each in within_reach):
            return best
        model = load(config) if store.workspace.time_left() > _SECONDS_FOR_MODEL else None
        meaning = _Meaning(model, self._text) if model and model.can_read(self._text) else None
        best = best[: max(len(within_reach), _SEARCHED_FOR_A_PASSAGE)]
        notes = {stored.note.id: stored.note for stored in store.load(each.id for each in best)}
        refined = (
            self._closely(each, notes[each.id], meaning, at < _SEARCHED_FOR_A_PASSAGE)
            for at, each in enumerate(best)
            if each.id in notes
        )
        return sorted(refined, key=lambda each: -each.score)

    def _closely(self, likeness: Likeness, note: Note, meaning: "_Meaning | None", may_be_part: bool) -> Likeness:
        """A prompt may be about the whole of an answer, or about one passage of a long report."""
        may_be_part &= likeness.shared >= _LEAST_SHARED_WITH_A_PASSAGE and len(self._text) <= _LONGEST_ABOUT_A_PASSAGE
        part, text = self._best_passage(note) if may_be_part else (likeness, "")
        if meaning and meaning.model.can_read(note.text):
            if not (vector := self._index.vector(note.id, meaning.model.key)):
                self._index.keep_vector(note.id, meaning.model.key, vector := meaning.vector_of(note.text))
            likeness = meaning.added_to(likeness, vector, note.question)
            part = meaning.added_to(part, meaning.vector_of(text)) if text else part
        return part if text and part.score > likeness.score else likeness

    def _best_passage(self, note: Note) -> tuple[Likeness, str]:
        texts = [passage.text for passage in passages_of(note)]
        found = [(Likeness(note.id, 0, 0), "")]
        for text, counts in zip(texts, stem_counts(texts), strict=True) if len(texts) > _FEW_PASSAGES else ():
            weights = weights_of(counts)
            likeness = self._likeness(note.id, {stem: weights[stem] for stem in self._weights if stem in weights})
            if likeness.shared >= _LEAST_SHARED_WITH_A_PASSAGE:
                found.append((likeness._replace(score=likeness.score - _FOR_MANY_CHANCES), text))
        return max(found, key=lambda pair: pair[0].score)

    def _likeness(self, note_id: str, weights: Mapping[str, float]) -> Likeness:
        """A cosine, and a little for the share of the query that is found at all."""
        shared = sum(self._weights[stem] for stem in weights)
        product = sum(self._weights[stem] * weight for stem, weight in weights.items())
        score = product / math.hypot(*self._weights.values()) + _COVERAGE_WEIGHT * shared / sum(self._weights.values())
        return Likeness(note_id, score, shared)

    def ranked(self, passages: Sequence[AnswerPassage], keep_all: bool) -> list[int]:
        """The positions of the passages that bear on the query and are not part of it, the best first."""
        said, *counts = stem_counts([self._whole, *(passage.text for passage in passages)])
        places = stem_counts([" ".join(anchor.ref for anchor in passage.anchors) for passage in passages])
        spread = Counter(stem for each in counts for stem in each)
        heaviest = max(self._weights.values(), default=1)
        scores = [
            sum(weight / math.sqrt(spread[stem]) for stem, weight in self._weights.items() if stem in each)
            / math.sqrt(len(each) + 20)
            * (1 if len(passage.anchors) <= _MOST_ANCHORS_OF_A_FACT else _SHARE_FOR_A_GENERALITY)
            # A report on feeds says "feed" everywhere, and its heart is what rests on `feed.ts`.
            * (1 + max((self._weights.get(stem, 0) for stem in place), default=0) / heaviest)
            for each, place, passage in zip(counts, places, passages, strict=True)
        ]
        repeated = _REPEATED if keep_all else _MOSTLY_REPEATED
        new = [at for at, each in enumerate(counts) if len(each.keys() & said.keys()) < repeated * len(each)]
        order = sorted(new, key=lambda at: -scores[at])
        return [at for at in order if keep_all or scores[at] >= _WEAKEST_PASSAGE * max(scores)]


class _Meaning:
    def __init__(self, model: "Model", query: str) -> None:
        self.model = model
        self._text = query

    @cached_property
    def _query(self) -> memoryview:
        """Not before it is needed, since a hook is embedding it meanwhile."""
        return memoryview(self.vector_of(self._text)).cast("b")

    def vector_of(self, text: str) -> bytes:
        return self.model.packed(text[:_EMBEDDED_CHARACTERS])

    def added_to(self, likeness: Likeness, answer: bytes, question: str = "") -> Likeness:
        cosine = self._cosine(answer)
        gain = min(_MEANING_WEIGHT * (cosine - _USUAL_COSINE), _MOST_FROM_MEANING)
        if gain >= 0 and question and self.model.can_read(question):
            both = (cosine + self._cosine(self.vector_of(question[:_EMBEDDED_OF_A_QUESTION]))) / 2
            gain = max(gain, _MEANING_WEIGHT * (both - _USUAL_FOR_BOTH))
        # A close meaning makes up for a word that is not shared.
        shared = likeness.shared + max(gain, 0) / _MOST_FROM_MEANING
        return Likeness(likeness.id, likeness.score + gain, shared, "meaning")

    def _cosine(self, vector: bytes) -> float:
        other = memoryview(vector).cast("b")
        product = sum(a * b for a, b in zip(self._query, other, strict=True))
        return product / (math.hypot(*self._query) * math.hypot(*other))
