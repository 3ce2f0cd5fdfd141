"""The text that reads returned, kept as hashes. A transcript has no other witness that a file stayed the same."""

import re
from array import array
from collections import OrderedDict
from typing import NamedTuple

from cued.workspace.activity import Activity
from cued.workspace.events import ToolCall

_NUMBERED = re.compile(r"^ *(\d{1,9})(?:\t|→|: ?|\| ?)(.*)", re.MULTILINE)
# A command made of these alone prints a file's lines and nothing else.
_VERBATIM = ("cd", "cat", "head", "tail", "sed", "nl")
_LONGEST_PREAMBLE = 500
_RANGES_PER_FILE = 8
_MOST_LINES = 8_000_000  # 64 MB


class ShownLines(NamedTuple):
    first_line: int
    hashes: "array[int]"

    @property
    def last_line(self) -> int:
        return self.first_line + len(self.hashes) - 1

    def between(self, first: int, last: int) -> "array[int]":
        return self.hashes[first - self.first_line : last - self.first_line + 1]


def shown_lines(call: ToolCall, activity: Activity) -> ShownLines | None:
    """The lines that a call showed of its one file, with or without line numbers. None if the output holds more."""
    if len(activity.reads) != 1 or activity.searches:
        return None
    if any(each.words[0] not in _VERBATIM for each in activity.invocations):
        return None
    first = activity.reads[0].first_line
    start = _NUMBERED.search(call.output, 0, _LONGEST_PREAMBLE)
    if start and int(start[1]) == first:
        numbers, texts = zip(*_NUMBERED.findall(call.output), strict=True)
        if int(numbers[-1]) != first + len(numbers) - 1:
            return None
        lines = list(texts)
    else:
        lines = call.output.rstrip().split("\n")
        # One bare line is more often a client's remark, such as "file unchanged", than the file.
        if len(lines) < 2:
            return None
    return ShownLines(first, array("q", map(hash, map(str.strip, lines))))


class SeenLines:
    """The latest ranges of each file. Past a fixed size, the files read longest ago make room."""

    def __init__(self) -> None:
        self._by_file: OrderedDict[str, list[ShownLines]] = OrderedDict()
        self._lines = 0

    def agree(self, file: str, new: ShownLines) -> bool | None:
        """Whether the lines seen before are still the same. None when there are none to compare."""
        verdict = None
        for old in self._by_file.get(file, ()):
            first, last = max(old.first_line, new.first_line), min(old.last_line, new.last_line)
            if first <= last:
                if old.between(first, last) != new.between(first, last):
                    return False
                verdict = True
        return verdict

    def add(self, file: str, new: ShownLines) -> None:
        others = [old for old in self.drop(file) if old.first_line < new.first_line or old.last_line > new.last_line]
        self._by_file[file] = [*others, new][-_RANGES_PER_FILE:]
        self._lines += sum(len(shown.hashes) for shown in self._by_file[file])
        while self._lines > _MOST_LINES:
            self.drop(next(iter(self._by_file)))

    def drop(self, file: str) -> list[ShownLines]:
        dropped = self._by_file.pop(file, [])
        self._lines -= sum(len(shown.hashes) for shown in dropped)
        return dropped
