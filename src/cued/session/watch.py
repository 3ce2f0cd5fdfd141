"""What the engine leaves for the gate: which features are asleep, and the marks of all that their sleep depends on.

The gate imports this, so it imports next to nothing.
"""

import marshal
import os

from cued.workspace.files import file_name_for, list_files, remove, signature, write_atomic

FOLDER = "watches"
BACKLOG = "backlog"
CUT_OFF = "~"  # in the name of a backlog's file, once for each try that ran out of time
TRIES_AT_ANY_EVENT = 3
ANY_COMMAND = "*"
_EDITION = 1
_SEPARATORS = str.maketrans(dict.fromkeys(";|&()<>`", " ") | dict.fromkeys("'\""))
_PARTS = str.maketrans(dict.fromkeys("=/,", " "))


class Watch:
    """For one agent in one session and worktree."""

    def __init__(self, root: str, marks: dict[str, str]) -> None:
        self.root = root
        self.marks = marks  # signatures, by path
        self.head = ("", "")  # branch and commit
        self.asleep: dict[str, tuple[str, tuple[str, ...]]] = {}  # by feature: its signals, and its waking words
        self.quiet: list[str] = []  # the signals on which every feature is asleep
        self.index = ""  # the database of cues
        self.index_mark = ""  # its signature just before the command words were read from it
        self.command_words = [ANY_COMMAND]  # a command that has none of these meets no cue
        self.looked_for_moves = 0  # nanoseconds
        self.moved_into: list[str] = []  # the files that anchored code has moved into


def load_watch(store: str, root: str, session: str, agent: str) -> Watch | None:
    """None if there is none, or if anything that it depends on has changed."""
    watch = Watch(root, {})
    try:
        with open(_file(store, session, agent), "rb") as file:
            edition, fields = marshal.loads(file.read())
        vars(watch).update(fields)
        is_sound = edition == _EDITION and watch.root == root and bool(watch.marks)
        return watch if is_sound and all(signature(path) == mark for path, mark in watch.marks.items()) else None
    except (OSError, ValueError, TypeError, EOFError, AttributeError):
        return None


def save_watch(store: str, session: str, agent: str, watch: Watch) -> None:
    write_atomic(_file(store, session, agent), marshal.dumps((_EDITION, vars(watch))), durable=False)


def drop_watch(store: str, session: str, agent: str) -> None:
    remove(_file(store, session, agent))


def backlog_files(store: str, tries: float) -> list[str]:
    """Those that were cut off fewer times than this. The least tried come first, so that none holds up the rest."""
    tried = [(entry.name.count(CUT_OFF), entry.path) for entry in list_files(os.path.join(store, BACKLOG), ".json")]
    return [path for count, path in sorted(tried) if count < tries]


def words_in(command: str) -> set[str] | None:
    """At least every word that a parser would find, in each spelling. None where the shell may make up others."""
    if any(character in command for character in "$\\{") or len(command) > 10_000:
        return None
    plain = command.translate(_SEPARATORS)
    words = {*plain.split(), *plain.translate(_PARTS).split(), *(word.rpartition("/")[2] for word in plain.split())}
    stems = {word.lower().removesuffix(".exe").removesuffix(".cmd").removesuffix(".bat") for word in words}
    return words | stems | {stem.rstrip("0123456789.") for stem in stems}


def _file(store: str, session: str, agent: str) -> str:
    return os.path.join(store, "cache", FOLDER, file_name_for(f"{session}.{agent}"))
