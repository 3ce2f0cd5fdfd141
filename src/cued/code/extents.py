"""Which nodes make up a definition: its decorators, attributes and modifiers, and what gives it its value."""

from functools import cached_property

from cued.code.bindings import Node
from cued.code.definitions import Definition
from cued.code.patterns import Index, index_patterns, matches
from cued.workspace.tuples import NamedTuple

_SURROUNDINGS = frozenset({"wrapper", "prefix", "suffix"})


class Extent(NamedTuple):
    nodes: list[Node]
    first_line: int
    last_line: int


class Count(NamedTuple):
    """What decides the value of a member of an enumeration."""

    place: int
    inherited: list[Node]


class Aliases:
    """The values that a key takes from elsewhere in its file, as `*defaults` does in YAML."""

    def __init__(self, root: Node, queries: str) -> None:
        self._root = root
        self._index = index_patterns(queries, frozenset({"label", "link"}))

    def targets(self, node: Node) -> list[Node]:
        found: dict[bytes | None, list[Node]] = {}
        pending = [node] if self._index else []
        while pending:
            for name in (fit["link"].text for fit in self._fits(pending.pop()) if "link" in fit):
                if name not in found:
                    found[name] = self._labelled.get(name, [])
                    pending += found[name]
        return [target for targets in found.values() for target in targets]

    @cached_property
    def _labelled(self) -> dict[bytes | None, list[Node]]:
        labelled: dict[bytes | None, list[Node]] = {}
        for fit in self._fits(self._root):
            if "label" in fit:
                labelled.setdefault(fit["label"].text, []).append(fit["target"])
        return labelled

    def _fits(self, top: Node) -> list[dict[str, Node]]:
        nodes = [top]
        for node in nodes:
            nodes += node.named_children
        return [dict(match) for node in nodes for match in matches(self._index.get(node.type, ()), node)]


def extent_of(definition: Definition, queries: str, source: bytes) -> Extent:
    """Of a wrapper, as `const` in `const a = 1, b = 2`, only what comes before its first definition counts."""
    index = index_patterns(queries, _SURROUNDINGS)
    node = definition.node
    nodes = [*_prefixes(index, node), node]
    start, is_shared = nodes[0], False
    while (parent := node.parent) and _is(index, "wrapper", parent):
        head, cursor = [], parent.walk()
        cursor.goto_first_child()
        while (child := cursor.node) and child.type != node.type:
            head.append(child)
            cursor.goto_next_sibling()
        is_shared |= child != node or any(each.type == "(" for each in head)
        nodes = [*_prefixes(index, parent), *(each for each in head if each.type != "(" and not each.is_extra), *nodes]
        start, node = start if is_shared else nodes[0], parent
    nodes += _suffixes(index, definition.node)
    return Extent(nodes, start.start_point[0] + 1, _last_line(nodes[-1], source))


def count_of(node: Node) -> Count:
    """A member without a value continues from the last one that has one. Go's `iota` counts from the top."""
    siblings = node.parent.named_children if node.parent else []
    members = [each for each in siblings[: siblings.index(node) + 1] if not each.is_extra]
    valued = next((at for at in reversed(range(len(members))) if members[at].child_by_field_name("value")), None)
    if valued is None:
        return Count(len(members), [])
    inherited = [each for field in ("type", "value") if (each := members[valued].child_by_field_name(field))]
    counts_from_top = b"iota" in (inherited[-1].text or b"")
    return Count(len(members) - (0 if counts_from_top else valued), inherited)


def _prefixes(index: Index, node: Node) -> list[Node]:
    found: list[Node] = []
    before = node.prev_named_sibling
    while before and not before.is_error and ((is_prefix := _is(index, "prefix", before)) or before.is_extra):
        if is_prefix:
            found.append(before)
        before = before.prev_named_sibling
    return found[::-1]


def _suffixes(index: Index, node: Node) -> list[Node]:
    """The text of a here-document lies outside the statement that opens it."""
    if not any("suffix" in pattern.captures for patterns in index.values() for pattern in patterns):
        return []
    found: list[Node] = []
    while not node.next_sibling and node.parent:
        node = node.parent
    after = node.next_sibling
    while after and after.is_extra:
        if _is(index, "suffix", after):
            found.append(after)
        after = after.next_sibling
    return found


def _last_line(node: Node, source: bytes) -> int:
    """Some nodes take in the comments and blank lines after them."""
    while node.start_point[0] < node.end_point[0]:
        last = next((child for child in reversed(node.children) if child.type != "comment"), None)
        if not last or (node.children[-1] == last and last.end_byte < node.end_byte):
            break
        node = last
    end = node.end_byte
    while end and source[end - 1] in b" \t\n":
        end -= 1
    return node.end_point[0] + 1 - source.count(b"\n", end, node.end_byte)


def _is(index: Index, capture: str, node: Node) -> bool:
    return any(capture in dict(match) for match in matches(index.get(node.type, ()), node))
