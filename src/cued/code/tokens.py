"""The tokens that carry a piece of code's meaning, whatever its layout.

Every node with several parts stands between OPEN and CLOSE. That keeps precedence and indentation, so the brackets and
separators that only spell them can go. Names of node kinds stay out, as they differ between `(a, b)` and `a, b`.
"""

from collections.abc import Iterable

from tree_sitter import Node

from cued.code.outline import CLOSE, OPEN, Token
from cued.code.patterns import index_patterns, matches
from cued.code.spellings import SPELLINGS

_CAPTURES = frozenset({"layout", "meaningful", "tuple", *SPELLINGS})
_CLOSERS = frozenset({")", "]", "}", ">", "|"})


def read_tokens(nodes: Iterable[Node], source: bytes, queries: str, skipped: Iterable[Node] = ()) -> list[Token]:
    return _Reader(source, queries, skipped).read(list(nodes))


class _Reader:
    def __init__(self, source: bytes, queries: str, skipped: Iterable[Node]) -> None:
        self.source = source
        self.index = index_patterns(queries, _CAPTURES)
        self.roles = {node.id: "layout" for node in skipped}

    def read(self, nodes: list[Node]) -> list[Token]:
        self._mark(nodes)
        tokens = []
        stack: list[Node | Token] = [*reversed(nodes)]
        while stack:
            item = stack.pop()
            if isinstance(item, Token):
                tokens.append(item)
                continue
            first, last = item.start_point[0] + 1, item.end_point[0] + 1
            spell = SPELLINGS.get(self.roles.get(item.id, ""))
            if spell or not item.child_count:
                text = self._text(item.start_byte, item.end_byte)
                if text := spell(text, item) if spell else text.strip():
                    tokens.append(Token(text, first, last))
            elif len(parts := self._parts(item)) > 1:
                stack += (Token(CLOSE, last, last), *reversed(parts), Token(OPEN, first, first))
            else:
                stack += parts
        return tokens

    def _mark(self, nodes: list[Node]) -> None:
        for node in nodes:
            if patterns := self.index.get(node.type):
                for match in matches(patterns, node):
                    for capture, captured in match:
                        if capture == "meaningful":
                            self.roles[captured.id] = capture
                        elif capture in _CAPTURES:
                            self.roles.setdefault(captured.id, capture)

    def _parts(self, node: Node) -> list[Node | Token]:
        children = node.children
        self._mark(children)
        parts: list[Node | Token] = []
        position = node.start_byte
        for child in (*children, None):
            # Some grammars keep tokens out of the tree.
            end = child.start_byte if child else node.end_byte
            if end > position and (hidden := self._text(position, end).replace("\\\n", "").strip()):
                line = (child.start_point if child else node.end_point)[0] + 1
                parts.append(Token(hidden, line, line))
            if child:
                position = child.end_byte
                if self.roles.get(child.id) != "layout":
                    parts.append(child)
        return self._without_trailing_comma(node, parts)

    def _without_trailing_comma(self, node: Node, parts: list[Node | Token]) -> list[Node | Token]:
        kinds = ["" if isinstance(part, Token) else part.type for part in parts[-3:]]
        back = 2 if kinds and kinds[-1] in _CLOSERS else 1
        if len(kinds) > back and kinds[-back] == "," and kinds[-back - 1] not in (",", "["):  # `[a,,]` has a hole
            commas = sum(child.type == "," for child in node.children)
            if commas > 1 or self.roles.get(node.id) != "tuple":
                del parts[-back]
        return parts

    def _text(self, start: int, end: int) -> str:
        return self.source[start:end].decode("utf-8", "backslashreplace")
