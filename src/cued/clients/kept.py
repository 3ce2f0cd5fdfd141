"""What an adapter remembers between hooks, where payloads leave something out. It holds no prompt or output."""

import binascii
from collections.abc import Iterator
from contextlib import closing, contextmanager

from cued.workspace.database import drop_caches, is_damage, open_cache
from cued.workspace.events import Event
from cued.workspace.files import list_files
from cued.workspace.lean import json, sqlite3
from cued.workspace.lean.typing import TypeVar
from cued.workspace.paths import find_workspace
from cued.workspace.privacy import is_off
from cued.workspace.tuples import NamedTuple

Record = TypeVar("Record", bound=NamedTuple)

_LONGEST_WAIT = 0.5
_LONGEST_MARKED = 100_000
_NAME = "clients"
_KEPT_SECONDS = 30 * 86_400
_SCHEMA = """
CREATE TABLE records(session, kind, value, time, PRIMARY KEY(session, kind)) WITHOUT ROWID;
CREATE TABLE marks(mark PRIMARY KEY, time) WITHOUT ROWID;
"""


class Kept:
    """One record of each type for a session, and a set of marks for the whole repository."""

    def __init__(self, database: sqlite3.Connection, event: Event) -> None:
        self._database, self._session, self._now = database, mark_of(event.session), event.time

    def load(self, kind: type[Record]) -> Record:
        """The session's record of this type, whose fields must all have defaults."""
        query = "SELECT value FROM records WHERE session = ? AND kind = ?"
        row = self._database.execute(query, (self._session, repr(kind._fields))).fetchone()
        return kind(*json.loads(row[0]) if row else ())

    def save(self, record: NamedTuple) -> None:
        row = (self._session, repr(record._fields), json.dumps(record), self._now)
        self._database.execute("REPLACE INTO records VALUES (?, ?, ?, ?)", row)

    def is_marked(self, words: str) -> bool:
        return self._database.execute("SELECT 1 FROM marks WHERE mark = ?", (mark_of(words),)).fetchone() is not None

    def mark(self, words: str) -> bool:
        """False if the mark was already there. Of parallel hooks, only one gets True."""
        return (
            self._database.execute("INSERT OR IGNORE INTO marks VALUES (?, ?)", (mark_of(words), self._now)).rowcount
            > 0
        )

    def drop_old(self) -> None:
        for table in ("records", "marks"):
            self._database.execute(f"DELETE FROM {table} WHERE time < ?", (self._now - _KEPT_SECONDS,))


@contextmanager
def kept(event: Event) -> Iterator[Kept]:
    """Where cued is off or was never set up, it starts empty and reaches no disk."""
    workspace = find_workspace(event.cwd).with_time_limit(_LONGEST_WAIT)
    try:
        with closing(_in_memory() if is_off() else open_cache(workspace, _NAME, _SCHEMA)) as database:
            memory = Kept(database, event)
            if event.kind in ("session-start", "stop"):
                memory.drop_old()
            yield memory
    except sqlite3.DatabaseError as error:
        if is_damage(error):  # the engine mends this too, but no event would get that far
            drop_caches(workspace)
        raise


def has_kept_any(event: Event) -> bool:
    """Far cheaper than opening the cache."""
    return any(file.name.startswith(_NAME) for file in list_files(find_workspace(event.cwd).in_store("cache"), ".db"))


def mark_of(words: str) -> str:
    """Enough to know a text again, however it is spaced, without storing it."""
    data = " ".join(words[:_LONGEST_MARKED].split()).encode("utf-8", "replace")
    return f"{binascii.crc32(data):08x}{len(data):x}"


def _in_memory() -> sqlite3.Connection:
    database = sqlite3.connect(":memory:", isolation_level=None)
    database.executescript(_SCHEMA)
    return database
