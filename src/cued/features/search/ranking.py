"""The pieces of code that best answer a question. The weights were fitted on half of the benchmark's questions."""

import math
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from cued.features.search.index import Index
from cued.features.search.roles import role_of
from cued.features.search.synonyms import synonyms
from cued.recall import model
from cued.workspace.config import Config
from cued.workspace.terms import STOP_WORDS, any_of, query_terms, terms

_MOST_WORDS = 30
_CANDIDATES = 24
_MOST_PER_FILE = 2
_SYNONYM = 0.6  # of the weight of the word itself
_FILE = 0.4  # for the best match of each word anywhere in the same file
_NOT_SOURCE, _ASKED_FOR = 0.3, 0.7
_ROLE_WORDS = {
    "test": {"tests", "tested", "fixture", "fixtures"},
    "prose": {"docs", "documentation", "documented", "readme", "changelog"},
    "aside": {"example", "examples", "benchmark", "benchmarks"},
    "data": {"yaml", "toml", "workflow", "ci", "html", "css"},
}
_SAME_FILE_AGAIN = 0.75
_BY_NAME, _BY_TEXT = 0.5, 1.0  # for closeness in meaning, where the best score by words is 1
_EMBEDDED_WORDS = 60
# A word counts three times in a symbol's name, and four times in its path.
_MATCHES = "SELECT rowid, -bm25(chunk_words, 3, 4, 1) FROM chunk_words WHERE chunk_words MATCH ?"
_CHUNK = "SELECT symbol, kind, first_line, last_line, body FROM chunks JOIN chunk_words ON chunk_words.rowid = id"


class Hit(NamedTuple):
    path: str
    symbol: str
    kind: str
    first_line: int
    last_line: int
    words: str
    score: float


def best_hits(index: Index, config: Config, question: str) -> list[Hit]:
    """Found by words, then reordered by meaning. Only these few are ever embedded."""
    hits = _by_meaning(config, question, _by_words(index, question))
    seen: Counter[str] = Counter()
    varied = []
    for hit in sorted(hits, key=lambda hit: -hit.score):
        varied.append(hit._replace(score=hit.score * _SAME_FILE_AGAIN ** seen[hit.path]))
        seen[hit.path] += 1
    return sorted(varied, key=lambda hit: -hit.score)


def _by_words(index: Index, question: str) -> list[Hit]:
    database = index.database
    database.execute("BEGIN")  # one view of the index, whatever another process writes meanwhile
    with database:
        paths = dict(database.execute("SELECT chunks.id, path FROM chunks JOIN files ON files.id = file"))
        scores = _scores(index, question, paths)
        taken: Counter[str] = Counter()
        hits: list[Hit] = []
        for chunk in sorted(scores, key=lambda chunk: (-scores[chunk], paths[chunk], chunk)):
            taken[paths[chunk]] += 1
            if taken[paths[chunk]] <= _MOST_PER_FILE and len(hits) < _CANDIDATES:
                fields = database.execute(f"{_CHUNK} WHERE id = ?", (chunk,)).fetchone()
                hits.append(Hit._make((paths[chunk], *fields, scores[chunk])))
    return hits


def _scores(index: Index, question: str, paths: dict[int, str]) -> dict[int, float]:
    """BM25, with each word counted once in its best spelling, and a bonus for holding many of the words."""
    words = (query_terms(question) or terms(question))[:_MOST_WORDS]
    own: dict[int, float] = {}
    of_file: dict[str, float] = {}
    covered: Counter[int] = Counter()
    for word in words:
        best: dict[int, float] = {}
        for spelling, weight in _spellings(word, terms(question)):
            for chunk, score in index.database.execute(_MATCHES, (any_of([spelling]),)):
                best[chunk] = max(best.get(chunk, 0), score * weight)
        best_in_file: dict[str, float] = {}
        for chunk, score in best.items():
            own[chunk] = own.get(chunk, 0) + score
            best_in_file[paths[chunk]] = max(best_in_file.get(paths[chunk], 0), score)
        for path, score in best_in_file.items():
            of_file[path] = of_file.get(path, 0) + score
        covered.update(best.keys())
    weights = {path: _role_weight(path, words) for path in of_file}
    return {
        chunk: (score * math.sqrt(covered[chunk] / len(words)) + _FILE * of_file[paths[chunk]]) * weights[paths[chunk]]
        for chunk, score in own.items()
    }


def _spellings(word: str, sentence: Sequence[str]) -> Iterator[tuple[str, float]]:
    yield word, 1.0
    # Code often has as one word what a question has as two, such as "file name".
    joined = (
        first + second for first, second in pairwise(sentence) if word in (first, second) and first not in STOP_WORDS
    )
    yield from ((each, 1.0) for each in dict.fromkeys(joined))
    yield from ((each, _SYNONYM) for each in synonyms(word))


def _role_weight(path: str, words: Sequence[str]) -> float:
    role = role_of(path)
    return 1.0 if role == "source" else _NOT_SOURCE if _ROLE_WORDS[role].isdisjoint(words) else _ASKED_FOR


def _by_meaning(config: Config, question: str, hits: list[Hit]) -> list[Hit]:
    if len(hits) < 2 or not ((encoder := model.load(config)) and encoder.can_read(question)):
        return hits
    wanted, words = encoder.embed(question), query_terms(question)
    reranked = []
    for hit in hits:
        name = f"{_spoken(os.path.splitext(hit.path)[0])}: {_spoken(hit.symbol)}. "
        text = name + " ".join(list(dict.fromkeys(hit.words.split()))[:_EMBEDDED_WORDS])
        closeness = float(wanted @ (_BY_NAME * encoder.embed(name) + _BY_TEXT * encoder.embed(text)))
        weight = math.sqrt(_role_weight(hit.path, words))
        reranked.append(hit._replace(score=hit.score / hits[0].score + weight * max(closeness, 0)))
    return reranked


def _spoken(name: str) -> str:
    """`lib/mergeConfig` as "lib merge config"."""
    spaced = "".join(
        f" {after}" if before.islower() and after.isupper() else after for before, after in pairwise(f" {name}")
    )
    return " ".join("".join(each if each.isalnum() else " " for each in spaced).lower().split())
