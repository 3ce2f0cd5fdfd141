"""How much of their wording a text and the stored passages share."""

import math
from contextlib import closing

from cued.notes.index import Index
from cued.workspace.lean import sqlite3
from cued.workspace.terms import STOP_WORDS, any_of, query_terms, terms
from cued.workspace.tuples import NamedTuple

Key = tuple[str, str]  # a note's id, and the text of its `semantic` cue or ""

WORD_FLOOR = 1.5

# Words that any prompt in any project may hold. A small store is too little text to learn them from.
CHATTER = frozenset(
    "again agreed ahead alright anything awesome carry continue cool d done everything exactly fine go going good "  # noqa: SIM905
    "great hello hey hi hmm lgtm ll look looks m maybe much nice nope nothing oh ok okay perfect proceed re really "
    "right something sorry sounds still sure thank thanks thing things think try ve wait well yeah yep yes".split()
)
EVERYDAY = frozenset(
    "add added adding always another app back bad between both break broken bug call called calls can cannot change "  # noqa: SIM905
    "changed changes check code create data does doesn don each else end error errors every explain fail failed "
    "failing fails file files find first fix function gets getting give goes help instead isn issue keep keeps last "
    "line list long makes many more most move must name needs never new next off old open own page per problem "
    "project put read remove return returns run running runs same see set show shows start take takes tell test "
    "tests three through time two under update use used user users uses using value way whether without won work "
    "working works write wrong".split()
)
_EVERYDAY_WEIGHT = 0.3
_MOST_OF_A_CUE = 0.75
_MAX_WORDS = 60
_IMAGINED_PASSAGES = 30  # added to the store's, so that a word in the only note still counts as rare


class Overlap(NamedTuple):
    weight: float  # of the shared words; a word that no other passage holds weighs 1
    of_text: float  # the share of the text's weight that they make up
    of_passage: float  # and of the passage's
    telling: list[str]  # the shared words, less the everyday ones


def topic_words(text: str) -> list[str]:
    """The words that could say what a text is about."""
    words = [word for word in query_terms(text) if word not in CHATTER]
    return [] if all(word.isdigit() or (len(word) == 1 and word.isascii()) for word in words) else words[:_MAX_WORDS]


def word_score(overlap: Overlap, is_cue: bool) -> float:
    """It takes about two rare words to reach the floor, or most of a cue, whose words were chosen for this."""
    score = overlap.weight * math.sqrt(max(overlap.of_text, overlap.of_passage))
    return max(score, WORD_FLOOR * overlap.of_passage / _MOST_OF_A_CUE) if is_cue and overlap.telling else score


def overlaps(index: Index, words: list[str], limit: int) -> dict[Key, Overlap]:
    """The passages that share the most with these words."""
    count = index.passage_count()
    frequencies = {word: index.frequency(word) for word in words}
    weights = {word: _usual_weight(word) * _rarity(frequencies[word], count) for word in words}
    present = [word for word in words if frequencies[word]]
    candidates = index.matching(present, limit)
    found = {}
    texts = [terms(text) for _, text, _ in candidates]
    for (passage, _, _), text, shared in zip(candidates, texts, _shared(present, texts), strict=True):
        weight = sum(weights[word] for word in shared)
        own = sum(_usual_weight(word) for word in set(text) - STOP_WORDS - CHATTER)
        of_passage = sum(map(_usual_weight, shared)) / max(own, _EVERYDAY_WEIGHT)
        telling = [word for word in shared if _usual_weight(word) == 1]
        overlap = Overlap(weight, weight / sum(weights.values()), min(round(of_passage, 6), 1), telling)
        found[passage.note_id, passage.semantic] = overlap
    return found


def _usual_weight(word: str) -> float:
    return _EVERYDAY_WEIGHT if word in EVERYDAY or word.isdigit() else 1.0


def _rarity(frequency: int, count: int) -> float:
    total = max(count, frequency) + _IMAGINED_PASSAGES
    return math.log(total / max(frequency, 1)) / math.log(total)


def _shared(words: list[str], texts: list[list[str]]) -> list[list[str]]:
    """Which words each text holds. FTS5 is asked, because it has the stemmer that the index uses."""
    found: list[list[str]] = [[] for _ in texts]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE texts USING fts5(terms, tokenize = 'porter unicode61')")
        rows = [(number, " ".join(text)) for number, text in enumerate(texts)]
        database.executemany("INSERT INTO texts(rowid, terms) VALUES (?, ?)", rows)
        for word in words:
            for (number,) in database.execute("SELECT rowid FROM texts WHERE texts MATCH ?", (any_of([word]),)):
                found[number].append(word)
    return found
