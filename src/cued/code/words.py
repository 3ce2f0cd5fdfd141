"""The words of some lines of code, each with whether a change to it alone can alter what the code does."""

import re

from cued.code.bindings import Node
from cued.code.definitions import touches
from cued.code.spellings import text_of
from cued.workspace.tuples import NamedTuple

LOCAL, TYPE, LOG = "local", "type", "log"
# The grammars agree on most names of nodes and fields, so one list serves them all.
_TYPE_NODES = frozenset({"type", "type_annotation", "type_parameters", "type_parameter_list", "where_clause"})
_TYPED = re.compile(r"parameter|function|method|let_declaration")  # nodes whose type is declared, and never converts
_TYPE_FIELDS = ("type", "return_type", "result", "returns")
_PLAIN_NAMES = frozenset({"identifier", "simple_identifier", "name", "variable_name"})
_FUNCTIONS = re.compile(r"function|method|constructor|lambda|closure")
_VALUES = re.compile(r"call|^integer$|number|int(?:eger)?_literal|^float$")
_CALLS = re.compile(r"call|invocation|expression_statement")
_LOGGING = re.compile(
    rb"(?i)(?:(?:\w+(?:\(\))?(?:\.|::|->))*(?:\w*_)?\$?(?:s?log(?:ger|ging)?|console|tracing)(?:\(\))?(?:\.|::|->)"
    rb"(?:log|print|trace|debug|info|warn|warning|error|exception)(?:f|ln|w)?!?|(?:trace|debug|info|warn)!)\s*\("
)
_SEPARATORS = frozenset({",", ";", "\n", '"', "'"})


class Word(NamedTuple):
    text: str
    line: int
    role: str = ""  # LOCAL, TYPE or LOG; empty for all that counts


def words_on(root: Node, rows: range, locals_at: set[int], is_indented: bool) -> list[Word]:
    """`locals_at` are the offsets of local variables and parameters. Comments and docstrings are left out."""
    words: list[Word] = []
    stack: list[tuple[Node, str, bool] | Word] = [(root, "", False)]
    while stack:
        item = stack.pop()
        if isinstance(item, Word):
            words.append(item)
            continue
        node, role, in_function = item
        kind, row = node.type, node.start_point[0]
        if "comment" in kind or _is_docstring(node):
            continue
        if not role and (kind in _TYPE_NODES or _is_logging(node)):
            role = TYPE if kind in _TYPE_NODES else LOG
        # The types of an interface or of a class's fields are what it says, and a value in an annotation may be run.
        if role == TYPE and (not in_function or (node.is_named and _VALUES.search(kind))):
            role = ""
        in_function = in_function or _is_function(node)
        if not node.child_count or kind in ("string_content", "variable_name") or _is_plain_string(node):
            is_local = not role and node.start_byte in locals_at and kind in _PLAIN_NAMES
            if (text := text_of(node)) and text not in _SEPARATORS:
                words.append(Word(text, max(row, rows.start) + 1, LOCAL if is_local else role))
            continue
        if is_indented and kind == "block" and node.end_point[0] in rows:
            stack.append(Word("}", node.end_point[0] + 1, "end"))
        stack += reversed([(child, role or its, in_function) for child, its in _children(node) if touches(child, rows)])
    return words


def _children(node: Node) -> list[tuple[Node, str]]:
    """Each with TYPE if it is a declared type, or the mark before one."""
    children = node.children
    declared = [node.child_by_field_name(field) for field in _TYPE_FIELDS] if _TYPED.search(node.type) else []
    is_type = [child in declared or child.type == "type" for child in children] + [False]
    return [
        (child, TYPE if is_type[at] or (child.type in (":", "->") and is_type[at + 1]) else "")
        for at, child in enumerate(children)
    ]


def _is_function(node: Node) -> bool:
    """One with a body, as against a signature in an interface."""
    return bool(_FUNCTIONS.search(node.type)) and (
        bool(node.child_by_field_name("body")) or any(child.type == "function_body" for child in node.children)
    )


def _is_docstring(node: Node) -> bool:
    return node.type == "expression_statement" and [child.type for child in node.children] == ["string"]


def _is_plain_string(node: Node) -> bool:
    """Some grammars keep a string's text out of the tree."""
    return ("string" in node.type or "literal" in node.type) and not node.named_child_count


def _is_logging(node: Node) -> bool:
    """A call whose value nothing uses."""
    if not _CALLS.search(node.type) or not node.parent:
        return False
    is_statement = node.type == "expression_statement" or re.search("statements|block|body", node.parent.type)
    return bool(is_statement and _LOGGING.match(node.text or b""))
