"""The programs that a command would start: each with its words, its folder and its place in the control flow."""

import os

from cued.shell.words import Unknown
from cued.shell.wrappers import Words
from cued.workspace.file_names import windows_form
from cued.workspace.files import IS_WINDOWS
from cued.workspace.tuples import NamedTuple


class Streams(NamedTuple):
    """Where a program's input comes from, and where its output goes."""

    source: int | None = None  # the step that is piped in
    input_file: str = ""
    input_text: str = ""  # a heredoc or here-string
    outputs: Words = ()  # files that redirections write
    shown: bool = True  # standard output goes on towards the agent, not into a file or a variable


class ShellStep(NamedTuple):
    words: Words  # without wrappers; empty for a bare redirection
    written: Words
    folder: str | None  # absolute; None after a `cd` to an unknown place
    streams: Streams
    requires: frozenset[int]  # the steps that must have passed for this one to run


class Status(NamedTuple):
    """What the exit code of a piece of a command says about its steps."""

    proven: frozenset[int] = frozenset()  # all of these passed, if it is zero
    suspects: frozenset[int] = frozenset()  # one of these failed, if it is not


ELSEWHERE = -1  # among suspects: something that is no step, such as `[ -f x ]`, a loop or `!`
UNTRACED = Status(suspects=frozenset([ELSEWHERE]))


class Plan(NamedTuple):
    steps: list[ShellStep]
    status: Status
    folder: str | None  # where the shell is afterwards


class ShellState:
    """The state of one shell. A subshell works on a copy."""

    def __init__(self, variables: dict[str, str], options: frozenset[str] = frozenset()) -> None:
        self.variables = variables
        self.options = options  # `errexit` and `pipefail`
        self.pushed: list[str] = []

    @property
    def folder(self) -> str | None:
        folder = self.variables["PWD"]
        return None if isinstance(folder, Unknown) else folder

    def copy(self) -> "ShellState":
        return ShellState(dict(self.variables), self.options)

    def apply(self, words: Words) -> None:
        """Follow a command that changes the shell itself."""
        program = words[0] if words else ""
        operands = [word for word in words[1:] if word == "-" or not word.startswith("-")]
        if program == "pushd":
            self.pushed.append(self.variables["PWD"])
        if program in ("cd", "pushd"):
            self.move(operands[0] if operands else self.variables["HOME"])
        elif program == "popd":
            self.move(self.pushed.pop() if self.pushed else Unknown())
        elif program == "set":
            self.set_options(words[1:])
        elif program in ("read", "unset"):
            self.variables |= {name: Unknown(f"${name}") for name in operands if name != "HOME"}

    def move(self, target: str) -> None:
        if target == "-":
            target = self.variables.get("OLDPWD", Unknown())
        self.variables["OLDPWD"] = self.variables["PWD"]
        if IS_WINDOWS and not isinstance(target, Unknown):
            target = windows_form(target)
        if isinstance(target, Unknown) or (self.folder is None and not os.path.isabs(target)):
            self.variables["PWD"] = Unknown("$PWD")
        else:
            self.variables["PWD"] = os.path.normpath(os.path.join(self.folder or "", target))

    def set_options(self, arguments: Words) -> None:
        for word, following in zip(arguments, (*arguments[1:], ""), strict=False):
            if word.startswith(("-", "+")) and not word.startswith("--"):
                named = {"errexit"} if "e" in word else set()
                named |= {following} if word.endswith("o") else set()
                self.options = self.options | named if word[0] == "-" else self.options - named
