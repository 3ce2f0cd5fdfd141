"""What one file's text says about types: of its variables, fields, results and expressions.

The files in `queries` capture a `@variable`, a `@field` or a `@function` with its `@type` or its `@value`, a Go type's
`@embedded` types, and each `@generic` parameter with its `@bound`. A loop's variable is `@among` a collection. An
expression is `@made` of a `@type`, a `@call` of a `@callee`, a `@literal`, or the `@same` as, an `@item` of or
`@unwrapped` from a `@value`. A member is `@stored` where the syntax rules out a method, unless it is called, and
`@passed` in an object that is written as an argument. Member accesses and untyped locals come from `code/queries`.
"""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node, Query, QueryCursor

from cued.code.definitions import innermost
from cued.code.grammars import load_grammar
from cued.code.languages import Language
from cued.code.patterns import pattern_texts
from cued.code.spellings import text_of

_QUERIES = Path(__file__).with_name("queries")
_INFERRED = ("var", "auto")
# In these, a variable lasts for its whole function and may be given a value of any type.
_DYNAMIC = ("python", "php", "ruby")
_FUNCTION = re.compile("function_def|method_decl|lambda|anonymous_function|class_def|^(?:singleton_)?method$")
# The kinds of node that end a variable's life, besides those with a `body`.
_BLOCK = re.compile(
    "block|case|signature|switch|class_body|compound_statement|match_arm|primary_constructor|method_elem"
    "|^if_|^function_(?:declaration|type)|constructor_type"
)


class Declaration(NamedTuple):
    name: Node
    type: Node | None = None
    value: Node | None = None
    among: Node | None = None


class Declarations:
    def __init__(self, language: Language, source: bytes) -> None:
        self._language = language
        self._named: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
        # By the id of the name, which several patterns may capture, and by whether the type is that of a result.
        self._declared: dict[tuple[int, bool], Declaration] = {}
        self._receivers: defaultdict[tuple[int, str], list[Node]] = defaultdict(list)
        self.accesses: dict[int, tuple[Node, str]] = {}  # receiver and member, by the id of the access or its member
        self.expressions: dict[int, dict[str, Node]] = {}
        self.embedded: list[Node] = []
        self.stored: set[tuple[int, str]] = set()  # line and member
        self.passed: set[tuple[int, str]] = set()
        self._lives: dict[str, list[tuple[int, int, bool, Declaration]]] = {}  # scopes, which are slow to find
        self._bounds: dict[int, Node] = {}
        query = _query(language)
        if query and (root := load_grammar(language.package, language.entry).parse_within_reason(source)):
            for _, captures in QueryCursor(query).matches(root):
                self._note({name: nodes[0] for name, nodes in captures.items()})

    def receivers(self, line: int, member: str) -> list[Node]:
        return self._receivers[line, member]

    def named(self, kind: str, name: str) -> list[Declaration]:
        return [self._declared[key, kind == "function"] for key in self._named[kind, name]]

    def bound(self, use: Node, name: str) -> Node | None:
        """What the nearest type parameter of that name must derive from."""
        scopes = {_scope_of(each.name, False): each.name for each in self.named("generic", name)}
        node: Node | None = use
        while node and node not in scopes:
            node = node.parent
        return self._bounds.get(scopes[node].id) if node else None

    def visible(self, use: Node) -> list[Declaration]:
        """What may have given a variable its type where it is used."""
        is_dynamic, name = self._language.name in _DYNAMIC, text_of(use)
        if name not in self._lives:
            scopes = ((_scope_of(each.name, is_dynamic), each) for each in self.named("variable", name))
            # In JavaScript a name holds for its whole block, and so in the callbacks of its own value.
            is_whole = is_dynamic or self._language.modules == "javascript"
            self._lives[name] = [(s.start_byte, s.end_byte, is_whole or not s.parent, each) for s, each in scopes]
        by_scope: defaultdict[tuple[int, int], list[Declaration]] = defaultdict(list)
        at = use.start_byte
        for start, end, is_hoisted, each in self._lives[name]:
            if start <= at < end and (is_hoisted or (each.value or each.among or each.name).end_byte <= at):
                by_scope[start, -end].append(each)
        nearest = sorted(by_scope[max(by_scope)], key=lambda each: each.name.start_byte) if by_scope else []
        # Go's `a, err := …` assigns to an `a` that is there already, where Rust's `let` makes a new one.
        return nearest if is_dynamic else nearest[:1] if self._language.name == "go" else nearest[-1:]

    def _note(self, fit: dict[str, Node]) -> None:
        if "local" in fit:
            fit["variable"] = fit["local"]
        for kind in fit.keys() & {"variable", "field", "function", "generic"}:
            self._declare(kind, innermost(fit[kind], self._language.queries), fit)
        for kind in fit.keys() & {"made", "call", "same", "literal", "item", "unwrapped"}:
            self.expressions.setdefault(fit[kind].id, {}).update(fit)
        if (member := fit.get("member")) and member.parent and (receiver := fit.get("receiver")):
            name = text_of(innermost(member, self._language.queries))
            self.accesses[member.id] = self.accesses[member.parent.id] = receiver, name
            self._receivers[member.start_point[0] + 1, name].append(receiver)
        if "embedded" in fit:
            self.embedded.append(fit["embedded"])
        if "bound" in fit:
            self._bounds[fit["generic"].id] = fit["bound"]
        for kind, members in (("stored", self.stored), ("passed", self.passed)):
            if kind in fit:
                members.add((fit[kind].start_point[0] + 1, text_of(fit[kind])))

    def _declare(self, kind: str, name: Node, fit: dict[str, Node]) -> None:
        self._named[kind, text_of(name)].add(name.id)
        key = name.id, kind == "function"
        known = self._declared.get(key, Declaration(name))
        written = fit["type"] if "type" in fit and text_of(fit["type"]) not in _INFERRED else None
        value, among = known.value or fit.get("value"), known.among or fit.get("among")
        self._declared[key] = Declaration(name, known.type or written, value, among)


def _scope_of(name: Node, is_dynamic: bool) -> Node:
    node = name
    while node.parent:
        node = node.parent
        is_block = _BLOCK.search(node.type) or node.child_by_field_name("body")
        if _FUNCTION.search(node.type) or (is_block and not is_dynamic):
            break
    return node


@cache
def _query(language: Language) -> Query | None:
    files = [file for name in language.queries.split() if (file := _QUERIES / f"{name}.scm").exists()]
    shared = [text for text in pattern_texts(language.queries) if "@member" in text or "@local" in text]
    texts = [*(file.read_text(encoding="utf-8") for file in files), *shared]
    return Query(load_grammar(language.package, language.entry).language, "\n".join(texts)) if files else None
