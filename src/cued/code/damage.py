"""Where a file cannot be taken as the grammar read it: syntax errors and merge conflicts."""

import re
from functools import cached_property

from tree_sitter import Node

from cued.code.languages import Language


class Damage:
    def __init__(self, root: Node, source: bytes, language: Language) -> None:
        self._root = root
        self._source = source
        self._language = language

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        """The first and last line of each error and conflict."""
        return [*self._errors(), *self._conflicts()]

    @cached_property
    def lines(self) -> list[bytes]:
        return self._source.split(b"\n")

    def touches(self, first_line: int, last_line: int) -> bool:
        return any(first <= last_line and first_line <= last for first, last in self.spans)

    def reach(self, first_line: int, last_line: int) -> int:
        """The line where a definition ends by its indentation, since an error may have cut its node short."""
        if not self.spans and not self._language.is_indented:
            return last_line
        depth = _indentation(self.lines[first_line - 1])
        for number in range(last_line + 1, len(self.lines) + 1):
            line = self.lines[number - 1]
            start = line.lstrip()[:7]
            if not start or start.startswith((b"#", b"//")):
                continue
            is_closer = bool(self.spans) and start.startswith((b"}", b")", b"]", b"{")) and _indentation(line) == depth
            if _indentation(line) <= depth and not is_closer and start not in (b"<" * 7, b"=" * 7, b">" * 7):
                break
            last_line = number
        return last_line

    def _errors(self) -> list[tuple[int, int]]:
        spans = []
        stack = [self._root] if self._root.has_error else []
        while stack:
            node = stack.pop()
            inner = [child for child in node.children if child.has_error]
            if node.is_error or not inner:
                spans.append((node.start_point[0] + 1, node.end_point[0] + 1))
            else:
                stack += inner
        return spans

    def _conflicts(self) -> list[tuple[int, int]]:
        if b"<<<<<<<" not in self._source and b">>>>>>>" not in self._source:
            return []
        spans, opened = [], 0
        for number, line in enumerate(self.lines, 1):
            if re.match(rb"<{7}( |$)", line):
                opened = opened or number
            elif re.match(rb">{7}( |$)", line):
                spans.append((opened or number, number))
                opened = 0
        return [*spans, (opened, len(self.lines))] if opened else spans


def _indentation(line: bytes) -> int:
    line = line.expandtabs().lstrip(b"\f")
    return len(line) - len(line.lstrip())
