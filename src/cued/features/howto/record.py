"""What has been learned, in one file for all branches and worktrees."""

import os
from collections.abc import Callable, Collection

from cued.features.failures.names import session_key
from cued.features.howto.place import FILE
from cued.workspace.database import locked
from cued.workspace.files import write_atomic
from cued.workspace.lean import json
from cued.workspace.lean.typing import Any, TypeVar
from cued.workspace.paths import Workspace
from cued.workspace.tuples import NamedTuple

FORMAT = 1
MOST_SESSIONS = 40
_MOST_KEPT = 80  # of commands, of rules and of slips
_MOST_SESSIONS_OF_ONE = 8
_LATELY = 8  # sessions
_TOO_FEW_TO_TELL = 3  # sessions; after more, cued knows which mistakes come again
# Files that the same checks look at.
_KINDS = (
    (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".vue", ".svelte"),
    (".py", ".pyi"),
    (".c", ".h", ".cc", ".cpp", ".hpp"),
    (".md", ".markdown"),
    (".css", ".scss", ".less"),
    (".sh", ".bash"),
    (".yml", ".yaml"),
)


class DefiningFiles(NamedTuple):
    """What defined a command or a rule when it was last seen."""

    names: tuple[str, ...] = ()  # of the tool, or the runner and its target
    folders: tuple[str, ...] = ()
    digests: tuple[tuple[str, str], ...] = ()  # of the part of each file that concerns it


class KnownCommand(NamedTuple):
    key: str  # the same for runs that differ only in the tests that they pick, or in what they print
    text: str
    purpose: str
    is_filtered: bool = False
    error: str = ""  # why it could not start, if its last run could not
    areas: tuple[str, ...] = ()  # the folders that were edited before it ran
    kinds: tuple[str, ...] = ()  # of those files
    sessions: tuple[str, ...] = ()
    source: DefiningFiles = DefiningFiles()
    is_usual: bool = False  # its name says what it is for, so an agent may guess it


class KnownRule(NamedTuple):
    key: str
    tool: str
    rule: str
    message: str
    kind: str  # of file
    is_error: bool = True
    sessions: tuple[str, ...] = ()  # that tripped it
    source: DefiningFiles = DefiningFiles()


class KnownSlip(NamedTuple):
    """A way of typing a command that the shell or the program refuses here."""

    key: str  # that of its error, as failure memory knows it
    command: str  # its first words
    error: str
    sessions: tuple[str, ...] = ()  # that made it
    source: DefiningFiles = DefiningFiles()


class Knowledge(NamedTuple):
    """In each part the latest comes last."""

    sessions: list[str]  # that edited or checked the code; age is counted in these, not in days
    commands: dict[str, KnownCommand]
    rules: dict[str, KnownRule]
    slips: dict[str, KnownSlip]

    @classmethod
    def nothing(cls) -> "Knowledge":
        return cls([], {}, {}, {})

    @property
    def is_young(self) -> bool:
        return len(self.sessions) <= _TOO_FEW_TO_TELL

    def is_recurring(self, sessions: Collection[str]) -> bool:
        """Whether more than one of the latest sessions is among these."""
        return sum(name in sessions for name in self.sessions[-_LATELY:]) > 1

    def age(self, sessions: Collection[str]) -> int:
        """How many sessions there have been since the last of these."""
        return next((age for age, name in enumerate(reversed(self.sessions)) if name in sessions), MOST_SESSIONS)


_Known = TypeVar("_Known", KnownCommand, KnownRule, KnownSlip)


def kind_of(path: str) -> str:
    suffix = os.path.splitext(path)[1].lower()
    return next((kind[0] for kind in _KINDS if suffix in kind), suffix)


def suffixes_of(kind: str) -> tuple[str, ...]:
    return next((suffixes for suffixes in _KINDS if kind == suffixes[0]), (kind,))


def area_of(path: str) -> str:
    return "/".join(path.split("/")[:-1][:2])


def load(workspace: Workspace) -> Knowledge | None:
    """None for a newer version's file, which is left alone. A damaged one is learned again."""
    try:
        with open(workspace.in_store(FILE), "rb") as file:
            record = json.load(file)
        if record["format"] > FORMAT:
            return None
        commands = [_known(KnownCommand, fields) for fields in record["commands"]]
        rules = [_known(KnownRule, fields) for fields in record["rules"]]
        slips = [_known(KnownSlip, fields) for fields in record.get("slips", ())]
        return Knowledge(list(record["sessions"]), _by_key(commands), _by_key(rules), _by_key(slips))
    except (FileNotFoundError, ValueError, TypeError, LookupError, AttributeError):
        return Knowledge.nothing()


def with_session(sessions: tuple[str, ...], session: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*sessions, session_key(session))))[-_MOST_SESSIONS_OF_ONE:]


def update(workspace: Workspace, session: str, change: Callable[[Knowledge], None] = lambda known: None) -> None:
    """Count the session, and keep what `change` adds."""
    if workspace.is_sandboxed:
        return
    with locked(workspace, FILE):
        if (known := load(workspace)) is None:
            return
        before = repr(known)
        if session_key(session) not in known.sessions:
            known.sessions.append(session_key(session))
        change(known)
        if repr(known) != before:
            _save(workspace, known)


def _save(workspace: Workspace, known: Knowledge) -> None:
    record = {
        "format": FORMAT,
        "sessions": known.sessions[-MOST_SESSIONS:],
        "commands": [command._asdict() for command in list(known.commands.values())[-_MOST_KEPT:]],
        "rules": [rule._asdict() for rule in list(known.rules.values())[-_MOST_KEPT:]],
        "slips": [slip._asdict() for slip in list(known.slips.values())[-_MOST_KEPT:]],
    }
    write_atomic(workspace.in_store(FILE), json.dumps(record, ensure_ascii=False) + "\n", durable=False)


def _by_key(items: list[_Known]) -> dict[str, _Known]:
    return {item.key: item for item in items}


def _known(kind: type[_Known], fields: dict[str, Any]) -> _Known:
    names, folders, digests = fields["source"]
    values: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()
    }
    if any(
        type(value) is not type(kind._field_defaults.get(name, ""))
        for name, value in values.items()
        if name != "source"
    ):
        raise TypeError("a field has the wrong type")
    return kind(**values)._replace(
        source=DefiningFiles(tuple(names), tuple(folders), tuple((a, b) for a, b in digests))
    )
