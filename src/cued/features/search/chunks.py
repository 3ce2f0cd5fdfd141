"""Cutting a file into the pieces that a search can find: each line belongs to exactly one."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from cued.code.outline import Symbol
from cued.workspace.terms import terms

_WINDOW = 40  # lines, for text outside any symbol
_LONGEST_WHOLE = 60  # a longer function gives up the functions inside it
_CONTAINERS = ("class", "heading")
_LONGEST_TERM = 30  # longer ones are hashes and keys
_WORD = re.compile(r"\w+")
_COMMENT = re.compile(r"\s*(?:#|//|/\*|\*|--)")


class Chunk(NamedTuple):
    symbol: str  # empty outside any symbol
    kind: str
    first_line: int
    last_line: int
    words: str


def split_lines(content: bytes) -> list[str]:
    """Numbered as parsers and editors do it: a form feed ends no line."""
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n").removesuffix("\n").split("\n")


def words_of(text: str) -> str:
    return " ".join(filter(None, map(_terms_of, _WORD.findall(text))))


@lru_cache(maxsize=50_000)
def _terms_of(word: str) -> str:
    return " ".join([term for term in terms(word) if len(term) <= _LONGEST_TERM])


def owners(lines: Sequence[str], symbols: Sequence[Symbol]) -> list[Symbol | None]:
    """For each line, the innermost symbol that stands on its own. The comment above a symbol is part of it."""
    found: list[Symbol | None] = [None] * len(lines)
    spans = sorted(((span, symbol) for symbol in symbols for span in symbol.spans), key=lambda e: (e[0][0], -e[0][1]))
    for (first, last), symbol in spans:
        start, end = min(first, len(lines)) - 1, min(last, len(lines))
        outer = found[start]
        if outer and not _gives_up(outer, symbol):
            continue
        while symbol.kind != "heading" and start and found[start - 1] is outer and _COMMENT.match(lines[start - 1]):
            start -= 1
        found[start:end] = [symbol] * (end - start)
    return found


def cut(lines: Sequence[str], symbols: Sequence[Symbol]) -> list[Chunk]:
    pieces: dict[Symbol | int, list[int]] = {}
    start = 0
    for number, owner in enumerate(owners(lines, symbols), 1):
        if owner:
            start = 0
            pieces.setdefault(owner, []).append(number)
        elif lines[number - 1].strip():
            start = start if start and number - start < _WINDOW else number
            pieces.setdefault(start, []).append(number)
    chunks = []
    for key, numbers in pieces.items():
        words = words_of("\n".join([lines[number - 1] for number in numbers]))
        if isinstance(key, Symbol):
            chunks.append(Chunk(key.name, key.kind, key.first_line, key.last_line, words))
        elif words:
            chunks.append(Chunk("", "", numbers[0], numbers[-1], words))
    return chunks


def _gives_up(outer: Symbol, inner: Symbol) -> bool:
    """A class keeps its fields, and a short function or table all that is in it."""
    if inner.kind == "constant" and inner.last_line - inner.first_line < _WINDOW:
        return False
    return outer.kind in _CONTAINERS or outer.last_line - outer.first_line >= _LONGEST_WHOLE
