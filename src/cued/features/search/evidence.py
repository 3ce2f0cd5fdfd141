"""What speaks for a piece of code as the answer to a question, and how much each thing counts."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from posixpath import basename, split, splitext
from typing import NamedTuple

from cued.features.search.index import CodeIndex
from cued.features.search.locating import places_folding_to
from cued.features.search.matching import Hit, WordMatches
from cued.features.search.roles import role_of
from cued.workspace.terms import terms

_FOLDER_FILES = ("index", "mod", "__init__")  # which go by the name of their folder
_SHORTEST_PREFIX = 3
_MOST_NAMES = 30
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ions?|ing|ers?|ors?|ies|ed|es|e|s|y)$")


class Evidence(NamedTuple):
    piece: float
    file: float
    coverage: float
    question_in_name: float  # the share of the question that is in the file's name
    name_in_question: float  # and the reverse
    subject_in_name: float  # its first word, which is most often what it is about
    question_in_folder: float
    defines: float  # whether the file defines a name that the question spells out
    is_header: float  # beside C or C++ sources, which then hold the code
    is_loose: float  # outside any symbol
    length: float  # a logarithm, since BM25 favours one-line pieces
    depth: float  # of its folder


# Fitted together with the two weights in `ranking`, on the tuning parts of the search benchmarks.
WEIGHTS = Evidence(3.0, 2.4, 0.7, 0.5, 2.0, 0.8, 2.7, 0.8, -2.5, -1.3, 0.2, -0.25)


def gather(index: CodeIndex, question: str, matches: WordMatches) -> Iterator[tuple[Hit, Evidence]]:
    definers = _definers(index, question)
    has_sources = any(path.endswith((".c", ".cc", ".cpp")) and role_of(path) == "source" for path in index.paths)
    for hit, scores in matches.best():
        folder, name = split(splitext(hit.path)[0])
        if name in _FOLDER_FILES:
            folder, name = split(folder)
        in_name, in_question = _overlap(matches.rarity, name)
        evidence = Evidence(
            *scores,
            question_in_name=in_name,
            # A name made of words that are everywhere, such as the project's own, says little.
            name_in_question=in_question * min(in_name * len(matches.words), 1),
            subject_in_name=_overlap({matches.words[0]: 1}, name)[0],
            question_in_folder=_overlap(matches.rarity, basename(folder))[0],
            defines=min(definers[hit.path], 1),
            is_header=has_sources and hit.path.endswith(".h"),
            is_loose=not hit.symbol,
            length=math.log(1 + len(hit.words)),
            depth=hit.path.count("/"),
        )
        yield hit, evidence


def _definers(index: CodeIndex, question: str) -> defaultdict[str, float]:
    """The files that define the question's capitalised and compound words. A name that many define counts less."""
    shares: defaultdict[str, float] = defaultdict(float)
    names = [name for name in re.findall(r"[^\W\d]\w*", question) if name[0].isupper() or len(terms(name)) > 1]
    for name in list(dict.fromkeys(names))[:_MOST_NAMES]:
        places = (each for each in places_folding_to(index, name) if each.ref.name == name and each.has_body)
        paths = {place.path for place in places if place.is_code and role_of(place.path) == "source"}
        for path in paths:
            shares[path] += 1 / math.sqrt(len(paths))
    return shares


def _overlap(rarity: Mapping[str, float], name: str) -> tuple[float, float]:
    """The share of the question's words that a name holds, and the share of the name's parts that are asked for."""
    parts = {part.lower() for part in _PART.findall(name)}
    pairs = [(word, part) for word in rarity for part in parts if _are_alike(word, part)]
    words, asked = dict.fromkeys(word for word, _ in pairs), {part for _, part in pairs}
    return sum(rarity[word] for word in words) / sum(rarity.values()), len(asked) / max(len(parts), 1)


@lru_cache(maxsize=4096)
def _are_alike(one: str, other: str) -> bool:
    """As "configuration" and `config` are."""
    shorter, longer = sorted((_ENDING.sub("", one), _ENDING.sub("", other)), key=len)
    return shorter == longer or (len(shorter) >= _SHORTEST_PREFIX and longer.startswith(shorter))
