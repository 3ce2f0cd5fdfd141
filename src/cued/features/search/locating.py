"""Where a name is defined."""

import os
import re
from typing import NamedTuple

from cued.code.anchors import Ref
from cued.features.search.index import CodeIndex, fold
from cued.features.search.roles import ROLES, role_of

_MOST_GUESSES = 8
_NOT_CODE = ("key", "heading")
_KIND_ORDER = {"class": 0, "type": 1}  # a type, then an alias or a factory function of the same name
_SELECT = "SELECT path, name, kind, line, first_line, last_line, has_body FROM symbols JOIN files ON files.id = file"


class Place(NamedTuple):
    path: str
    symbol: str
    kind: str
    line: int  # of the name
    first_line: int
    last_line: int
    has_body: bool = True  # otherwise it only declares what is defined elsewhere

    @property
    def ref(self) -> Ref:
        return Ref(self.path, self.symbol)

    @property
    def is_code(self) -> bool:
        return self.kind not in _NOT_CODE


class Located(NamedTuple):
    places: list[Place]
    match: str  # exact, or how the places differ from the name: one of INEXACT


INEXACT = {
    "qualifier": "the same name under another qualifier",
    "spelling": "the same name in another case or style",
    "partial": "names that contain it",
    "similar": "similar names",
}


def places_folding_to(index: CodeIndex, name: str) -> list[Place]:
    return [Place(*row) for row in index.database.execute(f"{_SELECT} WHERE folded = ?", (fold(name),))]


def places_in(index: CodeIndex, path: str) -> list[Place]:
    return [Place(*row) for row in index.database.execute(f"{_SELECT} WHERE path = ?", (path,))]


def find(index: CodeIndex, written: str) -> Located:
    """`name`, `Class.name`, `package.module.name` or `path::name`. Inexact matches come only if none is exact."""
    if exact := exact_places(index, written):
        return Located(exact, "exact")
    name = _dotted(written)
    alike, bare = _alike(index, name), name.rpartition(".")[2]
    if same := [place for place in alike if place.ref.name == bare]:
        return Located(same, "qualifier")
    return Located(alike, "spelling") if alike else _guesses(index, fold(name))


def exact_places(index: CodeIndex, written: str) -> list[Place]:
    name = _dotted(written)
    exact = [place for place in _alike(index, name) if _answers_to(place, name)]
    # `path::save` means the function there, if the file has one, and not its methods of that name.
    return [place for place in exact if name.endswith(f".{place.symbol}")] or exact


def guessed_places(index: CodeIndex, written: str) -> list[Place]:
    """A language with no grammar has no symbols to look up, but the pieces of its files are named."""
    query = (
        "SELECT path, symbol, kind, first_line, first_line, last_line FROM chunks JOIN files ON files.id = file"
        " WHERE substr('.' || symbol, -length(:name)) = :name"
    )
    return [Place(*row) for row in index.database.execute(query, {"name": f".{_dotted(written)}"})]


def precedence(place: Place, name: str) -> tuple[int, ...]:
    """Lower for what a name more likely means: source before tests, a definition before its declarations."""
    is_lesser = (not place.has_body, place.kind == "constructor", place.symbol != name)
    is_namesake = fold(os.path.basename(place.path).partition(".")[0]) == fold(place.symbol)
    role = ROLES.index(role_of(place.path))
    return (
        not place.is_code,
        role,
        *is_lesser,
        place.kind == "constant",
        not is_namesake,
        _KIND_ORDER.get(place.kind, 2),
    )


def _alike(index: CodeIndex, name: str) -> list[Place]:
    return sorted(places_folding_to(index, name), key=lambda place: (precedence(place, name), place.path, place.line))


def _dotted(written: str) -> str:
    name = re.sub(r"^(?:async +)?(?:def|class|func|function|fn|struct|type) +", "", written.strip().strip("`"))
    name = re.sub(r"^([^:]+)\.\w{1,4}::", r"\1.", name.removeprefix("./").removesuffix("()"))
    return re.sub(r"::|->|[/\\]|(?<=\w)#", ".", name)


def _answers_to(place: Place, name: str) -> bool:
    """Packages pass names on, so a module in front of a name may be the file or any folder above it."""
    if f".{place.symbol}".endswith(f".{name}"):
        return True
    dotted_path = f".{os.path.splitext(place.path)[0].replace('/', '.')}."
    modules = (name.removesuffix(f".{ending}") for ending in (place.symbol, place.ref.name))
    return any(module != name and f".{module}." in dotted_path for module in modules)


def _guesses(index: CodeIndex, folded: str) -> Located:
    import difflib

    names = [row[0] for row in index.database.execute("SELECT DISTINCT folded FROM symbols")] if folded else []
    near, match = sorted((name for name in names if folded in name), key=len), "partial"
    if not near:
        near, match = difflib.get_close_matches(folded, names, _MOST_GUESSES, cutoff=0.8), "similar"
    places = [place for name in near[: 4 * _MOST_GUESSES] for place in places_folding_to(index, name)]
    return Located(sorted(places, key=lambda place: precedence(place, "")[:2])[:_MOST_GUESSES], match)
