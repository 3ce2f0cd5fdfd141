"""Narrowing a match by name to the definitions that the receiver can have."""

import re
from collections.abc import Sequence
from functools import cache

from cued.code.outline import Reference
from cued.features.search.index import fold
from cued.features.search.inference import Inference, Outside, Type
from cued.features.search.linking import TYPES, Link, Linker, system_of
from cued.features.search.locating import Place

_FUNCTIONS = ("function", "method")
_GETTER = re.compile(r"@[\w.]*(?:property|setter)|\b[gs]et +#?\w+\(|\{ *get\b")
_INTERFACE = re.compile(r"\b(?:interface|trait|Protocol)\b|\btype \w+(?:<.*>)? = \{")
_CONCRETE = re.compile(r"\b(?:class|record)\b|\btype \w+(?:\[.*\])? (?!=)[^\s=]|\bstruct *\{")
_EXTENSION = re.compile(r"\(\s*(?:this\b|$)")
# Elsewhere a type can be given methods from outside, as by a Rust trait or a C# extension.
_CLOSED = (".go", ".py", ".java", ".ts", ".tsx")


class Receivers:
    def __init__(self, linker: Linker) -> None:
        self.linker = linker
        self._inference = Inference(linker)
        self._lines: dict[str, list[str]] = {}
        self.links, self._may_stand_for = cache(self._links), cache(self._fits)

    def _links(self, path: str, reference: Reference) -> list[Link]:
        """What is certain, if anything is, and then what is possible."""
        link = self.linker.link(path, reference)
        if not link.targets or not reference.receiver:
            return [link]
        if not reference.is_call and (reference.line, reference.name) in self._inference.declarations(path).stored:
            link = _keeping(link, [each for each in link.targets if each.kind not in _FUNCTIONS])
        if link.is_certain or not link.targets:
            return [link]
        nodes = self._inference.declarations(path).receivers(reference.line, reference.name)
        types = [self._inference.type_of(path, node) for node in nodes] or [None]
        links = [each for held in dict.fromkeys(types) for each in self._narrowed(link, reference, held)]
        return sorted(links, key=lambda each: not each.is_certain)

    def _narrowed(self, link: Link, reference: Reference, held: Type) -> Sequence[Link]:
        if isinstance(held, Outside):
            return [_keeping(link, [each for each in link.targets if self._may_extend_a_library(each)])]
        name = reference.name
        member = held and self._inference.member(held, name)
        is_field = held and not member and self._inference.field(held, name)
        if held and (member or is_field or self._is_fully_known(held)):
            others = [each for each in link.targets if each != member and self._may_stand_for(each, held)]
            return [*([Link((member,), True)] if member else []), _keeping(link, others if reference.is_call else [])]
        if reference.is_call:
            return [self._by_its_name(self._without_callbacks(link), reference.receiver)]
        # `args.param` reads a field, unless the receiver's name says that it has the method `param`.
        return [_keeping(link, [each for each in link.targets if each in link.likely or self._is_read(each)])]

    def _without_callbacks(self, link: Link) -> Link:
        """`subscribe({ next() {} })` is an unlikely end for a call of `next`, if a named type has such a method."""
        named = [each for each in link.targets if not self._is_callback(each)]
        return _keeping(link, named) if any(map(self._owner_of, named)) else link

    def _is_callback(self, member: Place) -> bool:
        if system_of(member.path) != "javascript" or not self._is_local(member):
            return False
        return (member.line, member.ref.name) in self._inference.declarations(member.path).passed

    def _is_local(self, member: Place) -> bool:
        outer = self.linker.places(member.path).get(member.ref.container)
        return bool(outer and outer.kind in (*_FUNCTIONS, "constructor"))

    def _by_its_name(self, link: Link, receiver: str) -> Link:
        """`subscriber.next()` is not listed under unrelated types if a `Subscriber` has that method."""
        owners = (self._owner_of(each) for each in link.likely if fold(each.ref.container) == fold(receiver))
        if not (named := [owner for owner in owners if owner and owner.kind in TYPES]):
            return link
        related = (each for each in link.targets if any(self._may_stand_for(each, owner) for owner in named))
        return _keeping(link, list(dict.fromkeys([*link.likely, *related])))

    def _fits(self, member: Place, held: Place) -> bool:
        """Whether the member's type derives from the receiver's, or has the shape of that interface."""
        if not (owner := self._owner_of(member)):
            return self._is_interface(held)
        if not self._is_interface(held):
            return held in self.linker.ancestors(owner)
        if held in self._inference.lineage(owner):
            return True
        wanted = {name for each in self._inference.lineage(held) for name in self._methods_of(each)}
        present = sum(bool(self._inference.member(owner, name)) for name in wanted)
        # Outside Go a method may be optional, or have a default.
        return present == len(wanted) if system_of(held.path) == "go" else 2 * present >= len(wanted)

    def _may_extend_a_library(self, member: Place) -> bool:
        if system_of(member.path) in ("go", "javascript"):
            return False
        owner = self._owner_of(member)
        if owner and self.linker.has_outside_base(owner):
            return True
        is_added = not (owner and owner.line) or self._is_interface(owner) or _EXTENSION.search(self._head(member))
        return bool(is_added) and not member.path.endswith(_CLOSED)

    def _is_fully_known(self, held: Place) -> bool:
        is_plain = self._is_interface(held) or bool(_CONCRETE.search(self._head(held)))
        return held.path.endswith(_CLOSED) and is_plain

    def _is_interface(self, place: Place) -> bool:
        return bool(_INTERFACE.search(self._head(place)))

    def _is_read(self, member: Place) -> bool:
        """Whether it is used without being called."""
        return member.kind not in _FUNCTIONS or bool(_GETTER.search(self._head(member, member.first_line)))

    def _owner_of(self, member: Place) -> Place | None:
        if self._is_local(member):
            return None
        outer = member.ref.container
        return self.linker.owner(member.path, outer) or self.linker.places(member.path).get(outer)

    def _methods_of(self, owner: Place) -> list[str]:
        members = self.linker.places(owner.path).values()
        return [each.ref.name for each in members if each.ref.container == owner.symbol and each.kind not in TYPES]

    def _head(self, place: Place, first_line: int = 0) -> str:
        if place.path not in self._lines:
            self._lines[place.path] = self.linker.text(place.path).split("\n")
        return "\n".join(self._lines[place.path][(first_line or place.line) - 1 : place.line])


def _keeping(link: Link, targets: Sequence[Place]) -> Link:
    return link._replace(targets=tuple(targets))
