"""Changing one value in a JSON text, while every other character stays where its owner put it."""

import json
import re
from typing import Any

import tree_sitter_json
from tree_sitter import Language, Node, Parser

Keys = tuple[str | int, ...]

_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)


def parse(text: str, *, comments: bool = False) -> dict[str, Any]:
    """The settings in a text. Raises ValueError with the cause."""
    if comments:
        text = _STRING_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n") + " ", text)
    try:
        value = json.loads(text, parse_constant=_refuse_constant) if text.strip() else {}
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(value, dict):
        raise ValueError("it does not hold a JSON object")
    return value


def put(text: str, keys: Keys, value: object) -> str:
    """Set a value, with any objects that lead to it. An index just past the end of a list appends."""
    if not _children(_document(text.encode())):
        text += "{}\n"
    source = text.encode()
    node = _children(_document(source))[0]
    for depth, key in enumerate(keys):
        member = _member(node, key)
        if member is None:
            for inner in reversed(keys[depth + 1 :]):
                value = [value] if isinstance(inner, int) else {inner: value}
            return _append(source, node, key, value)
        node = _value(member)
    return _splice(source, node.start_byte, node.end_byte, _written(value, source, _margin(source, node)))


def drop(text: str, keys: Keys) -> str:
    """Remove a value that exists, and each list or object that this leaves empty, short of the outermost."""
    source = text.encode()
    member = _children(_document(source))[0]
    for key in keys:
        container = _value(member)
        found = _member(container, key)
        assert found
        member = found
    members = _children(container)
    if len(members) == 1 and len(keys) > 1 and len(container.named_children) == 1:
        return drop(text, keys[:-1])
    start, end = len(source[: member.start_byte].rstrip()), member.end_byte
    if len(container.named_children) == 1:
        return _splice(source, start, container.end_byte - 1, "")
    if member.prev_sibling and member.prev_sibling.type == "comment" and source[end : end + 1] != b"\n":
        start = member.start_byte  # or what follows would become part of the comment
    commas = [child for child in container.children if child.type == ","]
    cuts = [(start, end)]
    if commas:
        comma = commas[max(members.index(member) - 1, 0)]
        cuts.append((comma.start_byte, comma.end_byte))
    for start, end in sorted(cuts, reverse=True):
        source = source[:start] + source[end:]
    return source.decode()


def _append(source: bytes, container: Node, key: str | int, value: object) -> str:
    outer, members = _margin(source, container), _children(container)
    on_own_line = members and members[-1].start_point.row > container.start_point.row
    margin = _margin(source, members[-1]) if on_own_line else outer + _indent(source)
    label = "" if isinstance(key, int) else f"{json.dumps(key, ensure_ascii=False)}: "
    added = f"\n{margin}{label}{_written(value, source, margin)}"
    close = container.end_byte - 1
    end = len(source[:close].rstrip())
    added += "" if b"\n" in source[end:close] or members else f"\n{outer}"
    comma = members[-1].end_byte if members else end
    return _splice(source, comma, end, ("," if members else "") + source[comma:end].decode() + added)


def _document(source: bytes) -> Node:
    # The grammar knows no plus sign in an exponent. Only places are read from the tree, so a minus does as well.
    skipped_or_plus = re.compile(_STRING_OR_COMMENT.pattern.encode() + rb"|\+", re.DOTALL)
    source = skipped_or_plus.sub(lambda found: found[1] or found[0].replace(b"+", b"-"), source)
    root = Parser(Language(tree_sitter_json.language())).parse(source).root_node
    if root.has_error:
        raise ValueError("it holds JSON that cued cannot edit in place")
    return root


def _children(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _member(container: Node, key: str | int) -> Node | None:
    members = _children(container)
    if isinstance(key, int):
        return members[key] if key < len(members) else None
    # Of two equal keys the last counts, as in the clients.
    return next((pair for pair in reversed(members) if json.loads(_children(pair)[0].text or b"") == key), None)


def _value(member: Node) -> Node:
    return _children(member)[-1] if member.type == "pair" else member


def _written(value: object, source: bytes, margin: str) -> str:
    return json.dumps(value, indent=_indent(source), ensure_ascii=False).replace("\n", f"\n{margin}")


def _indent(source: bytes) -> str:
    found = re.search(rb'\n([ \t]+)"', source)
    return found[1].decode() if found else "  "


def _margin(source: bytes, node: Node) -> str:
    line = source[source.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte]
    return line[: len(line) - len(line.lstrip())].decode()


def _splice(source: bytes, start: int, end: int, text: str) -> str:
    return source[:start].decode() + text + source[end:].decode()


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")
