"""The type of an expression, where the code makes it evident: by an annotation, a constructor or a declared result."""

import re
from collections.abc import Sequence
from enum import Enum

from tree_sitter import Node

from cued.code.languages import language_of
from cued.code.spellings import text_of
from cued.features.search.declarations import Declaration, Declarations
from cued.features.search.linking import OWN, TYPES, Linker, system_of
from cued.features.search.locating import Place


class Outside(Enum):
    TYPE = "a type that is built in or comes from a library"


Type = Place | Outside | None  # None where it is not evident

_DEEPEST = 8  # steps from an expression to its type, which also ends cycles
_DECORATION = re.compile(
    r"^[:\s\"'*&?\\]+|[\s\"'?*&]+$|\b(?:mut|const|dyn|impl|readonly|struct) |'\w+ |\| *(?:None|null|undefined)\b"
)
# These pass a member access on to what they hold.
_WRAPPER = re.compile(r"(?:\w+(?:\.|::))*(?:Optional|Final|Readonly|Box|Rc|Arc|unique_ptr|shared_ptr)[<\[](.*)[>\]]")
_SEQUENCE = re.compile(r"\[|map\[|chan |func\(|[^|]*\[\]$")
_NAMED = re.compile(r"([^\W\d][\w.]*)(?:[<\[]([^|&]*)[>\]])?")
_GLOBAL = re.compile(r"[A-Z]\w*|console")  # as in `Array.from`, where the checkout defines no such name
_CONTAINERS = frozenset(
    "Array ReadonlyArray Map Set WeakMap WeakSet Promise list dict set tuple deque defaultdict List Dict Sequence "  # noqa: SIM905
    "Vec VecDeque HashMap HashSet BTreeMap Option Result ArrayList Dictionary vector map".split()
)
_ANYTHING = frozenset("any Any unknown object Object dynamic mixed error callable type Type ReturnType Awaited".split())  # noqa: SIM905
# Another package's Go type may be an interface that ours fulfil. A pointer to it never is, nor are these.
_GO_STRUCTS = re.compile(r"\*|(?:sync|atomic|time|url|bytes|strings|bufio|netip)\.|reflect\.Value|string$")


class Inference:
    def __init__(self, linker: Linker) -> None:
        self._linker = linker
        self._files: dict[str, Declarations] = {}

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
            if "call" in fit:
                return self._result(path, fit["callee"], depth)
            return self.type_of(path, fit["value"], depth) if "same" in fit else Outside.TYPE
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
            return Outside.TYPE
        return place if place and place.kind in TYPES else None

    def lineage(self, owner: Place) -> list[Place]:
        """The type, and those whose members it has: its ancestors, and in Go what it embeds."""
        line = [owner, *self._linker.ancestors(owner)]
        for each in line if system_of(owner.path) == "go" else ():  # which grows as it goes
            nodes = [node for node in self.declarations(each.path).embedded if _is_in(each, node)]
            embedded = (self._written(each.path, node) for node in nodes)
            line += [place for place in embedded if isinstance(place, Place) and place not in line]
        return line

    def member(self, owner: Place, name: str) -> Place | None:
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
        place = self._meant(path, callee, depth)
        if not place or place.kind in TYPES:
            return place
        # Overloads may differ in what they give.
        return _agreed([self._written(place.path, each.type) for each in self._at(place, "function") if each.type])

    def _declared(self, path: str, declarations: Sequence[Declaration], depth: int) -> Type:
        if annotated := self._annotated(declarations):
            return _agreed([self._written(path, node) for node in annotated])
        values = [each.value for each in declarations if not each.value or text_of(each.value) not in ("None", "null")]
        return _agreed([value and self.type_of(path, value, depth) for value in values])

    def _written(self, path: str, node: Node, is_concrete: bool = False) -> Type:
        """The type that an annotation names."""
        if node.type == "parameter_list" and node.named_children:  # Go's several results
            node = node.named_children[0].child_by_field_name("type") or node
        text = _DECORATION.sub("", " ".join(text_of(node).split())).strip()
        while wrapped := _WRAPPER.fullmatch(text):
            text = _DECORATION.sub("", wrapped[1]).strip()
        if _SEQUENCE.match(text):
            return Outside.TYPE
        if not (named := _NAMED.fullmatch(_dotted(text))) or named[1] in self.declarations(path).generics:
            return None
        name, within = named[1], self._within(path, node)
        if name in OWN:
            return self._linker.owner(path, within)
        if place := self._linker.in_scope(path, within.rpartition(".")[0], name):
            return place if place.kind in TYPES else None
        bare = name.rpartition(".")[2]
        if system_of(path) == "go":
            return (
                Outside.TYPE
                if "." in name and (is_concrete or _GO_STRUCTS.match(text_of(node))) and not self._may_be_ours(bare)
                else None
            )
        is_unknown = bare in _ANYTHING or self._may_be_ours(bare) or (named[2] and bare not in _CONTAINERS)
        return None if is_unknown else Outside.TYPE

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


def _agreed(types: Sequence[Type]) -> Type:
    return types[0] if len(set(types)) == 1 else None


def _dotted(name: str) -> str:
    return name.replace("::", ".").replace("\\", ".")
