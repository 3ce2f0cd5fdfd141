"""The tokens that carry a piece of code's meaning, whatever its layout.

Every node with several parts stands between OPEN and CLOSE. That keeps precedence and indentation, so the brackets and
separators that only spell them can go. Names of node kinds stay out, as they differ between `(a, b)` and `a, b`.
"""

from collections.abc import Sequence
from itertools import groupby

from cued.code import data_spellings, spellings
from cued.code.bindings import Node
from cued.code.grammars import load_grammar
from cued.code.languages import Language
from cued.code.outline import CLOSE, OPEN, Token
from cued.code.patterns import index_patterns, matches

_SPELLINGS = spellings.SPELLINGS | data_spellings.SPELLINGS
_SHAPES = ("tuple", "block", "aligned", "bare", "inline", "chain", "unordered", "code")
_CAPTURES = frozenset({"layout", "meaningful", *_SHAPES, *_SPELLINGS})
_CLOSERS = frozenset({")", "]", "}", ">", "|"})
_DEEPEST = 12  # of macros in macros and lists in sorted lists, which are read by recursion

Part = Node | Token


class TokenReader:
    def __init__(self, language: Language, source: bytes, depth: int = 0) -> None:
        self._language = language
        self._source = source
        self._depth = depth
        self._index = index_patterns(language.queries, _CAPTURES)
        self._roles: dict[int, str] = {}
        self._chains: dict[int, bytes | None] = {}  # the operator that each operand stands beside
        self.name_span = (0, 0)  # where the tokens of `name` are, after `read`

    def read(self, nodes: Sequence[Node], name: Node | None = None) -> list[Token]:
        self._mark(nodes)
        tokens: list[Token] = []
        name_id, name_start = name.id if name else None, 0
        stack: list[Part | None] = [node for node in reversed(nodes) if self._roles.get(node.id) != "layout"]
        while stack:
            item = stack.pop()
            if isinstance(item, Token):
                tokens.append(item)
            elif item is None:
                self.name_span = (name_start, len(tokens))
            else:
                if item.id == name_id:
                    name_start = len(tokens)
                    stack.append(None)
                stack += reversed(self._expand(item))
        return tokens

    def _expand(self, node: Node) -> list[Part]:
        role = self._roles.get(node.id, "")
        first, (row, column) = node.start_point[0] + 1, node.end_point
        last = row + 1 if column else max(row, first)
        if node.start_byte == node.end_byte:
            return []
        if role in _SPELLINGS:
            return self._spelled(node, role, first, last)
        if not node.child_count:
            text = self._text(node.start_byte, node.end_byte)
            return [Token(text.rstrip() if role else text, first, last)]
        parts = (role == "code" and self._as_code(node)) or self._parts(node, role)
        if role == "bare" and len(parts) == 3:
            parts = parts[1:2]
        elif role == "chain" and len(parts) == 2:  # as in `| A`
            parts = parts[1:]
        if role == "inline" or self._continues_chain(node, role, parts):
            return parts
        if len(parts) > 1 or role in ("block", "aligned"):
            return [Token(OPEN, first, first), *parts, Token(CLOSE, last, last)]
        return parts

    def _spelled(self, node: Node, role: str, first: int, last: int) -> list[Part]:
        spelled = _SPELLINGS[role](self._text(node.start_byte, node.end_byte), node)
        if isinstance(spelled, str):
            return [Token(spelled, first, last)]
        self._mark([piece for piece in spelled if isinstance(piece, Node)])
        parts: list[Part] = [Token(OPEN, first, first)]
        for piece, following in zip(spelled, [*spelled[1:], None], strict=False):
            if isinstance(piece, str):
                end = following.start_point[0] + 1 if isinstance(following, Node) else first if following else last
                parts.append(Token(piece, first, end))
            elif self._roles.get(piece.id) != "layout":
                parts.append(piece)
                first = piece.end_point[0] + 1
        return [*parts, Token(CLOSE, last, last)]

    def _mark(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            if patterns := self._index.get(node.type):
                for match in matches(patterns, node):
                    for capture, captured in match:
                        if capture == "meaningful":
                            self._roles[captured.id] = capture
                        elif capture in _CAPTURES:
                            self._roles.setdefault(captured.id, capture)

    def _parts(self, node: Node, role: str) -> list[Part]:
        children = node.children
        self._mark(children)
        parts: list[Part] = []
        position, is_unordered = node.start_byte, False
        for child in (*children, None):
            # Some grammars keep tokens out of the tree.
            end = child.start_byte if child else node.end_byte
            if end > position and (hidden := self._text(position, end).replace("\\\n", "").strip(" \t\n\r\f;")):
                line = (child.start_point if child else node.end_point)[0] + 1
                parts.append(Token(hidden, line, line))
            if child:
                position, its_role = child.end_byte, self._roles.get(child.id)
                is_unordered |= its_role == "unordered"
                if its_role != "layout" and (child.is_named or child.type.strip("\n\0")):
                    parts.append(child)
        if role == "aligned" and not self._is_aligned(parts):
            parts.append(Token("misaligned", node.end_point[0] + 1, node.end_point[0] + 1))
        parts = _without_trailing_comma(parts, keep_lone=role == "tuple")
        return self._sorted(parts) if is_unordered and self._depth < _DEEPEST else parts

    def _continues_chain(self, node: Node, role: str, parts: list[Part]) -> bool:
        """`a && (b && c)` is `a && b && c`."""
        if role != "chain" and not self._chains:
            return False
        outer = self._chains.pop(node.id, None)
        is_link = role == "chain" and len(parts) > 2 and isinstance(parts[1], Node)
        operator = parts[1].text if is_link and isinstance(parts[1], Node) else outer if len(parts) == 1 else None
        if operator:
            self._chains.update((part.id, operator) for part in parts if isinstance(part, Node) and part.is_named)
        return is_link and operator == outer

    def _is_aligned(self, statements: list[Part]) -> bool:
        starts = [(each.start_byte, each.start_point[1]) for each in statements if isinstance(each, Node)]
        margins = {self._source[at - column : at].lstrip(b"\f") for at, column in starts}
        return sum(not margin.strip() for margin in margins) <= 1

    def _sorted(self, parts: list[Part]) -> list[Part]:
        """Each run of parts whose order says nothing, in one order. Line numbers stay where they were."""
        prefixes = index_patterns(self._language.queries, frozenset({"prefix"}))
        units: list[list[Part]] = [[]]
        for part in parts:  # an attribute moves with its item
            units[-1].append(part)
            if isinstance(part, Token) or part.type not in prefixes:
                units.append([])
        result: list[Part] = []
        for is_free, run in groupby(filter(None, units), self._is_unordered):
            if not is_free:
                result += (part for unit in run for part in unit)
                continue
            items = [self._inner(self._source).read([each for each in unit if isinstance(each, Node)]) for unit in run]
            texts = [text for item in sorted([token.text for token in item] for item in items) for text in item]
            places = (token for item in items for token in item)
            result += (place._replace(text=text) for place, text in zip(places, texts, strict=True))
        return result

    def _is_unordered(self, unit: list[Part]) -> bool:
        return isinstance(unit[-1], Node) and self._roles.get(unit[-1].id) == "unordered"

    def _as_code(self, node: Node) -> list[Part]:
        """The arguments of a macro, which the grammar leaves as bare tokens, if they can be read as code."""
        text = self._source[node.start_byte : node.end_byte]
        if self._depth >= _DEEPEST or node.descendant_count <= 4:
            return []
        source = text if text.startswith(b"{") else b"[%s];" % text[1:-1]
        root = load_grammar(self._language.package, self._language.entry).parse(source)
        if root.has_error:
            return []
        rows, tokens = node.start_point[0], self._inner(source).read(root.children[0].children[:1])
        return [Token(text, first + rows, last + rows) for text, first, last in tokens[1:-1]]

    def _inner(self, source: bytes) -> "TokenReader":
        return TokenReader(self._language, source, self._depth + 1)

    def _text(self, start: int, end: int) -> str:
        return self._source[start:end].decode("utf-8", "backslashreplace")


def _without_trailing_comma(parts: list[Part], keep_lone: bool) -> list[Part]:
    kinds = ["" if isinstance(part, Token) else part.type for part in parts[-3:]]
    back = 2 if kinds and kinds[-1] in _CLOSERS else 1
    is_trailing = len(kinds) > back and kinds[-back] == "," and kinds[-back - 1] not in (",", "[")  # `[a,,]` has a hole
    if is_trailing and not (keep_lone and sum(isinstance(part, Node) and part.type == "," for part in parts) == 1):
        del parts[-back]
    return parts
