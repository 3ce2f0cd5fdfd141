"""Parsing with tree-sitter-bash, and putting right what that grammar gets wrong."""

from functools import cache
from itertools import pairwise

from cued.code.bindings import Language, Node, Parser, binding_of
from cued.workspace.tuples import NamedTuple

HEREDOC = "cued-heredoc-"  # with a number, the name of the "file" that stands for a heredoc
_LONGEST_CODE = 20_000  # bytes, not counting heredocs
_MOST_HEREDOCS = 30
_MOST_REPAIRS = 5
_JOINED = ("list", "pipeline", "negated_command")
_OPERATORS = ("&&", "||", "|", "|&", "!")
_REDIRECTS = ("file_redirect", "herestring_redirect")


class Script(NamedTuple):
    root: Node
    heredocs: list[str]
    whole: bool  # within the limits, and without a syntax error


class Stage(NamedTuple):
    """A simple or compound command, with the redirections that follow it."""

    node: Node
    redirects: list[Node]


class Pipeline(NamedTuple):
    operator: str  # the `&&` or `||` before it; empty for the first of a list
    stages: list[Stage]
    negated: bool


def parse(command: str) -> Script:
    """The grammar loses its way in `<<EOF 2>&1 | tail` and `<<EOF; ls`, so each heredoc becomes a plain `< file`."""
    source = command.encode("utf-8", "replace")
    heredocs: list[str] = []
    root, cut = _tree(source), False
    at = source.find(b"<<", 0, _LONGEST_CODE)
    while at >= 0:
        if start := _heredoc_start(root, source, at):
            cut = len(heredocs) == _MOST_HEREDOCS
            source = source[:at] if cut else _lift(source, at, start, heredocs)
            root = _tree(source)
        at = source.find(b"<<", at + 2, _LONGEST_CODE)
    for _ in range(_MOST_REPAIRS):
        ends = sorted(_lost_line_ends(root, source[:_LONGEST_CODE]))
        if not ends:
            break
        source = b";".join(source[start:end] for start, end in pairwise([0, *ends, len(source)]))
        root = _tree(source)
    return Script(root, heredocs, not (cut or ends or root.has_error or len(source) > _LONGEST_CODE))


def pipelines(statement: Node) -> list[Pipeline]:
    """A list such as `a && b 2>&1 | c`, grouped as the shell does. The grammar lets a redirection take in `a &&`."""
    found: list[Pipeline] = []
    operator, negated = "", False
    for item in _flatten(statement):
        if isinstance(item, Stage):
            if operator in ("|", "|&") and found:
                found[-1].stages.append(item)
            else:
                found.append(Pipeline(operator, [item], negated))
            negated = False
        elif item == "!":
            negated = True
        else:
            operator = item
    return found


def text_of(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def _flatten(statement: Node) -> list[Stage | str]:
    items: list[Stage | str] = []
    waiting = [statement]  # not recursion, as a list of a thousand commands is a tree that deep
    while waiting:
        node = waiting.pop()
        kind = node.type
        if kind in _JOINED or (kind == "redirected_statement" and node.child_by_field_name("body")):
            waiting += reversed(node.children)
        elif kind in _OPERATORS:
            items.append(kind)
        elif kind in _REDIRECTS and items and isinstance(items[-1], Stage):
            items[-1].redirects.append(node)
        elif node.is_named and kind != "comment":
            items.append(Stage(node, []))
    return items


def _lost_line_ends(root: Node, source: bytes) -> set[int]:
    """Where a command should have ended. After `a | b | c`, the grammar can take the next line for arguments."""
    ends, at = set(), -1
    for line in source.split(b"\n")[:-1]:
        at += len(line) + 1
        node = root.descendant_for_byte_range(at, at + 1)
        if node is None or line.endswith(b"\\"):
            continue
        if node.type == "word" and node.start_byte == at:
            ends.add(at)
        elif node.type in ("command", "file_redirect", "redirected_statement"):
            ends.add(max((c.end_byte for c in node.children if c.end_byte <= at and c.type != "comment"), default=at))
    return ends


def _heredoc_start(root: Node, source: bytes, at: int) -> int:
    """Where the delimiter begins, if the `<<` at `at` opens a heredoc. Otherwise 0."""
    token = root.descendant_for_byte_range(at, at + 2)
    if token is None or token.type not in ("<<", "<<-") or source[at + 2 : at + 3] == b"<":
        return 0
    return token.end_byte if token.parent and token.parent.type != "binary_expression" else 0


def _lift(source: bytes, at: int, start: int, heredocs: list[str]) -> bytes:
    while source[start : start + 1] in (b" ", b"\t"):
        start += 1
    end = start
    if source[start : start + 1] in (b"'", b'"'):
        end = max(start, source.find(source[start : start + 1], start + 1))
    while source[end : end + 1] not in b" \t\r\n;&|<>)":
        end += 1
    delimiter = source[start:end].translate(None, b"'\"\\")
    rest_of_line, *lines = source[end:].split(b"\n")
    while rest_of_line.endswith(b"\\") and lines:
        rest_of_line = rest_of_line[:-1] + lines.pop(0)
    indent = b"\t" if source[at + 2 : at + 3] == b"-" else b""
    length = next((n for n, line in enumerate(lines) if line.lstrip(indent) == delimiter), len(lines))
    heredocs.append(b"\n".join(line.lstrip(indent) for line in lines[:length]).decode("utf-8", "replace"))
    redirect = f"< {HEREDOC}{len(heredocs) - 1} ".encode()
    return b"\n".join([source[:at] + redirect + rest_of_line, *lines[length + 1 :]])


def _tree(source: bytes) -> Node:
    return _parser().parse(source[:_LONGEST_CODE]).root_node


@cache
def _parser() -> Parser:
    return Parser(Language(binding_of("tree_sitter_bash").language()))
