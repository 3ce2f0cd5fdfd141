"""A source file as its grammar reads it: symbols, fingerprints and the names in use."""

import re
from functools import cached_property
from hashlib import blake2b

from tree_sitter import Node

from cued.code.damage import Damage
from cued.code.definitions import Definition, extent_of, find_definitions, text_of
from cued.code.grammars import load_grammar
from cued.code.languages import Language, language_of
from cued.code.outline import CLOSE, OPEN, Fingerprint, Import, Outline, Reference, Symbol, Token
from cued.code.tokens import read_tokens

NORMALISATION = 1  # raise it with any change that alters a digest
MAX_BYTES = 2_000_000
_SIGNATURE_LENGTH = 200


def parse(path: str, source: bytes) -> "Parsed | None":
    """None for a file in no known language, a binary file, or one over MAX_BYTES."""
    language = language_of(path)
    if language is None or len(source) > MAX_BYTES or b"\0" in source:
        return None
    return Parsed(language, source.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n"))


def scheme_of(language: Language) -> str:
    """Digests can be compared only within one scheme."""
    return f"{NORMALISATION}/{language.name}-{load_grammar(language.package, language.entry).version}"


class Parsed:
    """Everything is worked out on demand, so asking for one symbol costs little more than the parse."""

    def __init__(self, language: Language, source: bytes) -> None:
        self.language = language
        self.source = source
        self.scheme = scheme_of(language)
        self._root = load_grammar(language.package, language.entry).parse(source)
        self._damage = Damage(self._root, source)
        self._found: dict[str, list[Definition]] = {}

    @property
    def sound(self) -> bool:
        """Whether the whole file is free of errors and conflicts. If not, an absent symbol may only be unreadable."""
        return not self._damage.spans

    def is_sound(self, first_line: int, last_line: int) -> bool:
        return not self._damage.touches(first_line, last_line)

    def symbols(self) -> tuple[Symbol, ...]:
        return tuple(self._symbol(overloads) for overloads in self._by_name.values())

    def symbol(self, name: str) -> Symbol | None:
        """By its exact qualified name."""
        overloads = self._overloads(name)
        return self._symbol(overloads) if overloads else None

    def outline(self) -> Outline:
        from cued.code.references import find_names

        names = find_names(self._root, self.language.queries, self._definitions)
        return Outline(self.symbols(), tuple(names.references), tuple(names.imports))

    def imports(self) -> tuple[Import, ...]:
        return self.outline().imports

    def uses(self, name: str) -> tuple[Reference, ...]:
        """What the symbol's text names, once each: no annotation, local or parameter, nor a member of one."""
        from cued.code.references import find_names

        names = find_names(self._root, self.language.queries, self._definitions)
        used: dict[tuple[str, str], Reference] = {}
        for reference in names.references:
            if f"{reference.within}.".startswith(f"{name}.") and reference not in names.on_locals:
                used.setdefault((reference.receiver, reference.name), reference)
        return tuple(used.values())

    def fingerprint(self, name: str) -> Fingerprint | None:
        """Of every overload of the name, with decorators, attributes and modifiers. None if there is no such symbol."""
        overloads = self._overloads(name)
        if not overloads:
            return None
        texts: list[str] = []
        sound = True
        for definition in overloads:
            nodes, skipped = extent_of(definition, self.language.queries)
            first, last = nodes[0].start_point[0] + 1, _last_line(nodes[-1])
            reach = self._damage.reach(first, last)
            if self._damage.touches(first, reach):
                sound = False
                texts += _exact(b"\n".join(self._damage.lines[first - 1 : reach]))
            else:
                texts += (token.text for token in read_tokens(nodes, self.source, self.language.queries, skipped))
        return _fingerprint(texts, text_of(overloads[0].name_node), sound)

    def file_fingerprint(self) -> Fingerprint:
        texts = [token.text for token in self._tokens] if self.sound else _exact(self.source)
        return _fingerprint(texts, "", self.sound)

    def tokens(self, first_line: int = 1, last_line: int | None = None) -> list[Token]:
        """Those that touch these lines: a run of the whole file's tokens, with no OPEN or CLOSE at either end."""
        inside = [
            index
            for index, (text, first, last) in enumerate(self._tokens)
            if last >= first_line and (last_line is None or first <= last_line) and text not in (OPEN, CLOSE)
        ]
        return self._tokens[inside[0] : inside[-1] + 1] if inside else []

    @cached_property
    def _tokens(self) -> list[Token]:
        return read_tokens([self._root], self.source, self.language.queries)

    @cached_property
    def _definitions(self) -> list[Definition]:
        return find_definitions(self._root, self.source, self.language.queries)

    @cached_property
    def _by_name(self) -> dict[str, list[Definition]]:
        by_name: dict[str, list[Definition]] = {}
        for definition in self._definitions:
            by_name.setdefault(definition.name, []).append(definition)
        return by_name

    def _overloads(self, name: str) -> list[Definition]:
        if name in self._found:
            return self._found[name]
        if "_definitions" in vars(self) or len(self._found) >= 8:  # by now one full pass is cheaper
            return self._by_name.get(name, [])
        nearby = find_definitions(self._root, self.source, self.language.queries, name)
        return self._found.setdefault(name, [definition for definition in nearby if definition.name == name])

    def _symbol(self, overloads: list[Definition]) -> Symbol:
        extents = [extent_of(definition, self.language.queries).nodes for definition in overloads]
        spans = tuple((nodes[0].start_point[0] + 1, _last_line(nodes[-1])) for nodes in extents)
        name, kind, node, name_node, _ = overloads[0]
        body = node.child_by_field_name("body")
        end = min(body.start_byte if body else node.end_byte, node.start_byte + 4 * _SIGNATURE_LENGTH)
        signature = " ".join(self.source[node.start_byte : end].decode("utf-8", "replace").split())
        line = name_node.start_point[0] + 1
        return Symbol(name, kind, spans[0][0], spans[-1][1], line, signature[:_SIGNATURE_LENGTH], spans)


def _last_line(node: Node) -> int:
    row, column = node.end_point
    return row + 1 if column else max(row, node.start_point[0] + 1)


def _exact(source: bytes) -> list[str]:
    return re.findall(r"\w+|\W+", source.decode("utf-8", "backslashreplace").rstrip())


def _fingerprint(texts: list[str], own_name: str, sound: bool) -> Fingerprint:
    blanked = [
        "" if text == own_name and not _is_anothers_member(texts, index) else text for index, text in enumerate(texts)
    ]
    return Fingerprint(_digest(texts), _digest(blanked), len(texts) - 2 * texts.count(OPEN), sound)


def _is_anothers_member(texts: list[str], index: int) -> bool:
    """Renaming a method `save` changes `self.save()` in its body, but not `self.file.save()`."""
    return index > 1 and texts[index - 1] in (".", "?.") and texts[index - 2] not in ("self", "this", "cls")


def _digest(texts: list[str]) -> str:
    return blake2b("\0".join(texts).encode(), digest_size=8).hexdigest()
