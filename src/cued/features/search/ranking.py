"""The pieces of code that best answer a question, in order."""

import math
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from cued.features.search.evidence import WEIGHTS, gather
from cued.features.search.index import CodeIndex
from cued.features.search.locating import Place, exact_places, guessed_places, precedence
from cued.features.search.matching import Hit, WordMatches
from cued.features.search.roles import role_of, role_weight
from cued.recall import model
from cued.recall.arithmetic import dot
from cued.workspace.config import Config

_CANDIDATES = 20
_MOST_PER_FILE = 2
_MEANING = 5.8  # for closeness by the embedding model, on the scale of `evidence.WEIGHTS`
_ROLE = 1.0  # for the logarithm of a file's role weight
_SAME_FILE_AGAIN = 4.0
_EMBEDDED_WORDS = 60
_MOST_DEFINITIONS = 5
_NAME = re.compile(r"(?:(?:def|class|func|function|fn|struct|type) (?=\w*[A-Z_]))?\S+")


def best_hits(index: CodeIndex, config: Config, question: str) -> list[Hit]:
    """Found by words, then reordered by meaning. Only these few are ever embedded. A name's definitions go first."""
    index.database.execute("BEGIN")  # one view of the index, whatever another process writes meanwhile
    with index.database:
        matches = WordMatches(index, question)
        found = []
        for hit, evidence in gather(index, question, matches):
            role = role_weight(hit.path, matches.words)
            score = sum(weight * value for weight, value in zip(WEIGHTS, evidence, strict=True))
            found.append(hit._replace(score=role * score + _ROLE * math.log(role)))
        places = (exact_places(index, question) or guessed_places(index, question)) if _NAME.fullmatch(question) else []
    hits = _by_meaning(config, question, matches.words, _shortlist(found))
    varied = _in_order(hit._replace(score=hit.score - _SAME_FILE_AGAIN * at) for at, hit in _numbered_in_file(hits))
    first = _definitions(question, places, found)
    top = varied[0].score if varied else 0.0
    return [hit._replace(score=top) for hit in first] + _after(first, varied)


def _in_order(hits: Iterable[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-hit.score, hit.path, hit.first_line))


def _numbered_in_file(hits: Iterable[Hit]) -> Iterable[tuple[int, Hit]]:
    """The best first, each with the number of better ones in its file."""
    seen: Counter[str] = Counter()
    for hit in _in_order(hits):
        yield seen[hit.path], hit
        seen[hit.path] += 1


def _shortlist(hits: Iterable[Hit]) -> list[Hit]:
    return [hit for at, hit in _numbered_in_file(hits) if at < _MOST_PER_FILE][:_CANDIDATES]


def _definitions(name: str, places: Sequence[Place], found: Sequence[Hit]) -> list[Hit]:
    """Of equal definitions, the least nested is first, and then the one whose file says most of the name."""
    places = [place for place in places if place.is_code]
    # A plain word may be meant as a topic, so a helper in the tests is no answer to it.
    if (name.isalpha() and name.islower()) or any(role_of(place.path) == "source" for place in places):
        places = [place for place in places if role_of(place.path) == "source"]
    files = {hit.path: hit.score for hit in reversed(_in_order(found))}

    def order(place: Place) -> tuple[object, ...]:
        return *precedence(place, name), place.symbol.count("."), -files.get(place.path, -math.inf)

    kept = [place for place in places if place.kind != "constructor"] or places  # which its class holds
    best = sorted(kept, key=order)[:_MOST_DEFINITIONS]
    return [Hit(place.path, place.symbol, place.kind, place.first_line, place.last_line) for place in best]


def _after(definitions: Sequence[Hit], hits: Sequence[Hit]) -> list[Hit]:
    """Without what the definitions already hold."""
    return [
        hit
        for hit in hits
        if not any(
            d.path == hit.path and d.first_line <= hit.first_line <= hit.last_line <= d.last_line for d in definitions
        )
    ]


def _by_meaning(config: Config, question: str, words: Sequence[str], hits: list[Hit]) -> list[Hit]:
    if len(hits) < 2 or not ((encoder := model.load(config)) and encoder.can_read(question)):
        return hits
    wanted = encoder.embed(question)
    reranked = []
    for hit in hits:
        name = f"{_spoken(os.path.splitext(hit.path)[0])}: {_spoken(hit.symbol)}. "
        closeness = dot(
            wanted, encoder.embed(name + " ".join(list(dict.fromkeys(hit.words.split()))[:_EMBEDDED_WORDS]))
        )
        reranked.append(hit._replace(score=hit.score + _MEANING * role_weight(hit.path, words) * closeness))
    return reranked


def _spoken(name: str) -> str:
    """`lib/mergeConfig` as "lib merge config"."""
    spaced = "".join(
        f" {after}" if before.islower() and after.isupper() else after for before, after in pairwise(f" {name}")
    )
    return " ".join("".join(each if each.isalnum() else " " for each in spaced).lower().split())
