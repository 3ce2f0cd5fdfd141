"""A source file as its grammar reads it: symbols, fingerprints and the names in use."""

import re
from functools import cached_property
from itertools import groupby

from cued.code.bindings import Node
from cued.code.damage import Damage
from cued.code.definitions import Definition, find_definitions
from cued.code.extents import Aliases, count_of, extent_of
from cued.code.grammars import load_grammar
from cued.code.languages import Language, language_of
from cued.code.limits import MAX_BYTES, is_too_deep, is_too_tall
from cued.code.outline import CLOSE, OPEN, Fingerprint, Import, Outline, Reference, Symbol, Token
from cued.code.scanning import Scanned
from cued.code.symbol_table import SymbolTable
from cued.code.tokens import TokenReader
from cued.workspace.lean.hashlib import blake2b
from cued.workspace.lean.typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cued.code.references import Names
    from cued.code.words import Word

NORMALISATION = 1  # raise it with any change that alters a digest
# A name and its parameters, after a type or a keyword that starts no expression.
_HEAD = rb"\b(?!(?:return|new|await|yield|throw|raise|if|while|else|in|not|and|or)\b)\w+[>\]]*[ \t][ \t*&]*%s\s*\("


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
        self._table = SymbolTable(language, source, root, self._damage)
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
        return self.sound or (bool(self._table.scanned) and not self._damage.has_conflicts)

    def lines_with_hidden_overloads(self, name: str) -> tuple[int, int] | None:
        """The lines of a symbol and of what reads like another definition of it, if an error may have hidden one."""
        if self.is_delimited or not self.language.is_code or not (symbol := self.symbol(name)):
            return None
        readable = [span for each in self.symbols() for span in each.spans if self.is_sound(*span)] + [*symbol.spans]
        head = re.compile(_HEAD % re.escape(name.rpartition(".")[2].encode()))
        hidden = [
            number
            for number, line in enumerate(self._damage.lines, 1)
            if head.search(line) and not any(first <= number <= last for first, last in readable)
        ]
        if not hidden:
            return None
        last = max(symbol.last_line, self._damage.reach(hidden[-1], hidden[-1]))
        return min(symbol.first_line, hidden[0]), last

    def symbols(self) -> tuple[Symbol, ...]:
        return self._table.symbols

    def symbol(self, name: str) -> Symbol | None:
        """By its exact qualified name."""
        return self._table.symbol(name)

    def constructors(self, name: str) -> list[str]:
        return self._table.constructors(name)

    def outline(self) -> Outline:
        return Outline(self._table.symbols, tuple(self._names.references), self.imports())

    def imports(self) -> tuple[Import, ...]:
        return self._imports

    def uses(self, name: str) -> tuple[Reference, ...]:
        """What the symbol's text names, once each: no annotation, local or parameter, nor a member of one."""
        used: dict[tuple[str, str], Reference] = {}
        symbol = self.symbol(name)
        spans = [each[2:4] for each in self._table.overloads(name) if isinstance(each, Scanned)]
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
        overloads = self._table.overloads(name)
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
        return [word for each in self._table.overloads(name) for word in self._damage.words(*self._table.span(each))]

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

        return find_names(self._root, self.language.queries, self._table.definitions)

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

    def _borrowed(self, definition: Definition) -> list[str]:
        """What gives a definition its value from outside: its place in an enumeration, or the targets of aliases."""
        place, nodes = count_of(definition.node) if definition.counted else (0, self._aliases.targets(definition.node))
        texts = [token.text for token in TokenReader(self.language, self.source).read(nodes)]
        return [str(place), *texts] if place else texts


def _without_name(texts: list[str], *words: str) -> list[str]:
    return ["" if text in words and not _is_anothers_member(texts, at) else text for at, text in enumerate(texts)]


def _is_anothers_member(texts: list[str], index: int) -> bool:
    """Renaming a method `save` changes `self.save()` in its body, but not `self.file.save()`."""
    return index > 1 and texts[index - 1] in (".", "?.") and texts[index - 2] not in ("self", "this", "cls")


def _digest(texts: list[str]) -> str:
    return blake2b("\0".join(texts).encode(), digest_size=8).hexdigest()
