"""The pieces of code that hold a question's words, with BM25 scores for each piece and for its file."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from cued.features.search.index import CodeIndex
from cued.features.search.roles import role_of, role_weight
from cued.features.search.synonyms import synonyms
from cued.workspace.terms import STOP_WORDS, any_of, query_terms, terms

_MOST_WORDS = 30
_MOST_FILES = 60
_MOST_PER_FILE = 3
_SYNONYM = 0.6  # of the weight of the word itself
_FILE = 0.4  # of a piece's weight, in choosing the files that are looked at
# A word counts three times in a symbol's name, and four times in its path.
_MATCHES = "SELECT rowid, -bm25(chunk_words, 3, 4, 1) FROM chunk_words WHERE chunk_words MATCH ?"
_CHUNK = "SELECT symbol, kind, first_line, last_line, body FROM chunks JOIN chunk_words ON chunk_words.rowid = id"


class Hit(NamedTuple):
    path: str
    symbol: str
    kind: str
    first_line: int
    last_line: int
    words: str = ""
    score: float = 0.0


class WordScores(NamedTuple):
    """Each is 1 for the best in the source."""

    piece: float
    file: float  # which grows with the number of its pieces that hold each word
    coverage: float  # the share of the question that the file holds, with rare words counting more


class WordMatches:
    def __init__(self, index: CodeIndex, question: str) -> None:
        self.words = (query_terms(question) or terms(question))[:_MOST_WORDS]
        self.rarity: dict[str, float] = {}  # of each word among source files
        self._database = index.database
        self._paths = dict(index.database.execute("SELECT chunks.id, path FROM chunks JOIN files ON files.id = file"))
        self._sources = {path for path in set(self._paths.values()) if role_of(path) == "source"}
        self._pieces: defaultdict[int, float] = defaultdict(float)
        self._words_held: Counter[int] = Counter()
        self._files: defaultdict[str, float] = defaultdict(float)
        self._coverage: defaultdict[str, float] = defaultdict(float)
        self._full_coverage = 0.0
        for word in self.words:
            self._count(word, terms(question))

    def best(self) -> Iterator[tuple[Hit, WordScores]]:
        """A few pieces from each of the likeliest files."""
        own = {
            chunk: score * math.sqrt(self._words_held[chunk] / len(self.words)) for chunk, score in self._pieces.items()
        }
        by_file: defaultdict[str, list[int]] = defaultdict(list)
        for chunk in sorted(own, key=lambda chunk: (-own[chunk], chunk)):
            by_file[self._paths[chunk]].append(chunk)
        pieces = {path: own[chunks[0]] * role_weight(path, self.words) for path, chunks in by_file.items()}
        files = {path: self._files[path] * role_weight(path, self.words) for path in by_file}
        best_piece, best_file = max(pieces.values(), default=1), max(files.values(), default=1)
        for path in sorted(by_file, key=lambda path: (-pieces[path] - _FILE * files[path], path))[:_MOST_FILES]:
            of_file = self._files[path] / best_file, self._coverage[path] / self._full_coverage
            for chunk in by_file[path][:_MOST_PER_FILE]:
                hit = Hit(path, *self._database.execute(f"{_CHUNK} WHERE id = ?", (chunk,)).fetchone())
                yield hit, WordScores(own[chunk] / best_piece, *of_file)

    def _count(self, word: str, sentence: Sequence[str]) -> None:
        """A word counts once in a piece, in its best spelling."""
        best: dict[int, float] = {}
        for spelling, weight in _spellings(word, sentence):
            for chunk, score in self._database.execute(_MATCHES, (any_of([spelling]),)):
                best[chunk] = max(best.get(chunk, 0), score * weight)
        self._words_held.update(best.keys())
        by_file: defaultdict[str, list[float]] = defaultdict(list)
        for chunk, score in best.items():
            self._pieces[chunk] += score
            by_file[self._paths[chunk]].append(score)
        share = math.log(1 + (len(self._paths) + 1) / (len(best) + 1))
        self._full_coverage += share
        for path, scores in by_file.items():
            self._files[path] += max(scores) * math.log(1 + sum(scores) / max(scores))
            self._coverage[path] += share
        holders = len(self._sources.intersection(by_file))
        self.rarity[word] = math.log(1.3 + (len(self._sources) - holders + 0.5) / (holders + 0.5))


def _spellings(word: str, sentence: Sequence[str]) -> Iterator[tuple[str, float]]:
    yield word, 1.0
    # Code often has as one word what a question has as two, such as "file name".
    joined = (
        first + second for first, second in pairwise(sentence) if word in (first, second) and first not in STOP_WORDS
    )
    yield from ((each, 1.0) for each in dict.fromkeys(joined))
    yield from ((each, _SYNONYM) for each in synonyms(word))
