"""Everything that each passage of an answer rests on.

A missed anchor leaves a passage fresh after its facts have changed, and a needless one only costs a caveat.
So each rule here errs towards anchoring more.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from cued.code.anchors import Ref
from cued.code.outline import Symbol
from cued.features.conclusions.citations import LineCitation, citations_in, is_code_like
from cued.features.conclusions.sources import CitableFiles, Source, is_large_container
from cued.features.conclusions.splitting import AnswerPart
from cued.recall.lexical import EVERYDAY
from cued.workspace.terms import query_terms
from cued.workspace.tuples import NamedTuple

_MOST_PIECES = 14  # symbols and ranges; stamping each takes time, so past this some files are anchored whole
_FEW = 5  # places; what stands in more is too common to point at any
_SHORTEST_CODE_LINE = 12
_STEM = 5
_VALUE_KINDS = ("constant", "key")
_BEFORE_A_VALUE = [f"{gap}{sign}" for gap in ("", "`", " ", "` ") for sign in ":="]

_Line = tuple[Source, int]


class Anchored(NamedTuple):
    text: str
    refs: tuple[Ref, ...]


def anchor_parts(parts: Sequence[AnswerPart], sources: CitableFiles) -> list[Anchored]:
    """A passage that cites nothing has no refs. It rests on whatever the answer as a whole does."""
    finders = [_Finder(part, sources) for part in parts]
    sources.parse_first([source for finder in finders for source in finder.named])
    found: list[Anchored] = []
    earlier: list[Source] = []
    for finder in finders:
        found.append(finder.anchored(earlier))
        earlier = finder.named[-1:] or earlier
    return _within_limit(found, {source.path: len(source.text) for source in sources.all})


@lru_cache(maxsize=2048)  # each passage asks about the same lines and names
def stems(text: str) -> frozenset[str]:
    words = (word for word in query_terms(text) if len(word) > 2 and word not in EVERYDAY)
    return frozenset(word.removesuffix("s")[:_STEM] for word in words)


class _Finder:
    def __init__(self, part: AnswerPart, sources: CitableFiles) -> None:
        self._part = part
        self._sources = sources
        self._cited = citations_in(part.text)
        self._stems = stems(part.text)
        self._paths = [(at, each) for written, at in self._cited.paths for each in sources.named(written)]
        self._above = [each for written, _ in citations_in(part.headings).paths for each in sources.named(written)]
        self.named = list(dict.fromkeys(source for _, source in self._paths)) or self._above[-1:]
        self._scope: list[Source] = []
        self._refs: dict[Ref, None] = {}
        self._somewhere_in: set[str] = set()  # files in which something that it cites stands too often to place

    def anchored(self, earlier: list[Source]) -> Anchored:
        """`earlier` holds the file that the passages before this one spoke of last."""
        self._scope = list(dict.fromkeys(self.named + self._above)) or earlier
        text = self._by_lines()
        self._by_code()
        self._by_names()
        # A file that is named and not narrowed down stands for all that was read of it.
        unexplained = [each for each in self.named if not any(ref.path == each.path for ref in self._refs)]
        self._add(ref for each in unexplained for ref in each.as_read())
        self._by_values()
        self._by_description()
        self._add(map(Ref, sorted(self._somewhere_in - {ref.path for ref in self._refs})))
        changed = [each for each in self._sources.all if each.seen.has_changed]
        if self._refs:
            self._add(Ref(each.path) for each in changed if each.seen.is_recent and not self.named)
        return Anchored(text, tuple(self._refs))

    def _by_lines(self) -> str:
        """Returns the text, with `(306)` spelled out where it is surely a line, so that it can be kept up to date."""
        text = self._part.text
        for cited in reversed(self._cited.lines):
            is_line = False
            for source in self._files_of(cited):
                for first, last in cited.spans:
                    self._add(source.covering(first, last) if first <= len(source.lines) else ())
                    is_line |= not cited.is_certain and _is_line_of(source, cited.after, first)
            text = f"{text[: cited.start]}line {text[cited.start :]}" if is_line else text
        return text

    def _files_of(self, cited: LineCitation) -> list[Source]:
        if cited.path:
            return self._sources.named(cited.path)
        before = [source for at, source in self._paths if at < cited.start][-1:] or self._scope[-1:]
        # As in "line 101 of i18n.ts".
        after = [source for at, source in self._paths if 0 < at - cited.start < len(cited.numbers) + 8][:1]
        name = cited.after.rpartition(".")[2]
        defining = [source for source in self._sources.all if name and _is_line_of(source, name, cited.spans[0][0])]
        return after or defining or before

    def _by_code(self) -> None:
        for line in dict.fromkeys(self._part.code):
            code = re.sub(r"^\s*\d+[→:|\t]|\s+(?://|#) .*", "", line).strip()
            if len(code) >= _SHORTEST_CODE_LINE and not code.startswith(("import ", "from ", "//", "#")):
                self._add_lines(self._holding(code))

    def _by_names(self) -> None:
        defined = set()
        calls = {quote.partition("(")[0] for quote in self._cited.quotes}
        for name in self._cited.names:
            if methods := self._of_its_owners(name):
                defined.add(name)
                self._add(methods)
                continue
            likely = [each for each in self._sources.holding(name) if each.may_define(name)]
            if in_scope := [each for each in likely if each in self._scope and each.definitions(name)]:
                likely = [each for each in likely if each in in_scope or (name in calls and each.exports(name))]
            found = [(source, symbol) for source in likely for symbol in source.definitions(name)]
            if found and (len(found) <= _FEW or is_code_like(name)):
                defined.add(name)
                self._add_symbols(found)
            unparsed = [each for each in likely if each.symbols is None]
            unparsed = [each for each in unparsed if each in self._scope] or unparsed * (not found)
            if unparsed and len(unparsed) <= _FEW and (is_code_like(name) or name in calls):
                defined.add(name)
                self._add(Ref(each.path) for each in unparsed)
        for quote in self._cited.quotes:
            if quote.removesuffix("()") not in defined and len(quote) > 2 and not self._sources.named(quote):
                self._add_lines(self._holding(quote.removesuffix("()")))
        for name in filter(lambda name: is_code_like(name) or name.isupper(), self._cited.names):
            self._by_mentions(name, name in defined)

    def _by_mentions(self, name: str, is_defined: bool) -> None:
        """A definition stands for its name, unless the passage gives a value that other code may set."""
        setting = rf"{re.escape(name)}[\"']?\s*(?::[^=]{{0,40}})?[:=]\s*[-\d\"'tfTF]"
        if is_defined and not any(name + sign in self._part.text for sign in _BEFORE_A_VALUE):
            return
        lines = self._holding(name, everywhere=True)
        self._add_lines([pair for pair in lines if re.search(setting, pair[0].lines[pair[1] - 1][:400])])
        if not is_defined:
            self._add_lines([pair for pair in lines if pair[0] in self._scope] or lines * is_code_like(name))

    def _of_its_owners(self, name: str) -> list[Ref]:
        """Where the name stands only as in `Replica.monitor`. Empty if an owner lacks it, as it may be inherited."""
        if not any(f"{mark}{name}" in self._part.text for mark in (".", "::", "#")):  # spares compiling a pattern
            return []
        owners = re.findall(rf"(?:\b([A-Z]\w*)(?:\.|::|#))?\b{re.escape(name)}\b", self._part.text)
        refs = []
        for owner in dict.fromkeys(owners) if all(owners) else ():
            found = [
                Ref(source.path, symbol.name)
                for source in self._sources.with_the_file_of(owner)
                for symbol in source.definitions(name)
                if f".{symbol.name}".endswith(f".{owner}.{name}")
            ]
            if not found:
                return []
            refs += found
        return refs

    def _add_symbols(self, found: list[tuple[Source, Symbol]]) -> None:
        for source, symbol in found:
            members = [each for name in self._cited.names for each in source.definitions(name)]
            if not is_large_container(symbol) or not any(m.name.startswith(f"{symbol.name}.") for m in members):
                self._add([Ref(source.path, symbol.name)])
            if symbol.kind == "constant":  # what is said of a constant is mostly what the code that uses it does
                uses = source.lines_holding(symbol.name.rpartition(".")[2])
                self._add_lines([(source, line) for line in uses if source.is_in_view(line) and source.owner(line)])

    def _by_values(self) -> None:
        near = self._near()
        code = [source for source in self._sources.all if not source.is_prose]
        for number, has_unit in self._cited.numbers.items():
            lines = [(source, line) for source in code for line in source.numbers.get(number, ())]
            described = [pair for pair in lines if self._stems & stems(pair[0].lines[pair[1] - 1][:400])]
            nearby = [pair for pair in lines if pair[0] in near]
            if number in ("0", "1"):
                self._add_lines([pair for pair in described if pair[0] in near])
                continue
            self._add_lines([pair for pair in described if pair[0] in near], _FEW * 2)
            self._add_lines([pair for pair in described if _is_value(*pair)], _FEW * 2)
            self._add_lines([pair for pair in nearby if _is_value(*pair)], _FEW * 2)
            if not any(ref in self._refs for source, line in nearby for ref in source.covering(line, line)):
                self._add_lines(described or nearby or lines)
            if has_unit and not (described or nearby):  # the code has it in another unit, as 300_000 for five minutes
                self._add(ref for source in near for ref in source.as_read())
                values = [(each, line) for each in code for found in each.numbers.values() for line in found]
                self._add_lines([pair for pair in values if self._describes(*pair)], _FEW * 2)

    def _describes(self, source: Source, line: int) -> bool:
        return bool(self._stems & stems(source.lines[line - 1][:100].partition("=")[0])) and _is_value(source, line)

    def _by_description(self) -> None:
        """Prose says "the retry limit" for `RETRY_LIMIT`, and "backoff" with no backticks."""
        for source in self._near() if self._refs else ():
            for symbol in source.symbols or ():
                words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", symbol.name.rpartition(".")[2])
                own = stems(" ".join(words))
                is_described = (
                    len(own) >= (1 if len(words) == 1 and not symbol.name.count(".") else 2) and own <= self._stems
                )
                is_part = symbol.kind != "type" and source.owner(symbol.line) == symbol
                if is_described and is_part and source.is_in_view(symbol.line):
                    self._add([Ref(source.path, symbol.name)])

    def _near(self) -> list[Source]:
        paths = {ref.path for ref in self._refs}
        return [each for each in self._sources.all if each in self._scope or each.path in paths]

    def _holding(self, text: str, everywhere: bool = False) -> list[_Line]:
        lines = [(source, line) for source in self._sources.holding(text) for line in source.lines_holding(text)]
        lines = [pair for pair in lines if pair[0] in self._scope or (pair[0].seen.ranges and not pair[0].is_prose)]
        return lines if everywhere else [pair for pair in lines if pair[0] in self._scope] or lines

    def _add_lines(self, lines: Sequence[_Line], most: int = _FEW) -> None:
        if len({source for source, _ in lines}) > most:
            return
        refs = dict.fromkeys(
            ref for source, line in lines if not _is_import(source, line) for ref in source.covering(line, line)
        )
        if len(refs) <= most:
            self._add(refs)
        elif len(paths := {ref.path for ref in refs}) == 1:
            self._somewhere_in |= paths

    def _add(self, refs: Iterable[Ref]) -> None:
        self._refs.update(dict.fromkeys(refs))


def _is_line_of(source: Source, word: str, line: int) -> bool:
    """Whether `word (line)` gives the place of a file or a symbol, and not a value."""
    if source.path.endswith(word) and "." in word:
        return line <= len(source.lines)
    spans = [(each.first_line, each.last_line) for each in source.definitions(word.rpartition(".")[2])] if word else []
    holding = source.lines_holding(str(line))
    return any(first <= line <= last and not any(first <= at <= last for at in holding) for first, last in spans)


def _is_value(source: Source, line: int) -> bool:
    owner = source.owner(line)
    return owner is None or owner.kind in _VALUE_KINDS


def _is_import(source: Source, line: int) -> bool:
    return source.lines[line - 1].startswith(("import ", "from ", "use ", "using ", "#include"))


def _within_limit(found: list[Anchored], sizes: dict[str, int]) -> list[Anchored]:
    """The files that are most densely cited go first, since they lose the least by it."""
    pieces = Counter(
        ref.path for ref in {ref for each in found for ref in _simplified(each.refs, set())} if any(ref[1:])
    )
    whole: set[str] = set()
    while pieces.total() > _MOST_PIECES:
        whole.add(path := min(pieces, key=lambda path: (sizes[path] / pieces[path], path)))
        del pieces[path]
    return [each._replace(refs=_simplified(each.refs, whole)) for each in found]


def _simplified(refs: Sequence[Ref], whole: set[str]) -> tuple[Ref, ...]:
    """Without what a whole file covers. A type does not cover its methods, which many languages put outside it."""
    whole = whole | {ref.path for ref in refs if ref == Ref(ref.path)}
    return tuple(dict.fromkeys(Ref(ref.path) if ref.path in whole else ref for ref in refs))
