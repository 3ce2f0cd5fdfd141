"""Finding what a tree defines, and which nodes make up each definition."""

import re
from typing import NamedTuple

from tree_sitter import Node

from cued.code.patterns import Index, index_patterns, matches

KINDS = ("constructor", "method", "function", "class", "type", "constant")  # of two that fit a name, the first wins
_CAPTURES = frozenset({*KINDS, "scope", "closure"})
_SURROUNDINGS = frozenset({"wrapper", "prefix"})
_CODE_KINDS = frozenset({"constructor", "method", "function", "closure"})
MAX_NAME_LENGTH = 1000  # which also bounds the cost of absurd nesting


class Definition(NamedTuple):
    """One overload."""

    name: str
    kind: str
    node: Node
    name_node: Node
    counted: bool = False  # its value comes from its place in a list, as in an enum


class Extent(NamedTuple):
    nodes: list[Node]  # attributes before it, then the outermost node that belongs to it
    skipped: list[Node]  # what else that node declares, as `b` in `const a = 1, b = 2`


def find_definitions(root: Node, source: bytes, queries: str, name: str = "") -> list[Definition]:
    """In source order. With a `name`, only branches that spell its last word are entered, so others may be left out."""
    index = index_patterns(queries, _CAPTURES)
    needle = "".join(re.findall(r"\w+", name)[-1:]).encode()
    found: list[Definition] = []
    stack = [(root, "", "")]
    while stack:
        node, owner, owner_kind = stack.pop()
        if patterns := index.get(node.type):
            fits = [dict(match) for match in matches(patterns, node)]
            here = _defined(fits, owner, owner_kind)
            found += (definition for definition in here if definition.kind != "scope")
            if here:
                owner, owner_kind = here[0].name, here[0].kind
            elif any("closure" in fit for fit in fits):
                owner_kind = "closure"
        for child in reversed(node.named_children):
            if child.child_count and (not needle or source.find(needle, child.start_byte, child.end_byte) >= 0):
                stack.append((child, owner, owner_kind))
    return found


def _defined(fits: list[dict[str, Node]], owner: str, owner_kind: str) -> list[Definition]:
    by_name_node: dict[int, Definition] = {}
    for kind in (*KINDS, "scope"):
        for fit in fits:
            if kind not in fit or (kind == "constant" and owner_kind in _CODE_KINDS):
                continue
            parts = (owner, _spell(fit.get("owner")), _spell(fit["name"]))
            name = ".".join(filter(None, parts))
            is_method = kind == "function" and (owner_kind in ("class", "scope") or "owner" in fit)
            if parts[-1] not in ("", "_") or kind != "constant":
                definition = Definition(name, "method" if is_method else kind, fit[kind], fit["name"], "counted" in fit)
                by_name_node.setdefault(fit["name"].id, definition)
    return [definition for definition in by_name_node.values() if 0 < len(definition.name) <= MAX_NAME_LENGTH]


def _spell(node: Node | None) -> str:
    """A name as an anchor writes it: dots between its parts, and no quotes, spaces or type arguments."""
    text = text_of(node) if node else ""
    if text.isidentifier():
        return text
    if node and node.child_count and "operator" not in text:
        text = re.sub(r"(?s)<.*?>(?=\s*(::|$))", "", text)
    return "".join(text.strip("\"'`").split()).replace("::", ".").strip(".")


def text_of(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "backslashreplace")


def extent_of(definition: Definition, queries: str) -> Extent:
    """The definition with its decorators, attributes and modifiers."""
    index = index_patterns(queries, _SURROUNDINGS)
    node, skipped = definition.node, []
    while (parent := node.parent) and _is(index, "wrapper", parent):
        skipped += (other for other in parent.named_children if other.type == node.type and other != node)
        node = parent
    nodes = [node]
    before = node.prev_named_sibling
    while before and ((is_prefix := _is(index, "prefix", before)) or before.is_extra):
        if is_prefix:
            nodes.insert(0, before)
        before = before.prev_named_sibling
    return Extent(nodes, skipped)


def _is(index: Index, capture: str, node: Node) -> bool:
    return any(capture in dict(match) for match in matches(index.get(node.type, ()), node))
