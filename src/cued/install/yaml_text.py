"""Changing one entry of a YAML file by splicing its text, so that comments and layout stay as they are.

A path is a tuple of keys; an integer in it is a place in a list. Each change is checked by parsing the result.
"""

import json
from typing import Any

import yaml
from yaml import CollectionNode, MappingNode, Node, SequenceNode

Keys = tuple[str | int, ...]

_BY_HAND = "its layout is one that cued cannot edit safely; write `{}` as plain block YAML, without anchors"


def parse(text: str) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(text)
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(" ".join(str(error).split())) from None
    if not isinstance(settings, dict | None):
        raise ValueError("it is not a mapping")
    return settings or {}


def find(settings: dict[str, Any], keys: tuple[str, ...], kind: type) -> Any:
    """None where a key is absent or has no value."""
    value: Any = settings
    for depth, key in enumerate(keys, 1):
        value, expected = value.get(key), kind if depth == len(keys) else dict
        if value is None:
            return None
        if not isinstance(value, expected):
            raise ValueError(f"`{'.'.join(keys[:depth])}` is not a {'list' if expected is list else 'mapping'}")
    return value


def insert(text: str, keys: Keys, value: Any) -> str:
    """Add an entry that is not there, with whatever must hold it. An item goes first in its list."""
    expected = _unshared(parse(text))
    trail = _trail(text, keys[:-1])
    for key in reversed(keys[len(trail) :]):
        value = [value] if isinstance(key, int) else {key: value}
    if not trail:
        return _checked(_added_at_top(text, value), _merged(expected, value), keys)
    *outer, last = keys[: len(trail)]
    holder = _follow(expected, tuple(outer))
    holder[last] = _merged(holder[last], value)
    return _checked(_added_under(text, *trail[-1], value), expected, keys)


def drop(text: str, keys: Keys) -> str:
    """Take an entry out, with whatever held nothing else."""
    expected = _unshared(parse(text))
    while len(keys) > 1 and len(_follow(expected, keys[:-1])) == 1:
        keys = keys[:-1]
    trail = _trail(text, keys)
    if len(trail) < len(keys):
        raise ValueError(_BY_HAND.format(keys[0]))
    start, end = trail[-1][0].start_mark.index, _end(trail[-1][1])
    if _is_flow(trail[-2][1] if len(trail) > 1 else _root(text)):
        before, after = text[:start], text[end:]
        if after.lstrip().startswith(","):
            edited = before + after.lstrip()[1:].lstrip(" ")
        else:
            edited = before.rstrip().removesuffix(",") + after
    else:
        edited = text[: text.rfind("\n", 0, start) + 1] + text[_line_end(text, end) + 1 :]
    del _follow(expected, keys[:-1])[keys[-1]]
    return _checked(edited, expected, keys)


def _unshared(value: Any) -> Any:
    """A copy in which an alias is no longer the same object as its anchor, so that changing both shows as an error."""
    if isinstance(value, dict):
        return {key: _unshared(item) for key, item in value.items()}
    return [_unshared(item) for item in value] if isinstance(value, list) else value


def _merged(present: Any, added: Any) -> Any:
    """Nothing that is there may be replaced, as it would be if it came from a `<<` merge that has no text here."""
    return added + (present or []) if isinstance(added, list) else added | (present or {})


def _added_at_top(text: str, value: object) -> str:
    root = _root(text)
    if root and _is_flow(root):
        return _added_in_flow(text, root, value)
    ended = text + "\n" if text and not text.endswith("\n") else text
    return f"{ended}{_block(value, root.start_mark.column if isinstance(root, MappingNode) else 0)}\n"


def _added_under(text: str, key: Node, holder: Node, value: object) -> str:
    if _is_flow(holder):
        return _added_in_flow(text, holder, value)
    if isinstance(holder, CollectionNode):
        place = _line_end(text, key.end_mark.index)
        first = holder.value[0][0] if isinstance(holder, MappingNode) else holder.value[0]
        line = text[text.rfind("\n", 0, first.start_mark.index) + 1 :]
        return f"{text[:place]}\n{_block(value, len(line) - len(line.lstrip(' ')))}{text[place:]}"
    before = text[: holder.start_mark.index].rstrip(" ")
    return f"{before} {_flow(value)}{text[holder.end_mark.index :]}"


def _added_in_flow(text: str, holder: Node, value: object) -> str:
    place = holder.start_mark.index + 1
    return f"{text[:place]}{_flow(value)[1:-1]}{', ' if holder.value else ''}{text[place:]}"


def _block(value: object, indent: int) -> str:
    lines = yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=2**20).splitlines()
    return "\n".join(" " * indent + line for line in lines)


def _flow(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _root(text: str) -> Node | None:
    root: Node | None = yaml.compose(text, yaml.SafeLoader)
    return root


def _trail(text: str, keys: Keys) -> list[tuple[Node, Node]]:
    """The key and value of each step along the path, as far as it exists. An item is its own key."""
    trail: list[tuple[Node, Node]] = []
    node = _root(text)
    for key in keys:
        found = []
        if isinstance(node, MappingNode):
            found = [pair for pair in node.value if pair[0].value == key]
        elif isinstance(node, SequenceNode):
            found = [(item, item) for place, item in enumerate(node.value) if place == key]
        if not found:
            break
        trail.append(found[-1])  # of keys given twice, the last counts
        node = found[-1][1]
    return trail


def _is_flow(node: Node | None) -> bool:
    return isinstance(node, CollectionNode) and bool(node.flow_style)


def _end(node: Node) -> int:
    """A block's own end mark lies beyond the comments that follow it."""
    while isinstance(node, CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
    return int(node.end_mark.index)


def _line_end(text: str, place: int) -> int:
    return (text + "\n").index("\n", place)


def _follow(settings: Any, keys: Keys) -> Any:
    for key in keys:
        settings = settings[key]
    return settings


def _checked(edited: str, expected: dict[str, Any], keys: Keys) -> str:
    try:
        if parse(edited) == expected:
            return edited
    except ValueError:
        pass
    raise ValueError(_BY_HAND.format(keys[0]))
