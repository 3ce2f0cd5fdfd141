"""Reading the SQLite file in which a client keeps all its sessions. One of them is named `DATABASE#SESSION`."""

import os
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from urllib.parse import quote

from cued.clients.payloads import Fields

_LONGEST_WAIT = 0.5


def select(database: str, query: str, *values: object, skipped: Counter[str] | None = None) -> Iterator[Fields]:
    """Rows by column name, without writing. A file that is absent, damaged or of another layout counts as `broken`."""
    address = f"file:{quote(os.path.abspath(database).replace(os.sep, '/'), safe='/:')}?mode=ro"
    try:
        with closing(sqlite3.connect(address, uri=True, timeout=_LONGEST_WAIT)) as connection:
            connection.row_factory = sqlite3.Row
            for row in connection.execute(query, values):
                yield dict(row)
    except sqlite3.DatabaseError:
        if skipped is not None:
            skipped["broken"] += 1


def session_path(database: str, session: str) -> str:
    return f"{database}#{session}"


def split_path(path: str) -> tuple[str, str]:
    """The file and the session that a path names. The session is empty for a plain file."""
    database, _, session = path.rpartition("#")
    return (database, session) if database and not os.path.exists(path) else (path, "")
