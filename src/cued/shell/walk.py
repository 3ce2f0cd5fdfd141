"""Following a parsed command as the shell would, without running it."""

import os

from cued.code.bindings import Node
from cued.shell.grammar import HEREDOC, Pipeline, Stage, parse, pipelines, text_of
from cued.shell.steps import UNTRACED, Plan, ShellState, ShellStep, Status, Streams
from cued.shell.words import Unknown, expand, value
from cued.shell.wrappers import SHELLS, Words, moves, unwrap

LONGEST_COMMAND = 200_000  # characters
DEEPEST_NESTING = 20
MOST_STEPS = 500
_MOST_TURNS = 20  # of one loop
_MOST_STAGES = 5000  # nested loops multiply, even if they start nothing
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_BRANCHES = ("if_statement", "elif_clause", "else_clause", "while_statement", "case_statement", "case_item")
_DEFINITIONS = ("variable_assignment", "variable_assignments", "declaration_command", "function_definition")
_BLOCKS = (*_BRANCHES, "do_group", "c_style_for_statement", "ERROR")


def plan(command: str, cwd: str, root: str) -> Plan:
    """What `command` starts. Past a limit, or with a syntax error, the rest is passed over and nothing is proven."""
    walk = _Walk()
    scope = ShellState({"PWD": os.path.normpath(cwd), "HOME": os.path.expanduser("~"), "(root)": root})
    status = walk.script(command, scope, Streams())
    status = status._replace(suspects=status.suspects | walk.exits)
    return Plan(walk.steps, status if walk.complete else UNTRACED, scope.folder)


class _Walk:
    def __init__(self) -> None:
        self.steps: list[ShellStep] = []
        self.complete = True
        self.exits: frozenset[int] = frozenset()  # steps that may end the shell early, with a failure
        self._heredocs: dict[str, str] = {}
        self._functions: dict[str, Node] = {}
        self._requires: frozenset[int] = frozenset()
        self._tested = False  # on the left of `&&` or `||`, where `set -e` has no effect
        self._depth = self._stages = self._parsed = 0

    def script(self, text: str, scope: ShellState, streams: Streams) -> Status:
        room = max(0, LONGEST_COMMAND - self._parsed)
        self._parsed += len(text)
        root, heredocs, whole = parse(text[:room].replace("\r\n", "\n"))
        self.complete &= len(text) <= room and whole
        outer, self._heredocs = self._heredocs, {f"{HEREDOC}{n}": body for n, body in enumerate(heredocs)}
        status = self._sequence(root, scope, streams)
        self._heredocs = outer
        return status

    def _sequence(self, block: Node, scope: ShellState, streams: Streams) -> Status:
        last = earlier = Status()
        children = block.children
        for node, following in zip(children, [*children[1:], None], strict=False):
            if not node.is_named or node.type == "comment":
                continue
            background = following is not None and following.type == "&"
            parts = pipelines(node)
            last = self._list(parts, scope.copy() if background else scope, streams)
            if background:
                last = Status()
            elif "errexit" in scope.options and not self._tested:
                # A failure on the left of `&&` does not end the shell, even if braces are around it.
                is_fatal = len(parts) == 1 and parts[0].stages[-1].node.type != "compound_statement"
                proven = earlier.proven | last.proven if is_fatal else earlier.proven
                earlier = Status(proven, earlier.suspects | last.suspects)
        return Status(earlier.proven | last.proven, earlier.suspects | last.suspects)

    def _list(self, parts: list[Pipeline], scope: ShellState, streams: Streams) -> Status:
        status, outer, tested = Status(), self._requires, self._tested
        for part in parts:
            self._requires = outer | status.proven if part.operator == "&&" else outer
            self._tested = tested or part is not parts[-1]
            # What follows `||` seldom runs, so a `cd` in it is not followed.
            own = self._pipeline(part, scope.copy() if part.operator == "||" else scope, streams)
            if part.operator != "||":
                status = Status(status.proven | own.proven, status.suspects | own.suspects)
            elif not any(_always_fails(self.steps[at].words) for at in own.proven):
                status = Status(suspects=own.suspects)
            elif self.exits & own.proven:
                self.exits = (self.exits - own.proven) | status.suspects
        self._requires, self._tested = outer, tested
        return status

    def _pipeline(self, part: Pipeline, scope: ShellState, streams: Streams) -> Status:
        status = Status()
        for stage in part.stages:
            before = len(self.steps)
            own = self._stage(stage, scope.copy() if len(part.stages) > 1 else scope, streams)
            kept = status if "pipefail" in scope.options else Status()
            status = Status(kept.proven | own.proven, kept.suspects | own.suspects)
            streams = Streams(len(self.steps) - 1 if len(self.steps) > before else None, shown=streams.shown)
        return UNTRACED if part.negated else status

    def _stage(self, stage: Stage, scope: ShellState, streams: Streams) -> Status:
        self._stages += 1
        if self._depth >= DEEPEST_NESTING or len(self.steps) >= MOST_STEPS or self._stages > _MOST_STAGES:
            self.complete = False
            return Status()
        self._depth += 1
        node, extra = stage.node, list[Node]()
        for redirect in [*node.children_by_field_name("redirect"), *stage.redirects]:
            streams = self._redirect(redirect, scope, streams)
            extra += redirect.children_by_field_name("destination")[1:]  # arguments, which the grammar puts here
        if node.type in ("command", "redirected_statement"):
            status = self._command(node, extra, scope, streams)
        else:
            status = self._compound(node, scope, streams)
        self._depth -= 1
        return status

    def _compound(self, node: Node, scope: ShellState, streams: Streams) -> Status:
        kind, body, before = node.type, node.child_by_field_name("body"), len(self.steps)
        if kind in ("subshell", "compound_statement"):
            return self._sequence(node, scope.copy() if kind == "subshell" else scope, streams)
        if kind in _BLOCKS:
            self._sequence(node, scope, streams)
        elif kind == "for_statement" and body:
            self._loop(node, body, scope, streams)
        elif kind == "function_definition" and body:
            self._functions[_field(node, "name")] = body
        else:
            self._substitute(node, scope)
            for assignment in (node, *node.named_children):
                if assignment.type == "variable_assignment":
                    name, content = _assignment(assignment, scope)
                    scope.variables[name] = content
        return Status() if kind in _DEFINITIONS and len(self.steps) == before else UNTRACED

    def _loop(self, node: Node, body: Node, scope: ShellState, streams: Streams) -> None:
        name = _field(node, "variable")
        values = self._words(node.children_by_field_name("value"), scope)
        for item in values[:_MOST_TURNS] or [Unknown(f"${name}")]:
            scope.variables[name] = item
            self._sequence(body, scope, streams)

    def _command(self, node: Node, extra: list[Node], scope: ShellState, streams: Streams) -> Status:
        parts = [child for child in node.named_children if not child.type.endswith(("_redirect", "comment"))]
        if parts and parts[-1].type == "subshell":  # `time (a; b)`
            return self._stage(Stage(parts[-1], []), scope, streams)
        written = tuple(self._words([*parts, *extra], scope))
        while "{" in written[:2] and written[0] in ("{", "time"):
            # After `!` or `time`, the grammar takes a group's brace for a word, and loses the group's end.
            written, self.complete = written[written.index("{") + 1 :], False
        words = unwrap(written)
        if words and words[0] in self._functions:
            scope.variables |= {str(position): word for position, word in enumerate(words)}
            return self._stage(Stage(self._functions[words[0]], []), scope, streams)
        inner = scope.copy()
        for folder in moves(written):
            inner.move(folder)
        if script := self._script_in(words, streams):
            inner.options = frozenset()
            inner.set_options(words[1:])
            passed_on = Streams(outputs=streams.outputs, shown=streams.shown)
            return self.script(script, scope if words[0] == "eval" else inner, passed_on)
        self.steps.append(ShellStep(words, written, inner.folder, streams, self._requires))
        scope.apply(words)
        this = frozenset([len(self.steps) - 1])
        if words[:1] in (("exit",), ("return",)):
            self.exits |= this
            self.complete &= _always_fails(words)  # otherwise it may end with 0 before the rest has run
        return Status(this, this)

    def _script_in(self, words: Words, streams: Streams) -> str:
        """The commands that a shell is given, in an argument or on its input."""
        if words[:1] == ("eval",):
            return "" if any(isinstance(word, Unknown) for word in words) else " ".join(words[1:])
        if not words or words[0] not in SHELLS:
            return ""
        for at, word in enumerate(words):
            if word.startswith("-") and not word.startswith("--") and "c" in word:
                return next((w for w in words[at + 1 :] if not w.startswith("-") and w != "pipefail"), "")
        if streams.source is not None and self.steps[streams.source].words == ("cat",):
            return self.steps[streams.source].streams.input_text
        return streams.input_text

    def _redirect(self, node: Node, scope: ShellState, streams: Streams) -> Streams:
        operator = next((child.type for child in node.children if not child.is_named), "")
        targets = [child for child in node.named_children if child.type != "file_descriptor"]
        target = next(iter(self._words(targets[:1], scope)), "")
        if operator == "<<<" or target in self._heredocs:
            return streams._replace(source=None, input_text=self._heredocs.get(target, target))
        if operator == "<":
            return streams._replace(source=None, input_file=target)
        if ">" not in operator or (operator.startswith(">&") and (target.isdigit() or not target)):
            return streams
        shown = streams.shown and _field(node, "descriptor") not in ("", "1")
        return streams._replace(outputs=(*streams.outputs, target), shown=shown)

    def _words(self, nodes: list[Node], scope: ShellState) -> list[str]:
        words: list[str] = []
        for node in nodes:
            self._substitute(node, scope)
            if node.type == "variable_assignment":
                words.append("=".join(_assignment(node, scope)))
            else:
                words += expand(node.children[0] if node.type == "command_name" else node, scope.variables)
        return words

    def _substitute(self, node: Node, scope: ShellState) -> None:
        """Follow the commands inside `$(...)` and `<(...)`."""
        waiting = [node]
        while waiting:
            node = waiting.pop()
            if node.type in _SUBSTITUTIONS:
                self._sequence(node, scope.copy(), Streams(shown=False))
            elif node.child_count:
                waiting += reversed(node.named_children)


def _assignment(node: Node, scope: ShellState) -> tuple[str, str]:
    content = node.child_by_field_name("value")
    return _field(node, "name"), value(content, scope.variables) if content else ""


def _field(node: Node, name: str) -> str:
    child = node.child_by_field_name(name)
    return text_of(child) if child else ""


def _always_fails(words: Words) -> bool:
    """Whether this, after `||`, passes the failure on."""
    return words == ("false",) or (len(words) == 2 and words[0] in ("exit", "return") and words[1] != "0")
