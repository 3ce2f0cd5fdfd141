"""Finding the names that a tree uses and imports."""

import re

from cued.code.bindings import Node
from cued.code.definitions import Definition, innermost, touches
from cued.code.outline import Reference
from cued.code.patterns import Match, index_patterns, matches
from cued.code.spellings import text_of
from cued.workspace.tuples import NamedTuple

SELF = frozenset({"self", "this", "cls", "Self", "super", "static", "base", "parent"})
_ROLES = frozenset({"use", "callee", "member", "ignore", "local", "global", "self"})
_CAPTURES = _ROLES | {"closure", "soup"}
_NAMING = frozenset({"callee", "member", "receiver", "local"})
_IDENTIFIER = frozenset({"identifier"})
_FUNCTIONS = frozenset({"function", "method", "constructor"})


class Scope(NamedTuple):
    name: str
    outer: "Scope | None"
    bindings: dict[str, str]  # each name's role: local, global or self
    has_locals: bool

    def is_in_function(self) -> bool:
        return self.has_locals or bool(self.outer and self.outer.is_in_function())

    def role_of(self, name: str) -> str:
        scope: Scope | None = self
        while scope and name not in scope.bindings:
            scope = scope.outer
        return scope.bindings[name] if scope else ""


class Names(NamedTuple):
    references: list[Reference]  # without locals and parameters
    on_locals: set[Reference]  # those whose receiver is a local or a parameter
    locals_at: set[int]  # the offset of each local and parameter


def find_names(root: Node, queries: str, definitions: list[Definition], rows: range | None = None) -> Names:
    """Given `rows`, it leaves out what is neither on them nor in a function that is."""
    finder = _Finder(queries, definitions)
    finder.walk(root, rows)
    names = Names([], set(), finder.bound)
    for name, receiver, node, scope, is_call in finder.used:
        head, dot, rest = (receiver or name).partition(".")
        role = scope.role_of(head)
        if not receiver and role in ("local", "self"):
            names.locals_at.add(node.start_byte)
        if receiver or role not in ("local", "self"):
            line = node.start_point[0] + 1
            reference = Reference(name, f"self{dot}{rest}" if role == "self" else receiver, line, scope.name, is_call)
            names.references.append(reference)
            if role == "local" and head not in SELF:
                names.on_locals.add(reference)
    return names


class _Finder:
    """One pass from the top down, in which a node's patterns give roles to the nodes under it."""

    def __init__(self, queries: str, definitions: list[Definition]) -> None:
        self.queries = queries
        self.index = index_patterns(queries, _CAPTURES)
        self.identifiers = frozenset(index_patterns(queries, _IDENTIFIER))
        self.defined = {definition.node.id: definition for definition in reversed(definitions)}
        self.own_names = {definition.name_node.id for definition in definitions}
        self.roles: dict[int, str] = {}
        self.receivers: dict[int, Node | None] = {}
        self.used: list[tuple[str, str, Node, Scope, bool]] = []
        self.bound: set[int] = set()

    def walk(self, root: Node, rows: range | None) -> None:
        roles, index, identifiers = self.roles, self.index, self.identifiers
        stack = [(root, Scope("", None, {}, False))]
        while stack:
            node, scope = stack.pop()
            kind, key = node.type, node.id
            if key in self.defined:
                definition = self.defined[key]
                scope = Scope(definition.name, scope, {}, definition.kind in _FUNCTIONS)
            if kind in index and roles.get(key) != "ignore":
                for match in matches(index[kind], node):
                    scope = self._note(match, node, scope)
            role = roles.get(key)
            if role == "ignore" or key in self.own_names:
                continue
            if kind in identifiers or (role and not node.named_child_count):
                self._name(node, role, scope)
            elif rows is None or scope.is_in_function():
                stack += [(child, scope) for child in reversed(node.named_children)]
            else:
                stack += [(child, scope) for child in reversed(node.named_children) if touches(child, rows)]

    def _note(self, match: Match, node: Node, scope: Scope) -> Scope:
        match = tuple(
            (capture, innermost(each, self.queries) if capture in _NAMING else each) for capture, each in match
        )
        fit = dict(match)
        if "soup" in fit:
            self._guess(node.children)
        if "closure" in fit:
            scope = Scope(scope.name, scope, {}, True)
        if member := fit.get("member"):
            self.receivers[member.id] = fit.get("receiver")
        for capture, captured in match:
            if capture == "member":  # which is called when the whole access is
                self.roles.setdefault(captured.id, "callee" if self.roles.get(node.id) == "callee" else "use")
            elif capture in _ROLES and self.roles.get(captured.id, "use") == "use":
                self.roles[captured.id] = capture
        return scope

    def _guess(self, nodes: list[Node]) -> None:
        """Calls and members among tokens that the grammar gives no structure, as in a macro."""
        for at, node in enumerate(nodes[1:-1], 1):
            if node.type in self.identifiers:
                after = nodes[at + 1]
                if after.type == "!" or (after.child_count and after.children[0].type == "("):
                    self.roles[node.id] = "callee"
                if nodes[at - 1].type in (".", "::"):
                    self.receivers[node.id] = None if nodes[at - 3].type in (".", "::") else nodes[at - 2]

    def _name(self, node: Node, role: str | None, scope: Scope) -> None:
        name = text_of(node)
        if node.id in self.receivers:
            receiver = _receiver(self.receivers[node.id])
            self.used.append((name, receiver, node, scope, role == "callee"))
        elif role in ("local", "global", "self"):
            if scope.has_locals:
                scope.bindings.setdefault(name, role)
                if scope.bindings[name] != "global":
                    self.bound.add(node.start_byte)
        elif name and name not in ("self", "this"):
            self.used.append((name, "", node, scope, role == "callee"))


def _receiver(node: Node | None) -> str:
    if node is None or node.end_byte - node.start_byte > 200:
        return "?"
    text = text_of(node)
    if text.isidentifier():
        return text
    text = re.sub(r"[?!]*\.|::|\??->|\\", ".", text.replace("super()", "super").replace("$this", "this"))
    parts = [part.strip() for part in text.strip(".").split(".")]
    return ".".join(parts) if all(part.replace("$", "_").isidentifier() for part in parts) else "?"
