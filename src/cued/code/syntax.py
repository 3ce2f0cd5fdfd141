"""A source file as its grammar reads it: symbols, fingerprints and the names in use."""

import re
from collections.abc import Iterable
from functools import cached_property
from hashlib import blake2b
from itertools import groupby
from typing import TYPE_CHECKING

from tree_sitter import Node

from cued.code.damage import Damage
from cued.code.definitions import FUNCTION_KINDS, Definition, find_definitions
from cued.code.extents import Aliases, count_of, extent_of
from cued.code.grammars import load_grammar
from cued.code.languages import Language, language_of
from cued.code.limits import MAX_BYTES, is_too_deep, is_too_tall
from cued.code.outline import CLOSE, OPEN, Fingerprint, Import, Outline, Reference, Symbol, Token
from cued.code.scanning import Scanned, scan_braces, scan_indentation
from cued.code.tokens import TokenReader

if TYPE_CHECKING:
    from cued.code.references import Names
    from cued.code.words import Word

NORMALISATION = 1  # raise it with any change that alters a digest
_SIGNATURE_LENGTH = 200
# A macro in these places can mislead the grammar without any error.
_MISLEADING_MACRO = rb"(?m)^[ \t]*[A-Z][A-Z0-9_]+[ \t]*$|\b(?:class|struct)\s+[A-Z][A-Z0-9_]+\s+\w+[^;()]*\{"

Overload = Definition | Scanned


def parse(path: str, source: bytes) -> "Parsed | None":
    """None for a file in no known language, a binary file, or one past the limits of size, depth and damage."""
    language = language_of(path)
    if language is None or len(source) > MAX_BYTES or b"\0" in source:
        return None
    source = source.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    source += b"" if source.endswith(b"\n") else b"\n"
    if is_too_deep(source, language):
        return None
    grammar, source = load_grammar(language.package, language.entry), _substituted(source, language.rewrites)
    root = grammar.parse_within_reason(source)
    if root is None or is_too_tall(root):
        return None
    if root.has_error and (repaired := _substituted(source, language.repairs)) != source:
        better = grammar.parse_within_reason(repaired)
        if better and not better.has_error:
            return Parsed(language, repaired, better)
    return Parsed(language, source, root)


def _substituted(source: bytes, substitutions: tuple[tuple[bytes, bytes], ...]) -> bytes:
    for pattern, replacement in substitutions:
        source = re.sub(pattern, replacement, source)
    return source


def scheme_of(language: Language) -> str:
    """Digests can be compared only within one scheme."""
    return (
        f"{NORMALISATION}{language.revision}/{language.name}-{load_grammar(language.package, language.entry).version}"
    )


class Parsed:
    """Everything is worked out on demand, so asking for one symbol costs little more than the parse."""

    def __init__(self, language: Language, source: bytes, root: Node) -> None:
        self.language = language
        self.source = source
        self.scheme = scheme_of(language)
        self._root = root
        self._damage = Damage(root, source, language)
        self._aliases = Aliases(root, language.queries)
        self._names_by_rows: dict[range, Names] = {}
        self._words_by_rows: dict[range, list[Word]] = {}

    @property
    def sound(self) -> bool:
        """Whether the whole file is free of errors and conflicts. If not, an absent symbol may only be unreadable."""
        return not self._damage.spans

    def is_sound(self, first_line: int, last_line: int) -> bool:
        return not self._damage.touches(first_line, last_line)

    @property
    def is_delimited(self) -> bool:
        """Whether each symbol is known to lie within its lines, which an error leaves open unless there was a scan."""
        return self.sound or (bool(self._scanned) and not self._damage.has_conflicts)

    def symbols(self) -> tuple[Symbol, ...]:
        return self._symbols

    def symbol(self, name: str) -> Symbol | None:
        """By its exact qualified name."""
        overloads = self._overloads(name)
        return self._symbol(overloads) if overloads else None

    def constructors(self, name: str) -> list[str]:
        """Those of the class with this name."""
        members = self._by_name if self._is_in_function(name) else self._outer
        named = (member for member, overloads in members.items() if overloads[0].kind == "constructor")
        return [member for member in named if member.rpartition(".")[0] == name]

    def outline(self) -> Outline:
        return Outline(self._symbols, tuple(self._names.references), self.imports())

    def imports(self) -> tuple[Import, ...]:
        return self._imports

    def uses(self, name: str) -> tuple[Reference, ...]:
        """What the symbol's text names, once each: no annotation, local or parameter, nor a member of one."""
        used: dict[tuple[str, str], Reference] = {}
        symbol = self.symbol(name)
        spans = [each[2:4] for each in self._overloads(name) if isinstance(each, Scanned)]
        names = self._names_on(symbol.first_line, symbol.last_line) if symbol else self._names
        for reference in names.references:
            is_inside = f"{reference.within}.".startswith(f"{name}.") or any(a <= reference.line <= b for a, b in spans)
            if is_inside and reference not in names.on_locals:
                key = (reference.receiver, reference.name)
                if key not in used or reference.is_call > used[key].is_call:
                    used[key] = reference
        return tuple(used.values())

    def references(self, first_line: int, last_line: int, on_locals: bool = True) -> list[Reference]:
        """The names in use on these lines, with or without the members of locals and parameters."""
        names = self._names_on(first_line, last_line)
        inside = [each for each in names.references if first_line <= each.line <= last_line]
        return [each for each in inside if on_locals or each not in names.on_locals]

    def words(self, first_line: int, last_line: int) -> list["Word"]:
        from cued.code.words import words_on

        if (rows := range(first_line - 1, last_line)) not in self._words_by_rows:
            locals_at = self._names_on(first_line, last_line).locals_at
            self._words_by_rows[rows] = words_on(self._root, rows, locals_at, self.language.is_indented)
        return self._words_by_rows[rows]

    def fingerprint(self, name: str, formerly: str = "") -> Fingerprint | None:
        """Of every overload of the name, with decorators, attributes and modifiers. None if there is no such symbol.

        The shape blanks a former name too, since a renamed `new` still calls `Mutex::new`.
        """
        overloads = self._overloads(name)
        if not overloads:
            return None
        texts: list[str] = []
        unnamed: list[str] = []
        sound, word = True, name.rpartition(".")[2] if self.language.is_code else ""
        for definition in overloads:
            if isinstance(definition, Scanned):
                part = self._damage.words(definition.first_line, definition.last_line)
                sound &= self._damage.may_be_valid(definition.first_line, definition.last_line)
                texts += part
                unnamed += _without_name(part, word, formerly)
                continue
            nodes, first, last = extent_of(definition, self.language.queries, self.source)
            reach = self._damage.reach(first, last)
            reader = TokenReader(self.language, self.source)
            if self._damage.touches(first, reach) or (self.language.is_indented and reach > last):
                sound, part = False, self._damage.words(first, reach)
            else:
                part = [token.text for token in reader.read(nodes, definition.name_node)]
            start, stop = reader.name_span
            borrowed = self._borrowed(definition)
            texts += part + borrowed
            unnamed += _without_name([*part[:start], "", *part[stop:]], word, formerly) + borrowed
        return Fingerprint(_digest(texts), _digest(unnamed), len(texts) - 2 * texts.count(OPEN), sound)

    def spelling(self, name: str) -> list[str]:
        """A symbol word by word, which unlike its fingerprint does not depend on how the grammar fared with it."""
        return [word for each in self._overloads(name) for word in self._damage.words(*self._span(each))]

    def file_fingerprint(self) -> Fingerprint:
        """Top-level statements that have errors count by their text, and the others as usual."""
        broken = self._damage.statements()
        lines = {line for first, last in broken for line in range(first, last + 1)}
        kept = ("" if token.line in lines else token.text for token in self._tokens)
        texts = [text for is_sound, run in groupby(kept, bool) for text in (run if is_sound else [""])]
        texts += (word for first, last in broken for word in self._damage.words(first, last))
        digest = _digest(texts)
        return Fingerprint(digest, digest, len(texts) - 2 * texts.count(OPEN), self.sound)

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
        return TokenReader(self.language, self.source).read([self._root])

    @cached_property
    def _names(self) -> "Names":
        from cued.code.references import find_names

        return find_names(self._root, self.language.queries, self._definitions)

    def _names_on(self, first_line: int, last_line: int) -> "Names":
        """At least those on these lines. The rest of the file is read only if it has been already."""
        from cued.code.references import find_names

        if "_names" in vars(self):
            return self._names
        if (rows := range(first_line - 1, last_line)) not in self._names_by_rows:
            definitions = find_definitions(self._root, self.language.queries, rows=rows)
            self._names_by_rows[rows] = find_names(self._root, self.language.queries, definitions, rows)
        return self._names_by_rows[rows]

    @cached_property
    def _imports(self) -> tuple[Import, ...]:
        from cued.code.import_lines import find_imports

        return find_imports(self._root, self.source, self.language.queries)

    @cached_property
    def _definitions(self) -> list[Definition]:
        return find_definitions(self._root, self.language.queries)

    @cached_property
    def _symbols(self) -> tuple[Symbol, ...]:
        return tuple(self._symbol(overloads) for overloads in self._by_name.values())

    @cached_property
    def _by_name(self) -> dict[str, list[Overload]]:
        """Where the grammar and the scan disagree on a definition, or an error touches it, the scan counts."""
        if not self._scanned:
            return _grouped(self._definitions)
        scanned = {(each.line, each.name.rpartition(".")[2]): each for each in self._scanned}
        kept: list[Overload] = []
        for definition in self._definitions:
            place = (definition.name_node.start_point[0] + 1, definition.name.rpartition(".")[2])
            if (rival := scanned.get(place)) is None:
                kept.append(definition)
            elif (rival.name, rival.last_line) == (definition.name, self._span(definition)[1]):
                is_same_kind = (rival.kind in FUNCTION_KINDS) == (definition.kind in FUNCTION_KINDS)
                if is_same_kind and self.is_sound(*self._span(definition)) and self.is_sound(*rival[2:4]):
                    kept.append(definition)
                    del scanned[place]
        return _grouped(sorted([*kept, *scanned.values()], key=self._span))

    @cached_property
    def _scanned(self) -> list[Scanned]:
        if self.language.has_macros and (self._root.has_error or re.search(_MISLEADING_MACRO, self.source)):
            return scan_braces(self.source.decode("utf-8", "replace"))
        if not self.language.heads:
            return []
        scanned = scan_indentation(self.source.decode("utf-8", "replace"), self.language.heads)
        # Without any error, a grammar may still take an annotated definition for an expression.
        known = set() if self._root.has_error else {each.name_node.start_point[0] + 1 for each in self._definitions}
        return [each for each in scanned if each.line not in known]

    @cached_property
    def _outer(self) -> dict[str, list[Overload]]:
        if self._scanned:
            return self._by_name
        return _grouped(find_definitions(self._root, self.language.queries, into_functions=False))

    def _overloads(self, name: str) -> list[Overload]:
        if "_definitions" in vars(self) or self._is_in_function(name):
            return self._by_name.get(name, [])
        return self._outer.get(name, [])

    def _is_in_function(self, name: str) -> bool:
        owners = (name[:at] for at, character in enumerate(name) if character == ".")
        return any(each.kind in FUNCTION_KINDS for owner in owners for each in self._outer.get(owner, ()))

    def _borrowed(self, definition: Definition) -> list[str]:
        """What gives a definition its value from outside: its place in an enumeration, or the targets of aliases."""
        place, nodes = count_of(definition.node) if definition.counted else (0, self._aliases.targets(definition.node))
        texts = [token.text for token in TokenReader(self.language, self.source).read(nodes)]
        return [str(place), *texts] if place else texts

    def _span(self, overload: Overload) -> tuple[int, int]:
        if isinstance(overload, Scanned):
            return overload.first_line, overload.last_line
        return extent_of(overload, self.language.queries, self.source)[1:]

    def _symbol(self, overloads: list[Overload]) -> Symbol:
        spans, first = tuple(map(self._span, overloads)), overloads[0]
        if isinstance(first, Scanned):
            line = " ".join(self._damage.lines[first.line - 1].decode("utf-8", "replace").partition("{")[0].split())
            last_line = max(last for _, last in spans)
            return Symbol(*first[:3], last_line, first.line, line[:_SIGNATURE_LENGTH], spans)
        name, kind, node, name_node = first[:4]
        body = node.child_by_field_name("body")
        end = min(body.start_byte if body else node.end_byte, node.start_byte + 4 * _SIGNATURE_LENGTH)
        head = self.source[node.start_byte : end].decode("utf-8", "replace")
        signature = " ".join((head if body else head.partition("\n")[0]).split())[:_SIGNATURE_LENGTH]
        return Symbol(name, kind, spans[0][0], max(spans)[1], name_node.start_point[0] + 1, signature, spans)


def _grouped(definitions: Iterable[Overload]) -> dict[str, list[Overload]]:
    by_name: dict[str, list[Overload]] = {}
    for definition in definitions:
        by_name.setdefault(definition.name, []).append(definition)
    return by_name


def _without_name(texts: list[str], *words: str) -> list[str]:
    return ["" if text in words and not _is_anothers_member(texts, at) else text for at, text in enumerate(texts)]


def _is_anothers_member(texts: list[str], index: int) -> bool:
    """Renaming a method `save` changes `self.save()` in its body, but not `self.file.save()`."""
    return index > 1 and texts[index - 1] in (".", "?.") and texts[index - 2] not in ("self", "this", "cls")


def _digest(texts: list[str]) -> str:
    return blake2b("\0".join(texts).encode(), digest_size=8).hexdigest()
