"""Each session's Work, kept up with the journal. A killed client loses nothing, as the next reader catches up."""

import os
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing

from cued.session.fold import fold_of_file
from cued.session.journal import Entry, read_entries, session_file, session_files
from cued.session.work import Work
from cued.workspace.database import drop_caches, open_cache, transaction
from cued.workspace.git import Head
from cued.workspace.paths import Workspace

_NAME = "handoffs"
_SCHEMA = """
CREATE TABLE places(file PRIMARY KEY, size, place) WITHOUT ROWID;
CREATE TABLE works(file, root, branch, ended, kind, data, PRIMARY KEY(file, root, branch));
CREATE INDEX works_by_branch ON works(branch, kind, ended);
"""
_SESSIONS_FOLLOWED = 12
_MOST_BYTES = 1_500_000  # of journal in one call: about 5,000 events
_LAST_BYTES = 32_000
_MOST_OF_KIND = {"edited": 4, "checked": 3, "looked": 3}
_KEPT_WORKS = 500


def recent_works(workspace: Workspace, now: Head) -> list[Work]:
    """The last few sessions' work on this branch, newest first. Sessions that only looked do not crowd out the rest."""
    files = session_files(workspace)[:_SESSIONS_FOLLOWED]
    if not files:
        return []
    # A detached HEAD has no name by which another worktree could take the work up.
    where = "branch = ?" if now.branch or not workspace.git_dir else "branch = '' AND root = ?"
    key = now.branch or (workspace.root if workspace.git_dir else "")
    query = f"SELECT data FROM works WHERE {where} AND kind = ? ORDER BY ended DESC LIMIT ?"
    with closing(open_cache(workspace, _NAME, _SCHEMA)) as database:
        _catch_up(workspace, database, files, now)
        rows = [row for kind, most in _MOST_OF_KIND.items() for row in database.execute(query, (key, kind, most))]
    return sorted((Work.load(data) for (data,) in rows), key=lambda work: -work.ended)


def reach_back(works: Sequence[Work], moment: float) -> bool:
    """Whether these recent works are all that there have been since a moment."""
    kinds = [_kind(work) for work in works if work.ended >= moment]
    return all(kinds.count(kind) < most for kind, most in _MOST_OF_KIND.items())


def session_works(workspace: Workspace, session: str, now: Head) -> list[Work]:
    """One session's work on each branch, newest first."""
    path = session_file(workspace, session)
    if not os.path.exists(path):
        return []
    with closing(open_cache(workspace, _NAME, _SCHEMA)) as database:
        _catch_up(workspace, database, [path], now)
        return sorted(_works(database, os.path.basename(path)), key=lambda work: -work.ended)


def latest_entry(workspace: Workspace) -> Entry | None:
    """The last hook event in this worktree, which names the session meant where a caller names none."""
    for path in session_files(workspace)[:_SESSIONS_FOLLOWED]:
        for entry in reversed(list(read_entries(path, _LAST_BYTES))):
            if entry.root == workspace.root and entry.session and entry.kind != "call":
                return entry
    return None


def drop_handoffs(workspace: Workspace) -> None:
    """They are summed up again from the journal when next needed."""
    if not workspace.is_sandboxed:
        drop_caches(workspace, _NAME)


def _catch_up(workspace: Workspace, database: sqlite3.Connection, paths: Iterable[str], now: Head) -> None:
    allowance = _MOST_BYTES
    for path in paths:
        if allowance > 0 and os.path.exists(path) and _place(database, path)[0] != os.path.getsize(path):
            workspace.check_time("reading the journal")
            with transaction(database):
                allowance -= _read_on(workspace, database, path)


def _read_on(workspace: Workspace, database: sqlite3.Connection, path: str) -> int:
    """Add what is new in one session file, and return how many bytes that was."""
    name, known = os.path.basename(path), _place(database, path)[0]
    fold = fold_of_file(workspace, path)
    size = fold.offset
    database.execute("REPLACE INTO places VALUES (?, ?, '')", (name, size))
    database.execute("DELETE FROM works WHERE file = ?", (name,))
    rows = [(name, w.root, w.branch, w.ended, _kind(w), w.dump()) for w in fold.works.works.values()]
    database.executemany("INSERT INTO works VALUES (?, ?, ?, ?, ?, ?)", rows)
    if not known:
        database.execute("DELETE FROM works WHERE rowid <= (SELECT max(rowid) FROM works) - ?", (_KEPT_WORKS,))
    return size - known


def _kind(work: Work) -> str:
    return "edited" if work.edits else "checked" if any(r.invocation.purpose for r in work.runs.values()) else "looked"


def _place(database: sqlite3.Connection, path: str) -> tuple[int, str]:
    row = database.execute("SELECT size, place FROM places WHERE file = ?", (os.path.basename(path),)).fetchone()
    return row or (0, "{}")


def _works(database: sqlite3.Connection, name: str) -> list[Work]:
    return [Work.load(data) for (data,) in database.execute("SELECT data FROM works WHERE file = ?", (name,))]
