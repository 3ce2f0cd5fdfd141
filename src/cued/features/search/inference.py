"""The type of an expression, where the code makes it evident: by an annotation, a constructor or a declared result."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from cued.code.languages import language_of
from cued.code.spellings import text_of
from cued.features.search.declarations import Declaration, Declarations
from cued.features.search.linking import OWN, TYPES, Linker, system_of
from cued.features.search.locating import Place


class Outside(NamedTuple):
    """A type that is built in or comes from a library."""

    item: "Type" = None  # what it holds, if it is a sequence, a promise or the like


Type = Place | Outside | None  # None where it is not evident

_DEEPEST = 8  # steps from an expression to its type, which also ends cycles
_DECORATION = re.compile(
    r"^[:\s\"'*&?\\]+|[\s\"'?*&]+$|\b(?:mut|const|dyn|impl|readonly|struct) |'\w+ |\| *(?:None|null|undefined)\b"
    r"|\b(?:None|null|undefined) *\|"
)
# These pass a member access on to what they hold.
_WRAPPER = re.compile(r"(?:\w+(?:\.|::))*(?:Optional|Final|Readonly|Box|Rc|Arc|unique_ptr|shared_ptr)[<\[](.*)[>\]]")
_UNNAMED = re.compile(r"\[|map\[|chan |func\(|[^|]*\[\]$")
_HOLDER = re.compile(
    r"(?:map)?\[[\w.]*\](.+)|([^|]+)\[\]|\[([^,;]+)\]|(?:Weak|Readonly)?Map<\w+, *(.+)>|(?:\w+(?:\.|::))*"
    r"(?:(?:Readonly)?Array|I?(?:Array|Mutable|ReadOnly)?List|(?:Hash)?Set|Iterable|IEnumerable|I?Collection|Sequence"
    r"|list|set|deque|Vec|VecDeque|vector|Promise|Task|Option|Result)[<\[]([^,]+?(?:<.*>)?)(?:,.*)?[>\]]"
)
_NAMED = re.compile(r"([^\W\d][\w.]*)(?:[<\[]([^|&]*)[>\]])?")
_ANY_IMPLEMENTOR = re.compile(r"\b(?:dyn|impl) ")  # of a Rust trait, which ours may be
_GLOBAL = re.compile(r"[A-Z]\w*|console")  # as in `Array.from`, where the checkout defines no such name
_CONTAINERS = frozenset(
    "Array ReadonlyArray Map Set WeakMap WeakSet Promise list dict set tuple deque defaultdict List Dict Sequence "  # noqa: SIM905
    "Vec VecDeque HashMap HashSet BTreeMap Option Result ArrayList Dictionary vector map".split()
)
_ANYTHING = frozenset("any Any unknown object Object dynamic mixed error callable type Type ReturnType Awaited".split())  # noqa: SIM905
# Another package's Go type may be an interface that ours fulfil. A pointer to it never is, nor are these.
_GO_STRUCTS = re.compile(r"\*|(?:sync|atomic|time|url|bytes|strings|bufio|netip)\.|reflect\.Value|string$")
_GO_MAKER = re.compile(r"(\w+)\.((?:New|Open|Create|Parse|Pipe|Now)\w*)")  # which gives its own package's type


class Inference:
    def __init__(self, linker: Linker) -> None:
        self._linker = linker
        self._files: dict[str, Declarations] = {}
        # A common name is asked about again for each of its uses.
        self.lineage, self.member = cache(self._lineage), cache(self._member)

    def declarations(self, path: str) -> Declarations:
        if path not in self._files:
            language = language_of(path)
            assert language
            self._files[path] = Declarations(language, self._linker.text(path).encode())
        return self._files[path]

    def type_of(self, path: str, node: Node, depth: int = _DEEPEST) -> Type:
        file, depth = self.declarations(path), depth - 1
        if depth < 0:
            return None
        if fit := file.expressions.get(node.id):
            if "made" in fit:
                return self._written(path, fit["type"], is_concrete=True)
            if "literal" in fit:
                return Outside()
            held = self.type_of(path, fit["value"], depth) if "value" in fit else None
            if "call" in fit and not isinstance(held, Outside):  # our own `filter` or `find` may give anything
                return self._result(path, fit["callee"], depth)
            return held if "same" in fit or ("unwrapped" in fit and isinstance(held, Place)) else _item_of(held)
        if text_of(node).lstrip("$") in OWN and not self._annotated(file.visible(node)):
            return self._linker.owner(path, self._within(path, node))
        if variables := file.visible(node):
            return self._declared(path, variables, depth)
        if field := self._field_at(path, node, depth):
            return self._declared(*field, depth)
        place = self._meant(path, node, depth)
        if place and place.kind == "constant":
            return self._declared(place.path, self._at(place, "variable"), depth)
        if not place and _GLOBAL.fullmatch(text_of(node)) and not self._linker.named(text_of(node)):
            return Outside()
        return place if place and place.kind in TYPES else None

    def _lineage(self, owner: Place) -> list[Place]:
        """The type, and those whose members it has: its ancestors, and in Go what it embeds."""
        line = [owner, *self._linker.ancestors(owner)]
        for each in line if system_of(owner.path) == "go" else ():  # which grows as it goes
            nodes = [node for node in self.declarations(each.path).embedded if _is_in(each, node)]
            embedded = (self._written(each.path, node) for node in nodes)
            line += [place for place in embedded if isinstance(place, Place) and place not in line]
        return line

    def _member(self, owner: Place, name: str) -> Place | None:
        return next(filter(None, (self._linker.member(each, name) for each in self.lineage(owner))), None)

    def field(self, owner: Place, name: str) -> tuple[str, list[Declaration]] | None:
        for each in self.lineage(owner):
            if fields := [
                field for field in self.declarations(each.path).named("field", name) if _is_in(each, field.name)
            ]:
                return each.path, fields
        return None

    def _field_at(self, path: str, node: Node, depth: int) -> tuple[str, list[Declaration]] | None:
        if access := self.declarations(path).accesses.get(node.id):
            holder, name = self.type_of(path, access[0], depth), access[1]
        elif system_of(path) in ("packages", "includes"):  # where a method names its fields bare
            holder, name = self._linker.owner(path, self._within(path, node)), text_of(node)
        else:
            return None
        return self.field(holder, name) if isinstance(holder, Place) else None

    def _meant(self, path: str, node: Node, depth: int) -> Place | None:
        """The definition that a name or an access stands for."""
        file = self.declarations(path)
        receiver, name = file.accesses.get(node.id, (None, text_of(node)))
        if receiver and isinstance(holder := self.type_of(path, receiver, depth), Place):
            return self.member(holder, name)
        if file.visible(receiver or node):
            return None
        dotted = _dotted(f"{text_of(receiver)}.{name}" if receiver else name)
        return self._linker.in_scope(path, self._within(path, node), dotted) if _NAMED.fullmatch(dotted) else None

    def _result(self, path: str, callee: Node, depth: int) -> Type:
        file = self.declarations(path)
        names = {each.name for each in file.visible(callee)}
        if held := [each for each in file.named("function", text_of(callee)) if each.name in names]:
            return self._declared(path, held, depth)
        place = self._meant(path, callee, depth)
        if not place and system_of(path) == "go" and (maker := _GO_MAKER.fullmatch(text_of(callee))):
            is_package = any(each.alias == maker[1] for each in self._linker.imports(path))
            return Outside() if is_package and not self._linker.named(maker[2]) else None
        if not place or place.kind in TYPES:
            return place
        return self._declared(place.path, self._at(place, "function"), depth)  # overloads may differ in what they give

    def _declared(self, path: str, declarations: Sequence[Declaration], depth: int) -> Type:
        if annotated := self._annotated(declarations):
            return _agreed([self._written(path, node) for node in annotated])
        given = (each for each in declarations if not each.value or text_of(each.value) not in ("None", "null", "nil"))
        return _agreed([self._given(path, each, depth) for each in given])

    def _given(self, path: str, declaration: Declaration, depth: int) -> Type:
        if declaration.among:
            return _item_of(self.type_of(path, declaration.among, depth))
        return declaration.value and self.type_of(path, declaration.value, depth)

    def _written(self, path: str, node: Node, is_concrete: bool = False) -> Type:
        """The type that an annotation names."""
        if node.type == "parameter_list" and node.named_children:  # Go's several results
            node = node.named_children[0].child_by_field_name("type") or node
        return self._spelled(path, node, " ".join(text_of(node).split()), is_concrete)

    def _spelled(self, path: str, node: Node, written: str, is_concrete: bool = False) -> Type:
        """`written` is the node's text, or a part of it."""
        file, text = self.declarations(path), _DECORATION.sub("", written).strip()
        while wrapped := _WRAPPER.fullmatch(text):
            text = _DECORATION.sub("", wrapped[1]).strip()
        named, within = _NAMED.fullmatch(_dotted(text)), self._within(path, node)
        is_our_generic = (
            named and named[2] and not text.endswith("[]") and self._may_be_ours(named[1].rpartition(".")[2])
        )
        if not is_our_generic and (holder := _HOLDER.fullmatch(text)):
            return Outside(self._spelled(path, node, next(filter(None, holder.groups()))))
        if not named or _UNNAMED.match(text):
            return Outside() if _UNNAMED.match(text) else None
        if file.named("generic", name := named[1]):
            bound = file.bound(node, name)
            is_plain = bound and not file.named("generic", re.split(r"\W", text_of(bound))[0])
            held = self._spelled(path, bound, text_of(bound).partition("<")[0]) if bound and is_plain else None
            return held if isinstance(held, Place) else None
        if name in OWN:
            return self._linker.owner(path, within)
        # A member may have the name of its type, as in `Header() Header`.
        scopes = (within.rpartition(".")[0], "")
        if places := [place for scope in scopes if (place := self._linker.in_scope(path, scope, name))]:
            return next((place for place in places if place.kind in TYPES), None)
        bare = name.rpartition(".")[2]
        if system_of(path) == "go":
            is_struct = "." in name and (is_concrete or _GO_STRUCTS.match(written))
            return Outside() if is_struct and not self._may_be_ours(bare) else None
        is_unknown = bare in _ANYTHING or self._may_be_ours(bare) or (named[2] and bare not in _CONTAINERS)
        return None if is_unknown or _ANY_IMPLEMENTOR.search(written) else Outside()

    def _may_be_ours(self, name: str) -> bool:
        """An import that could not be followed may still lead into this checkout."""
        return any(place.kind in TYPES for place in self._linker.named(name))

    def _annotated(self, declarations: Sequence[Declaration]) -> list[Node]:
        return [each.type for each in declarations if each.type]

    def _at(self, place: Place, kind: str) -> list[Declaration]:
        return [each for each in self.declarations(place.path).named(kind, place.ref.name) if _is_in(place, each.name)]

    def _within(self, path: str, node: Node) -> str:
        around = [place.symbol for place in self._linker.places(path).values() if _is_in(place, node)]
        return max(around, key=lambda symbol: symbol.count("."), default="")


def _is_in(place: Place, node: Node) -> bool:
    return place.first_line <= node.start_point[0] + 1 <= place.last_line


def _item_of(held: Type) -> Type:
    return held.item if isinstance(held, Outside) else None


def _agreed(types: Sequence[Type]) -> Type:
    if types and all(isinstance(each, Outside) for each in types):
        return Outside(_agreed(list(map(_item_of, types))))
    return types[0] if len(set(types)) == 1 else None


def _dotted(name: str) -> str:
    return name.replace("::", ".").replace("\\", ".")
