"""What installing cued in a client means, as data. `install.installer` carries it out."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from cued.install.shells import Shell, default_shell, hook_command, hook_words, mcp_words
from cued.workspace.paths import Workspace


@dataclass(frozen=True)
class Target:
    """Where to install: in one repository, or in the user's own settings for all of them."""

    workspace: Workspace
    user: bool = False
    plugin: bool = False  # for the user, as a plugin or extension and not as entries in the settings

    @property
    def root(self) -> str:
        return self.workspace.root

    @property
    def main_root(self) -> str:
        return self.workspace.main_root

    def hook_command(self, client: str, shell: Shell) -> str:
        return hook_command(hook_words(client, self.user), shell)


@dataclass(frozen=True)
class Edit:
    """cued's part of one file.

    `add` and `remove` map text to text, without BOM or CRLF; "" stands for no file. Each leaves a text that needs
    no change exactly as it is, and raises ValueError for one that it cannot parse. Several edits may share a file.
    """

    path: str
    what: str  # for the user, such as "hooks"
    add: Callable[[str], str]
    remove: Callable[[str], str]
    commands: Callable[[str], list[str]] = lambda text: []  # the shell commands in the file that start cued's hook


@dataclass(frozen=True)
class Installation:
    hooks: tuple[Edit, ...]
    mcp: tuple[Edit, ...] = ()
    extras: tuple[Edit, ...] = ()  # what the hooks can run without, such as the /cued:remember command
    shell: Shell = field(default_factory=default_shell)  # in which the client runs the hook
    user_folder: str = ""  # where it keeps its settings, once this user has run it
    steps: tuple[str, ...] = ()  # what is left for the user to do
    probe: Mapping[str, object] = field(default_factory=dict)  # a payload with which `doctor` runs the hook
    problems: Callable[[], list[str]] = list  # why hooks that are installed will not run, each with its remedy

    def edits(self, mcp: bool = True) -> tuple[Edit, ...]:
        return (*self.hooks, *self.extras, *(self.mcp if mcp else ()))


def home(*names: str, variable: str = "") -> str:
    """A path in the user's home. Where the environment has `variable`, that stands for the first name."""
    return os.path.join(os.environ.get(variable) or os.path.join(os.path.expanduser("~"), names[0]), *names[1:])


def mcp_server() -> dict[str, object]:
    command, *arguments = mcp_words()
    return {"command": command, "args": arguments}


def whole_file(path: str, what: str, text: str, commands: Callable[[str], list[str]] = lambda text: []) -> Edit:
    """A file that is cued's alone."""
    return Edit(path, what, add=lambda old: text, remove=lambda old: "", commands=commands)
