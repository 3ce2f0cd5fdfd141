"""The pieces of code that best answer a question, by their words."""

from typing import NamedTuple

from cued.search.index import Index
from cued.workspace.terms import any_of, query_terms, terms

_MOST_WORDS = 40
_ROLE = {"source": 1.0, "aside": 0.5, "test": 0.5, "data": 0.5, "prose": 0.5}


class Hit(NamedTuple):
    path: str
    symbol: str
    kind: str
    first_line: int
    last_line: int
    score: float


def by_words(index: Index, question: str) -> list[Hit]:
    words = (query_terms(question) or terms(question))[:_MOST_WORDS]
    query = (
        "SELECT files.path, symbol, kind, first_line, last_line, -bm25(chunk_words, 3, 2, 1), role FROM chunk_words"
        " JOIN chunks ON chunks.id = chunk_words.rowid JOIN files ON files.id = file WHERE chunk_words MATCH ?"
    )
    rows = index.database.execute(query, (any_of(words),)) if words else ()
    hits = [Hit(*row[:5], row[5] * _ROLE[row[6]]) for row in rows]
    return sorted(hits, key=lambda hit: -hit.score)[:50]
