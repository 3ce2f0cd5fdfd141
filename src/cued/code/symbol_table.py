"""The symbols of a file, from its tree and, where the grammar may have misread it, from a scan."""

import re
from collections.abc import Iterable
from functools import cached_property

from cued.code.bindings import Node
from cued.code.damage import Damage
from cued.code.definitions import FUNCTION_KINDS, Definition, find_definitions
from cued.code.extents import extent_of
from cued.code.languages import Language
from cued.code.outline import Symbol
from cued.code.scanning import Scanned, scan_braces, scan_indentation

_SIGNATURE_LENGTH = 200
# A macro in these places can mislead the grammar without any error.
_MISLEADING_MACRO = (
    rb"(?m)^[ \t]*[A-Z][A-Z0-9_]+[ \t]*$|\b(?:class|struct)\s+[A-Z][A-Z0-9_]+\s+\w+[^;()]*\{"
    rb"|\bclass +\w+ +(?!final\b)\w+\s*[:{]"
)

Overload = Definition | Scanned


class SymbolTable:
    def __init__(self, language: Language, source: bytes, root: Node, damage: Damage) -> None:
        self._language, self._source, self._root, self._damage = language, source, root, damage

    def symbol(self, name: str) -> Symbol | None:
        """By its exact qualified name."""
        overloads = self.overloads(name)
        return self._symbol(overloads) if overloads else None

    def constructors(self, name: str) -> list[str]:
        """Those of the class with this name."""
        members = self._by_name if self._is_in_function(name) else self._outer
        named = (member for member, overloads in members.items() if overloads[0].kind == "constructor")
        return [member for member in named if member.rpartition(".")[0] == name]

    @cached_property
    def definitions(self) -> list[Definition]:
        return find_definitions(self._root, self._language.queries)

    @cached_property
    def symbols(self) -> tuple[Symbol, ...]:
        return tuple(self._symbol(overloads) for overloads in self._by_name.values())

    @cached_property
    def _by_name(self) -> dict[str, list[Overload]]:
        """Where the grammar and the scan disagree on a definition, or an error touches it, the scan counts."""
        if not self.scanned:
            return _grouped(self.definitions)
        scanned = {(each.line, each.name.rpartition(".")[2]): each for each in self.scanned}
        kept: list[Overload] = []
        for definition in self.definitions:
            place = (definition.name_node.start_point[0] + 1, definition.name.rpartition(".")[2])
            # After a macro, the grammar may lose the `~` of a destructor.
            if (rival := scanned.get(place) or scanned.get((place[0], f"~{place[1]}"))) is None:
                kept.append(definition)
            elif (rival.name, rival.last_line) == (definition.name, self.span(definition)[1]):
                is_same_kind = (rival.kind in FUNCTION_KINDS) == (definition.kind in FUNCTION_KINDS)
                first_line = min(rival.first_line, self.span(definition)[0])
                if is_same_kind and not self._damage.touches(first_line, rival.last_line):
                    kept.append(definition)
                    del scanned[place]
        return _grouped(sorted([*kept, *scanned.values()], key=self.span))

    @cached_property
    def scanned(self) -> list[Scanned]:
        if self._language.has_macros and (self._root.has_error or re.search(_MISLEADING_MACRO, self._source)):
            return scan_braces(self._source.decode("utf-8", "replace"))
        if not self._language.heads:
            return []
        scanned = scan_indentation(self._source.decode("utf-8", "replace"), self._language.heads)
        # Without any error, a grammar may still take an annotated definition for an expression.
        known = set() if self._root.has_error else {each.name_node.start_point[0] + 1 for each in self.definitions}
        return [each for each in scanned if each.line not in known]

    @cached_property
    def _outer(self) -> dict[str, list[Overload]]:
        if self.scanned:
            return self._by_name
        return _grouped(find_definitions(self._root, self._language.queries, into_functions=False))

    def overloads(self, name: str) -> list[Overload]:
        if "definitions" in vars(self) or self._is_in_function(name):
            return self._by_name.get(name, [])
        return self._outer.get(name, [])

    def _is_in_function(self, name: str) -> bool:
        owners = (name[:at] for at, character in enumerate(name) if character == ".")
        return any(each.kind in FUNCTION_KINDS for owner in owners for each in self._outer.get(owner, ()))

    def span(self, overload: Overload) -> tuple[int, int]:
        if isinstance(overload, Scanned):
            return overload.first_line, overload.last_line
        return extent_of(overload, self._language.queries, self._source)[1:]

    def _symbol(self, overloads: list[Overload]) -> Symbol:
        spans, first = tuple(map(self.span, overloads)), overloads[0]
        if isinstance(first, Scanned):
            line = " ".join(self._damage.lines[first.line - 1].decode("utf-8", "replace").partition("{")[0].split())
            last_line = max(last for _, last in spans)
            return Symbol(*first[:3], last_line, first.line, line[:_SIGNATURE_LENGTH], spans)
        name, kind, node, name_node = first[:4]
        body = node.child_by_field_name("body")
        end = min(body.start_byte if body else node.end_byte, node.start_byte + 4 * _SIGNATURE_LENGTH)
        head = self._source[node.start_byte : end].decode("utf-8", "replace")
        signature = " ".join((head if body else head.partition("\n")[0]).split())[:_SIGNATURE_LENGTH]
        return Symbol(name, kind, spans[0][0], max(spans)[1], name_node.start_point[0] + 1, signature, spans)


def _grouped(definitions: Iterable[Overload]) -> dict[str, list[Overload]]:
    by_name: dict[str, list[Overload]] = {}
    for definition in definitions:
        by_name.setdefault(definition.name, []).append(definition)
    return by_name
