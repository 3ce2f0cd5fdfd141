"""What one file's text says about types: of its variables, fields, results and expressions.

The files in `queries` capture a `@variable`, a `@field` or a `@function` with its `@type` or its `@value`, a Go type's
`@embedded` types, and each `@generic` parameter. An expression is `@made` of a `@type`, a `@call` of a `@callee`, the
`@same` as a `@value`, or a `@literal`. Member accesses and untyped locals come from the patterns in `code/queries`.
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
_DYNAMIC = ("python", "php")
_FUNCTION = re.compile("function_def|method_decl|lambda|anonymous_function|class_def")
# The kinds of node that end a variable's life, besides those with a `body`.
_BLOCK = re.compile(
    "block|case|signature|switch|class_body|compound_statement|match_arm|primary_constructor|method_elem"
    "|^if_|^function_(?:declaration|type)|constructor_type"
)


class Declaration(NamedTuple):
    name: Node
    type: Node | None = None
    value: Node | None = None


class Declarations:
    def __init__(self, language: Language, source: bytes) -> None:
        self._language = language
        self._named: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
        self._declared: dict[int, Declaration] = {}  # by the id of the name, which several patterns may capture
        self._receivers: defaultdict[tuple[int, str], list[Node]] = defaultdict(list)
        self.accesses: dict[int, tuple[Node, str]] = {}  # receiver and member, by the id of the access or its member
        self.expressions: dict[int, dict[str, Node]] = {}
        self.embedded: list[Node] = []
        self.generics: set[str] = set()
        query = _query(language)
        if query and (root := load_grammar(language.package, language.entry).parse_within_reason(source)):
            for _, captures in QueryCursor(query).matches(root):
                self._note({name: nodes[0] for name, nodes in captures.items()})

    def receivers(self, line: int, member: str) -> list[Node]:
        return self._receivers[line, member]

    def named(self, kind: str, name: str) -> list[Declaration]:
        return [self._declared[key] for key in self._named[kind, name]]

    def visible(self, use: Node) -> list[Declaration]:
        """What may have given a variable its type where it is used."""
        is_dynamic = self._language.name in _DYNAMIC
        by_scope: defaultdict[tuple[int, int], list[Declaration]] = defaultdict(list)
        for each in self.named("variable", text_of(use)):
            scope = _scope_of(each.name, is_dynamic)
            is_made_already = is_dynamic or not scope.parent or (each.value or each.name).end_byte <= use.start_byte
            if is_made_already and scope.start_byte <= use.start_byte < scope.end_byte:
                by_scope[scope.start_byte, -scope.end_byte].append(each)
        nearest = sorted(by_scope[max(by_scope)], key=lambda each: each.name.start_byte) if by_scope else []
        # Go's `a, err := …` assigns to an `a` that is there already, where Rust's `let` makes a new one.
        return nearest if is_dynamic else nearest[:1] if self._language.name == "go" else nearest[-1:]

    def _note(self, fit: dict[str, Node]) -> None:
        if "local" in fit:
            fit["variable"] = fit["local"]
        for kind in fit.keys() & {"variable", "field", "function"}:
            self._declare(kind, innermost(fit[kind], self._language.queries), fit)
        for kind in fit.keys() & {"made", "call", "same", "literal"}:
            self.expressions.setdefault(fit[kind].id, {}).update(fit)
        if (member := fit.get("member")) and member.parent and (receiver := fit.get("receiver")):
            name = text_of(innermost(member, self._language.queries))
            self.accesses[member.id] = self.accesses[member.parent.id] = receiver, name
            self._receivers[member.start_point[0] + 1, name].append(receiver)
        if "embedded" in fit:
            self.embedded.append(fit["embedded"])
        if "generic" in fit:
            self.generics.add(text_of(fit["generic"]))

    def _declare(self, kind: str, name: Node, fit: dict[str, Node]) -> None:
        self._named[kind, text_of(name)].add(name.id)
        known = self._declared.get(name.id, Declaration(name))
        written = fit["type"] if "type" in fit and text_of(fit["type"]) not in _INFERRED else None
        self._declared[name.id] = Declaration(name, known.type or written, known.value or fit.get("value"))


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
