"""Where a file cannot be taken as the grammar read it: syntax errors and merge conflicts."""

import re
from bisect import bisect_left
from functools import cached_property

from cued.code.bindings import Node
from cued.code.languages import Language
from cued.code.spellings import c_words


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

    @property
    def has_conflicts(self) -> bool:
        return bool(self._conflicts())

    def may_be_valid(self, first_line: int, last_line: int) -> bool:
        """Whether any error on these lines can be put down to macros."""
        return not self.touches(first_line, last_line) or (self._language.has_macros and not self.has_conflicts)

    def touches(self, first_line: int, last_line: int) -> bool:
        at = bisect_left(self._damaged_lines, first_line)
        return at < len(self._damaged_lines) and self._damaged_lines[at] <= last_line

    @cached_property
    def _damaged_lines(self) -> list[int]:
        return sorted({line for first, last in set(self.spans) for line in range(first, last + 1)})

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

    def statements(self) -> list[tuple[int, int]]:
        """The lines of the top-level statements that are damaged, in runs."""
        touched = [span for span in map(_lines_of, self._root.children if self.spans else ()) if self.touches(*span)]
        runs: list[tuple[int, int]] = []
        for first, last in sorted([*touched, *self.spans]):
            if runs and first <= runs[-1][1] + 1:
                runs[-1] = (runs[-1][0], max(last, runs[-1][1]))
            else:
                runs.append((first, last))
        return runs

    def words(self, first_line: int, last_line: int) -> list[str]:
        """What stands for the tokens of damaged lines: their exact text, where the language allows no better."""
        text = b"\n".join(self.lines[first_line - 1 : last_line]).decode("utf-8", "backslashreplace").rstrip()
        if self._language.has_macros and 'R"' not in text:
            return c_words(re.sub(r"(?m)^[ \t]*#[ \t]*(?:.*\\\n)*.*", _close_directive, text))
        if (
            self._language.heads and '"""' not in text
        ):  # a string may hold code that holds strings, so its line stays whole
            lines = re.sub(r"(?m)^[ \t]*(?:/\*[\s\S]*?\*/|//.*)", "", text).split("\n")
            return [word for line in lines for word in (_exactly(line.strip()) if '"' in line else c_words(line))]
        return _exactly(text)

    def _errors(self) -> list[tuple[int, int]]:
        spans: list[tuple[int, int]] = []
        stack = [self._root] if self._root.has_error else []
        while stack:
            node = stack.pop()
            inner = [child for child in node.children if child.has_error]
            # An error at the top may hold the whole file, with most of its statements intact.
            is_top = node.is_error and self._root in (node, node.parent)
            loose = [each for each in node.children if not each.child_count and not each.is_extra] if is_top else []
            if loose or (inner and not node.is_error):
                spans += map(_lines_of, loose)
                stack += inner
            else:
                spans.append(_lines_of(node))
        return spans

    def _conflicts(self) -> list[tuple[int, int]]:
        if b"<<<<<<<" not in self._source and b">>>>>>>" not in self._source:
            return []
        spans, opened = [], 0
        for number, line in enumerate(self.lines, 1):
            if re.match(rb"<{7}( |$)", line):
                opened = opened or number
            elif re.match(rb">{7}( |$)", line):
                spans.append((opened or number, number + 1))  # a side may end in a decorator of the next line
                opened = 0
        return [*spans, (opened, len(self.lines))] if opened else spans


def _exactly(text: str) -> list[str]:
    return re.findall(r"\w+|\W+", text)


def _lines_of(node: Node) -> tuple[int, int]:
    first, (row, column) = node.start_point[0] + 1, node.end_point
    return first, row + 1 if column else max(row, first)


def _close_directive(directive: re.Match[str]) -> str:
    """A directive ends with its line, and `#define F (x)` is not `#define F(x)`."""
    return re.sub(r"^(\s*#\s*define\s+\w+)\(", r"\1 @(", directive[0]) + "\n@"


def _indentation(line: bytes) -> int:
    line = line.expandtabs().lstrip(b"\f")
    return len(line) - len(line.lstrip())
