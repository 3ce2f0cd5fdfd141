"""Finding what a tree defines."""

import re

from cued.code.bindings import Node
from cued.code.patterns import index_patterns, matches
from cued.code.spellings import text_of
from cued.workspace.tuples import NamedTuple

# Of two kinds that fit a name, the first wins. The last two only qualify the names inside them.
KINDS = ("constructor", "method", "function", "class", "type", "constant", "key", "heading", "scope", "namespace")
_CAPTURES = frozenset({*KINDS, "closure"})
_INNER = frozenset({"inner"})
FUNCTION_KINDS = frozenset({"constructor", "method", "function"})
_CODE_KINDS = FUNCTION_KINDS | {"closure"}
MAX_NAME_LENGTH = 1000
_DEEPEST = 200  # in the tree; the cost of a definition grows with its depth


class Definition(NamedTuple):
    """One overload."""

    name: str
    kind: str
    node: Node
    name_node: Node
    counted: bool = False  # its value comes from its place in a list, as in an enum
    flat: bool = False  # its name does not qualify what is defined inside it


def find_definitions(
    root: Node, queries: str, into_functions: bool = True, rows: range | None = None
) -> list[Definition]:
    """In source order. Most nodes are inside functions, so leaving those out is several times faster.

    Given `rows`, it leaves out what is neither on them nor in a function that is.
    """
    index, index_in_code = (index_patterns(queries, each) for each in (_CAPTURES, _CAPTURES - {"constant"}))
    found: list[Definition] = []
    stack = [(root, "", "", 0)]
    while stack:
        node, owner, owner_kind, depth = stack.pop()
        if patterns := (index_in_code if owner_kind in _CODE_KINDS else index).get(node.type):
            fits = [dict(match) for match in matches(patterns, node)]
            here = _defined(fits, owner, owner_kind, queries) if fits else []
            found += (definition for definition in here if definition.kind not in ("scope", "namespace"))
            if here and not here[-1].flat:
                owner, owner_kind = here[-1].name, here[-1].kind
                if owner_kind in FUNCTION_KINDS and not into_functions:
                    continue
            elif any("closure" in fit for fit in fits):
                owner_kind = "closure"
        for child in reversed(node.named_children) if depth < _DEEPEST else ():
            if child.child_count and (rows is None or owner_kind in _CODE_KINDS or touches(child, rows)):
                stack.append((child, owner, owner_kind, depth + 1))
    return found


def _defined(fits: list[dict[str, Node]], owner: str, owner_kind: str, queries: str) -> list[Definition]:
    by_name_node: dict[int, list[Definition]] = {}
    for kind, fit in ((kind, fit) for kind in KINDS for fit in fits if kind in fit):
        if (kind == "constant" or "declared" in fit) and owner_kind in _CODE_KINDS:
            continue
        name_node = innermost(fit["name"], queries) if "name" in fit else fit[kind].children[0]
        names = _names(name_node, kind) if "name" in fit else [kind]
        written = _spell(innermost(fit["owner"], queries)) if "owner" in fit else ""
        is_method = kind == "function" and (owner_kind in ("class", "scope") or "owner" in fit)
        qualified = [".".join(filter(None, (owner, written, name))) for name in names if name and name != "_"]
        traits = (
            "method" if is_method else kind,
            fit[kind],
            name_node,
            "counted" in fit,
            "flat" in fit or "counted" in fit,
        )
        by_name_node.setdefault(name_node.id, [Definition(name, *traits) for name in qualified])
    return [each for group in by_name_node.values() for each in group if len(each.name) <= MAX_NAME_LENGTH]


def touches(node: Node, rows: range) -> bool:
    return node.start_point[0] < rows.stop and node.end_point[0] >= rows.start


def innermost(node: Node, queries: str) -> Node:
    """The name inside pointers, type arguments and the like."""
    index = index_patterns(queries, _INNER)
    while found := matches(index.get(node.type, ()), node):
        node = dict(found[0])["inner"]
    return node


def _names(node: Node, kind: str) -> list[str]:
    """A dotted key also defines the tables that lead to it."""
    text = text_of(node)
    if kind == "heading":
        return [" ".join(re.sub(r"\s#+\s*$|(?<!\w)`|`(?!\w)", "", text).split())]
    if kind != "key":
        return [_spell(node)]
    if node.type != "dotted_key":
        return [text[1:-1] if text[:1] in "\"'" else text]
    parts = [part.strip("\"'") for part in re.findall(r""""[^"]*"|'[^']*'|[^\s.]+""", text[:MAX_NAME_LENGTH])]
    return [".".join(parts[:length]) for length in range(1, len(parts) + 1)]


def _spell(node: Node) -> str:
    """A name as an anchor writes it: dots between its parts, and no quotes, spaces or type arguments."""
    text = text_of(node)
    if text.isidentifier():
        return text
    if node.child_count and "operator" not in text:
        text = re.sub(r"(?s)<.*?>(?=\s*(::|$))", "", text[:MAX_NAME_LENGTH])
    text = re.sub(r"(?s)(operator\s+[^(]+)\(.*", r"\1", text)
    text = " ".join(text.strip("\"'`").split())
    return re.sub(r"(?<!\w) | (?!\w)", "", text).replace("::", ".").strip(".")
