"""The files that an answer could rest on, and what is where in them."""

import os
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate

from cued.code.anchors import Ref
from cued.code.judging.version import Version
from cued.code.outline import Symbol
from cued.features.conclusions import PROSE
from cued.features.conclusions.citations import numbers_in
from cued.workspace.tuples import NamedTuple

_CONTAINERS = ("class", "type")
_LONGEST_SMALL_CONTAINER = 60  # lines
_LARGEST_FILE = 400_000  # bytes; a larger one is anchored whole, unread
# Finding and stamping symbols is most of a stop's time, so what is past these limits is anchored by the file.
_PARSED_BYTES = 220_000  # for one answer, and half of it for one that names many files
_SMALL_FILE = 12_000  # bytes; in an answer that names many files, little is lost by taking one whole
_MANY_FILES = 6
_LONGEST_LINE = 400
_MOST_OCCURRENCES = 200
_TO_THE_END = 10**9


class Seen(NamedTuple):
    """What an agent was shown of one file."""

    path: str
    ranges: tuple[tuple[int, int | None], ...] = ()  # none if the file was only named to it
    is_recent: bool = False  # it was read for this very answer
    has_changed: bool = False  # since then, so that today's text is not what the answer describes


class Source:
    def __init__(self, seen: Seen, version: Version, may_parse: Callable[[int], bool]) -> None:
        self.seen = seen
        self.path = seen.path
        self.is_prose = seen.path.lower().endswith(PROSE)
        self._version = version
        self._may_parse = may_parse
        self._found: dict[str, list[int]] = {}
        self.text = version.text if len(version.data) <= _LARGEST_FILE else ""
        self.lines = self.text.split("\n")

    @cached_property
    def symbols(self) -> Sequence[Symbol] | None:
        """None where the file counts only as a whole."""
        if self.is_prose or self.seen.has_changed or not self.text or not self._may_parse(len(self.text)):
            return None
        return self._version.symbols

    def is_in_view(self, line: int) -> bool:
        return any(first <= line <= (last or _TO_THE_END) for first, last in self.seen.ranges)

    def lines_holding(self, text: str) -> list[int]:
        """Where this stands, other than as part of a longer word."""
        if text not in self._found:
            found: list[int] = []
            at = self.text.find(text)
            while at >= 0 and len(found) < _MOST_OCCURRENCES:
                end = at + len(text)
                if not (_runs_on(self.text[at - 1 : at], text[0]) or _runs_on(text[-1], self.text[end : end + 1])):
                    found.append(bisect_right(self._line_starts, at))
                at = self.text.find(text, end)
            self._found[text] = found
        return self._found[text]

    @cached_property
    def numbers(self) -> dict[str, list[int]]:
        """The lines in view that hold each number."""
        found: dict[str, list[int]] = {}
        for line in dict.fromkeys(bisect_right(self._line_starts, m.start()) for m in re.finditer(r"\b\d", self.text)):
            text = self.lines[line - 1][:_LONGEST_LINE]
            for number in numbers_in(text) if self.is_in_view(line) and not _is_comment(text) else ():
                found.setdefault(number, []).append(line)
        return found

    def definitions(self, name: str) -> list[Symbol]:
        return self._by_name.get(name, []) if self.may_define(name) else []

    def may_define(self, name: str) -> bool:
        """Going by the text, which spares parsing the files that only use the name."""
        for line in (self.lines[at - 1][:_LONGEST_LINE] for at in self.lines_holding(name) if not self.is_prose):
            words = (word for word in re.finditer(r"\w+", line) if word[0] == name)
            if any(_may_be_definition(line[: word.start()], line[word.end() :]) for word in words):
                return True
        return False

    def exports(self, name: str) -> bool:
        """Whether a line that was read defines it outside any class or function."""
        lines = (self.lines[at - 1][:_LONGEST_LINE] for at in self.lines_holding(name) if self.is_in_view(at))
        return any(re.match(rf"(?:\w+ )+{re.escape(name)}\b ?[(=<:]", line) for line in lines)

    def covering(self, first_line: int, last_line: int) -> list[Ref]:
        """The symbols on these lines, and the lines themselves where no symbol has them."""
        if self.symbols is None:
            return [Ref(self.path)]
        refs: dict[Ref, None] = {}
        loose = []
        for line in range(max(first_line, 1), min(last_line, len(self.lines)) + 1):
            if (owner := self.owner(line)) or (
                _is_comment(self.lines[line - 1]) and (owner := self._described_by(line))
            ):
                refs[Ref(self.path, owner.name)] = None
            elif re.search(r"\w", self.lines[line - 1]):
                loose.append(line)
        if loose and self.symbols and len(self.text) > _SMALL_FILE:
            return [Ref(self.path)]  # stamping a range in code takes a pass over the whole file
        return [*refs, *([Ref(self.path, "", loose[0], loose[-1])] if loose else [])]

    def _described_by(self, comment: int) -> Symbol | None:
        after = (at for at in range(comment, len(self.lines) + 1) if not _is_comment(self.lines[at - 1]))
        return self.owner(next(after, 0))

    def as_read(self) -> list[Ref]:
        ranges = self.seen.ranges
        if not ranges or any(first <= 1 and (last or _TO_THE_END) >= len(self.lines) - 1 for first, last in ranges):
            return [Ref(self.path)]
        return [ref for first, last in ranges for ref in self.covering(first, last or _TO_THE_END)] or [Ref(self.path)]

    def owner(self, line: int) -> Symbol | None:
        return self._owners.get(line)

    @cached_property
    def _owners(self) -> dict[int, Symbol]:
        """For each line the outermost function or constant, or else the innermost key, type or small class."""
        owners: dict[int, Symbol] = {}
        symbols = [each for each in self.symbols or () if each.kind == "type" or not is_large_container(each)]
        for symbol in sorted(symbols, key=lambda each: each.first_line - each.last_line):
            for first, last in symbol.spans:
                around = owners.get(first)
                if around is None or around.kind in (*_CONTAINERS, "key"):
                    owners.update(dict.fromkeys(range(first, last + 1), symbol))
        return owners

    @cached_property
    def _by_name(self) -> dict[str, list[Symbol]]:
        by_name: dict[str, list[Symbol]] = {}
        for symbol in self.symbols or ():
            by_name.setdefault(symbol.name.rpartition(".")[2], []).append(symbol)
        return by_name

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=0))


class CitableFiles:
    """Those that the agent saw, and any other that the answer names by its path from the root."""

    def __init__(
        self, seen: Iterable[Seen], version_of: Callable[[str], Version | None], is_hurried: bool = False
    ) -> None:
        """If it `is_hurried`, nothing is parsed, and each file counts as a whole."""
        self._version_of = version_of
        self._bytes_left = 0 if is_hurried else _PARSED_BYTES
        self._smallest_parsed = 0
        self._holders: dict[str, list[Source]] = {}
        self._by_path: dict[str, Source | None] = {}
        self.lost = [each for each in seen if self._open(each) is None]

    @property
    def all(self) -> list[Source]:
        return [source for source in self._by_path.values() if source]

    def holding(self, text: str) -> list[Source]:
        if text not in self._holders:
            self._holders[text] = [source for source in self.all if text in source.text]
        return self._holders[text]

    def named(self, written: str) -> list[Source]:
        """The files that a path, or the end of one, may mean."""
        path = os.path.normpath(written).replace(os.sep, "/").removeprefix("@/").lstrip("@")
        if source := self._by_path.get(path):
            return [source]
        ending = [each for each in self.all if each.path.endswith(f"/{path}") or path.endswith(f"/{each.path}")]
        if ending or path in self._by_path or os.path.isabs(path) or path.startswith(".."):
            return [each for each in ending if each.seen.is_recent] or ending
        return [source] if (source := self._open(Seen(path))) else []

    def with_the_file_of(self, owner: str) -> list[Source]:
        """Those that name this type, with any file beside them that is named after it, even if it was not read."""
        names = {owner, owner.lower(), re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", owner).lower()}
        kinds = {(each.path[: each.path.rfind("/") + 1], os.path.splitext(each.path)[1]) for each in self.all}
        for path in sorted(f"{folder}{name}{ending}" for folder, ending in kinds for name in names):
            if path not in self._by_path:
                self._open(Seen(path))
        return self.holding(owner)

    def parse_first(self, named: Sequence[Source]) -> None:
        """Spend the time for parsing on the files that the answer names."""
        if len(set(named)) > _MANY_FILES:
            self._smallest_parsed, self._bytes_left = _SMALL_FILE, self._bytes_left // 2
        for source in named:
            _ = source.symbols

    def _open(self, seen: Seen) -> Source | None:
        if version := self._version_of(seen.path):
            self._holders.clear()
        self._by_path[seen.path] = Source(seen, version, self._may_parse) if version else None
        return self._by_path[seen.path]

    def _may_parse(self, size: int) -> bool:
        if not self._smallest_parsed <= size <= self._bytes_left:
            return False
        self._bytes_left -= size
        return True


def is_large_container(symbol: Symbol) -> bool:
    return symbol.kind in _CONTAINERS and symbol.last_line - symbol.first_line > _LONGEST_SMALL_CONTAINER


def _may_be_definition(before: str, after: str) -> bool:
    """In any language a defined name has only words before it, or a receiver, or the start of a pattern or a key."""
    start = re.sub(r"^func \([^)]*\)|\(\w+\)|<[^<>]+>", " ", before.strip())
    if re.search(r"^(?:import|from|use|return|await|new|if|throw)\b|^//|^\*|[=(]|<$", start):
        return False
    return bool(start) or not re.match(r"[.;)]|\(.*\);\s*$", after)


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith(("//", "/*", "*", "# "))


def _runs_on(before: str, after: str) -> bool:
    return (before.isalnum() or before == "_") and (after.isalnum() or after == "_")
