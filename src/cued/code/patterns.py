"""Matching the patterns of a query file against one node.

tree-sitter's own compiler takes 20 to 150 ms for the larger grammars, in every process, and a hook cannot pay that.
This reads the part of its notation that docs/languages.md lists. The tests check that the two agree.
"""

import os
import re
from collections.abc import Iterable
from functools import cache

from cued.code.bindings import Node
from cued.workspace.tuples import NamedTuple

Match = tuple[tuple[str, Node], ...]  # each capture's name and node

_WORD = r';.*|"(?:\\.|[^"\\])*"|[()\[\]]|[^\s()\[\]]+'


class Step(NamedTuple):
    kind: str = ""  # "_" for any named node; empty for a choice
    named: bool = True
    children: tuple["Step", ...] = ()
    choices: tuple["Step", ...] = ()
    without: tuple[str, ...] = ()  # fields that must be absent
    field: str = ""
    captures: tuple[str, ...] = ()
    optional: bool = False
    first: bool = False
    last: bool = False


class Condition(NamedTuple):
    capture: str
    regex: bytes
    expected: bool


class Pattern(NamedTuple):
    step: Step
    conditions: tuple[Condition, ...]
    captures: frozenset[str]


Index = dict[str, list[Pattern]]  # by the kind of node that a pattern starts at


def query_text(names: str) -> str:
    texts = []
    for name in names.split():
        with open(os.path.join(os.path.dirname(__file__), "queries", f"{name}.scm"), encoding="utf-8") as file:
            texts.append(file.read())
    return "\n".join(texts)


@cache
def read_pattern(text: str) -> Pattern:
    words = ["", *reversed([word for word in re.findall(_WORD, text) if word[0] != ";"])]
    conditions: list[Condition] = []
    captures: set[str] = set()
    step = _read_step(words, conditions, captures)
    return Pattern(step, tuple(conditions), frozenset(captures))


@cache
def pattern_texts(names: str) -> list[str]:
    """A pattern starts in the first column, and its further lines are indented."""
    return [text for text in re.split(r"\n+(?=\S)", query_text(names)) if not text.startswith(";")]


@cache
def index_patterns(names: str, captures: frozenset[str]) -> Index:
    """The patterns that have any of these captures. The others are not even read."""
    index: Index = {}
    for text in pattern_texts(names):
        if not captures.isdisjoint(re.findall(r"@(\w+)", text)):
            pattern = read_pattern(text)
            step = pattern.step
            for start in [c._replace(captures=c.captures + step.captures) for c in step.choices] or [step]:
                index.setdefault(start.kind, []).append(pattern._replace(step=start))
    return index


def matches(patterns: Iterable[Pattern], node: Node) -> list[Match]:
    """Every way in which these patterns, taken from an index by the node's kind, fit the node."""
    found = []
    for step, conditions, _ in patterns:
        if step.named == node.is_named:
            fits = _match(step, node)
            found += [fit for fit in fits if _holds(conditions, fit)] if conditions else fits
    return found


def _holds(conditions: tuple[Condition, ...], match: Match) -> bool:
    nodes = dict(match)
    return all(bool(re.search(regex, nodes[name].text or b"")) == expected for name, regex, expected in conditions)


def _match(step: Step, node: Node) -> list[Match]:
    found: list[Match] = [tuple([(name, node) for name in step.captures])] if step.captures else [()]
    if step.choices:
        return [found[0] + match for choice in step.choices for match in _match_any(choice, [node])]
    if step.without and any(node.child_by_field_name(field) for field in step.without):
        return []
    for child in step.children:
        if inner := _match_any(child, _candidates(child, node)):
            found = [outer + match for outer in found for match in inner]
        elif not child.optional:
            return []
    return found


def _match_any(step: Step, nodes: list[Node]) -> list[Match]:
    kind, found = step.kind, []
    for node in nodes:
        if not kind or ((kind == "_" or kind == node.type) and step.named == node.is_named):
            found += _match(step, node)
    return found


def _candidates(step: Step, parent: Node) -> list[Node]:
    nodes = parent.children_by_field_name(step.field) if step.field else parent.children
    if step.first or step.last:
        named = [node for node in parent.named_children if not node.is_extra]
        if not named or (step.first and step.last and len(named) > 1):
            return []
        end = named[0 if step.first else -1]
        return [end] if end in nodes else []
    return nodes


def _read_step(words: list[str], conditions: list[Condition], captures: set[str]) -> Step:
    """Take one step, with its field and captures, off the end of `words`."""
    field = words.pop()[:-1] if words[-1].endswith(":") else ""
    word = words.pop()
    if word == "[":
        step = Step(choices=_read_inside(words, conditions, captures).children)
    elif word != "(":
        step = Step(_unquote(word), named=False)
    elif words[-1][0] in '(["':  # a group, which holds one step and its conditions
        (step,) = _read_inside(words, conditions, captures).children
    else:
        kind = words.pop()
        step = _read_inside(words, conditions, captures)._replace(kind=kind)
    optional = words[-1] == "?" and bool(words.pop())
    names = step.captures
    while words[-1].startswith("@"):
        names += (words.pop()[1:],)
    captures.update(names)
    return Step(*step[:5], field, names, optional)


def _read_inside(words: list[str], conditions: list[Condition], captures: set[str]) -> Step:
    children: list[Step] = []
    without, first = [], False
    while words[-1] not in (")", "]"):
        if words[-1] == ".":
            words.pop()
            first = not children
            children[-1:] = [child._replace(last=True) for child in children[-1:]]
        elif words[-1][0] == "!":
            without.append(words.pop()[1:])
        elif words[-1] == "(" and words[-2][0] == "#":
            _, test, capture, regex, _ = (words.pop() for _ in range(5))
            expected = {"#match?": True, "#not-match?": False}[test]
            conditions.append(Condition(capture[1:], _unquote(regex).encode(), expected))
        else:
            step = _read_step(words, conditions, captures)
            children.append(step._replace(first=True) if first and not children else step)
    words.pop()
    return Step(children=tuple(children), without=tuple(without))


def _unquote(word: str) -> str:
    return "\\".join(part.replace('\\"', '"') for part in word[1:-1].split("\\\\"))
