"""What a use of a name refers to, as far as scopes, imports and base classes show it."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from posixpath import dirname
from typing import Any, NamedTuple

from cued.code.imports import resolve
from cued.code.languages import language_of
from cued.code.outline import Import, Reference
from cued.features.search.files import read_source
from cued.features.search.index import CodeIndex, fold
from cued.features.search.locating import Place, places_folding_to, places_in
from cued.workspace.terms import any_of

OWN = ("self", "this", "cls", "Self", "static")
_INHERITED = ("super", "base", "parent")
TYPES = ("class", "type")
# Module systems in which a bare name is never a member, and is defined, imported or built in.
_EXPLICIT = ("python", "javascript", "go", "rust")
_KEYWORDS = {"extends", "implements", "object"}  # among the names in the head of a class
_MOST_ANCESTORS = 30
_SHORTEST_HINT = 3


class Link(NamedTuple):
    targets: tuple[Place, ...] = ()  # none for what is built in, or comes from a library
    is_certain: bool = False  # otherwise the targets only have the right name
    likely: tuple[Place, ...] = ()  # those whose type the receiver is named after, as in `headers.get`


class Linker:
    """Reads the index for one answer. It is also the `Sources` that imports are resolved against."""

    def __init__(self, index: CodeIndex) -> None:
        self.index = index
        self._places: dict[str, dict[str, Place]] = {}
        self._imports: dict[str, list[Import]] = {}
        self._resolved: dict[tuple[str, str], Place | None] = {}
        self._bases: dict[Place, list[Place]] = {}
        self._uses: dict[str, dict[str, list[Reference]]] = {}
        self._namesakes: dict[str, list[Place]] = {}
        self.link = cache(self._link)

    def exists(self, path: str) -> bool:
        return path in self._paths

    def text(self, path: str) -> str:
        return read_source(self.index.workspace.root, path).decode() if self.exists(path) else ""

    def imports(self, path: str) -> Sequence[Import]:
        if path not in self._imports:
            self._imports[path] = [Import(*fields) for fields in self._outline(path, "imports")]
        return self._imports[path]

    def defines(self, path: str, name: str) -> bool:
        return name in self.places(path)

    def files_in(self, folder: str) -> Sequence[str]:
        return self._folders.get(folder, ())

    def places(self, path: str) -> dict[str, Place]:
        if path not in self._places:
            self._places[path] = {place.symbol: place for place in places_in(self.index, path)}
        return self._places[path]

    def references(self, path: str) -> list[Reference]:
        return [Reference(*fields) for fields in self._outline(path, "refs")]

    def uses(self, path: str, names: Iterable[str]) -> list[Reference]:
        if path not in self._uses:
            self._uses[path] = {}
            for reference in self.references(path):
                self._uses[path].setdefault(reference.name, []).append(reference)
        return [reference for name in names for reference in self._uses[path].get(name, ())]

    def types_named(self, path: str) -> list[str]:
        return self._outline(path, "types")

    def files_using(self, name: str) -> list[str]:
        query = "SELECT path FROM file_names JOIN files ON id = file_names.rowid WHERE file_names MATCH ?"
        # The tokenizer would cut `valid?` or `operator+` in two, and this table keeps no positions for a phrase.
        words = "".join(c if c.isalnum() or c in "_$" else " " for c in name).split()[-1:]
        return [row[0] for row in self.index.database.execute(query, (any_of(words),))] if words else []

    def _link(self, path: str, reference: Reference) -> Link:
        if target := self.target(path, reference):
            return Link((target,), True)
        name, receiver = reference.name, reference.receiver
        system = system_of(path)
        if self._is_imported(path, reference) and not self._is_on_our_value(path, reference):
            if system in ("python", "javascript") or (system == "go" and receiver):
                return Link()
        elif not receiver and system in ("python", "go"):
            return Link()
        wanted = [place for place in self.named(name) if system_of(place.path) == system]
        if system in _EXPLICIT and not self._is_imported(path, reference):
            wanted = [place for place in wanted if self._is_member(place) == bool(receiver) or _is_exported(place)]
        hint = fold(receiver)
        likely = [place for place in wanted if len(hint) >= _SHORTEST_HINT and hint in fold(place.ref.container)]
        return Link(tuple(wanted), False, tuple(likely))

    def target(self, path: str, reference: Reference) -> Place | None:
        """The definition that a reference means, where that is beyond doubt."""
        name, receiver, _, within, _ = reference
        if receiver in OWN or receiver in _INHERITED:
            owner = self.owner(path, within)
            return self.member(owner, name, inherited=receiver in _INHERITED) if owner else None
        if not receiver:
            return self.in_scope(path, within, name)
        if "?" in receiver or receiver.partition(".")[0] in OWN:
            return None
        if direct := self.in_scope(path, within, f"{receiver}.{name}"):
            return direct
        holder = self.in_scope(path, within, receiver)
        return self.member(holder, name) if holder and holder.kind in TYPES else None

    def imported(self, path: str, name: str) -> Place | None:
        if (path, name) not in self._resolved:
            ref = resolve(self, path, name)
            self._resolved[path, name] = self.places(ref.path).get(ref.symbol) if ref else None
        return self._resolved[path, name]

    def ancestors(self, owner: Place) -> list[Place]:
        """Nearest first, with a shared base after all that derive from it."""
        line: list[Place] = []
        stack = list(reversed(self._bases_of(owner)))
        for _ in range(_MOST_ANCESTORS):
            if stack:
                line.append(stack.pop())
                stack += reversed(self._bases_of(line[-1]))
        return [each for each in reversed(dict.fromkeys(reversed(line))) if each != owner]

    def in_scope(self, path: str, within: str, name: str) -> Place | None:
        places = self.places(path)
        for depth, scope in enumerate(_scopes(within)):
            outer = places.get(scope)
            is_type = outer is None or outer.kind in TYPES
            if is_type and system_of(path) not in _EXPLICIT and outer and (member := self.member(outer, name)):
                return member
            inner = places.get(f"{scope}.{name}")
            if inner and not (depth and system_of(path) in _EXPLICIT and (is_type or inner.kind == "method")):
                return inner
        return places.get(name) or self.imported(path, name)

    def owner(self, path: str, within: str) -> Place | None:
        """The type whose method this is. In Go and Rust another file may declare it."""
        places = self.places(path)
        for scope in _scopes(within):
            place = places.get(scope)
            if place is None:
                return self.imported(path, scope) or Place(path, scope, "class", 0, 0, 0)
            if place.kind in TYPES:
                return place
        return None

    def member(self, owner: Place, name: str, inherited: bool = False) -> Place | None:
        for each in [*([] if inherited else [owner]), *self.ancestors(owner)]:
            qualified = f"{each.symbol}.{name}"
            if member := self.places(each.path).get(qualified) or self.imported(each.path, qualified):
                return member
        return None

    def has_outside_base(self, owner: Place) -> bool:
        """Whether the type derives from one that this checkout does not define."""
        return any(
            len(set(self._base_names(each)) - _KEYWORDS) > len(self._bases_of(each))
            for each in (owner, *self.ancestors(owner))
        )

    def _base_names(self, owner: Place) -> list[str]:
        query = "SELECT bases FROM symbols JOIN files ON id = file WHERE path = ? AND name = ?"
        return [name for (row,) in self.index.database.execute(query, owner[:2]) for name in row.split()]

    def _bases_of(self, owner: Place) -> list[Place]:
        if owner not in self._bases:
            self._bases[owner] = []  # which ends a cycle
            named = [self.in_scope(owner.path, owner.ref.container, name) for name in self._base_names(owner)]
            self._bases[owner] = [place for place in named if place and place.kind in TYPES and place != owner]
        return self._bases[owner]

    def _is_imported(self, path: str, reference: Reference) -> bool:
        head = (reference.receiver or reference.name).partition(".")[0]
        return any(each.alias.partition(".")[0] == head for each in self.imports(path))

    def _is_on_our_value(self, path: str, reference: Reference) -> bool:
        """As in `registry.add()`, where the checkout defines `registry` but its type is unknown."""
        return any(self.imported(path, prefix) for prefix in _scopes(reference.receiver))

    def _is_member(self, place: Place) -> bool:
        outer = self.places(place.path).get(place.ref.container)
        return place.kind in ("method", "constructor") or bool(outer and outer.kind in (*TYPES, "constant"))

    def named(self, name: str) -> list[Place]:
        if name not in self._namesakes:
            self._namesakes[name] = [p for p in places_folding_to(self.index, name) if p.is_code and p.ref.name == name]
        return self._namesakes[name]

    def _outline(self, path: str, column: str) -> list[Any]:
        query = f"SELECT {column} FROM outlines JOIN files ON id = file WHERE path = ?"
        return [fields for (text,) in self.index.database.execute(query, (path,)) for fields in json.loads(text)]

    @cached_property
    def _paths(self) -> frozenset[str]:
        return frozenset(self.index.paths)

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        folders: dict[str, list[str]] = {}
        for path in self.index.paths:
            folders.setdefault(dirname(path), []).append(path)
        return folders


def _scopes(name: str) -> Iterator[str]:
    """`a.b.c`, `a.b`, `a`."""
    while name:
        yield name
        name = name.rpartition(".")[0]


def system_of(path: str) -> str:
    language = language_of(path)
    return (language.modules or language.name) if language else ""


def _is_exported(place: Place) -> bool:
    """JavaScript hangs plain functions on objects, and Rust reaches them through a path."""
    return system_of(place.path) in ("javascript", "rust") and "." not in place.symbol
