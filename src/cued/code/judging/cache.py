"""Verdicts of one worktree, each good for as long as the files that it rests on are untouched."""

import json
import sqlite3
from binascii import crc32
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cued.code.anchors import Anchor, Verdict, parse_ref
from cued.workspace.database import open_cache, transaction
from cued.workspace.paths import Workspace

# Raise the number with any change to how verdicts are reached.
_SCHEMA = f"""-- 1 {Verdict._fields}
CREATE TABLE verdicts(ref, stamps, path, verdict, rests, now, now_path, now_name, needles, PRIMARY KEY(ref, stamps));
CREATE INDEX by_new_path ON verdicts(now_path) WHERE now_path IS NOT NULL;
CREATE INDEX by_new_name ON verdicts(now_name) WHERE now_name IS NOT NULL;
CREATE INDEX lost ON verdicts(path) WHERE needles IS NOT NULL;
CREATE TABLE marks(kind, path, mark, PRIMARY KEY(kind, path)) WITHOUT ROWID;
CREATE TABLE answers(path, question, content, answer, PRIMARY KEY(path, question)) WITHOUT ROWID"""
STALE = {"": "stale"}  # rests that never hold


class Entry(NamedTuple):
    verdict: Verdict
    rests: dict[str, str]  # paths and their signatures
    needles: str | None = None  # for code that is lost: the words of any file in which it might turn up


def key_of(anchor: Anchor) -> tuple[str, int]:
    return anchor.ref, crc32(repr(anchor.stamps).encode("utf-8", "replace"))


class VerdictCache:
    def __init__(self, workspace: Workspace) -> None:
        worktree = crc32(workspace.root.encode("utf-8", "replace"))
        self._database = open_cache(workspace, f"verdicts-{worktree:08x}", _SCHEMA)
        self._database.execute("PRAGMA secure_delete = ON")  # diffs are forgotten with their notes
        self._writes: list[tuple[str, Sequence[object]]] = []

    def get(self, key: tuple[str, int]) -> Entry | None:
        query = "SELECT verdict, rests, needles FROM verdicts WHERE ref = ? AND stamps = ?"
        row = self._database.execute(query, key).fetchone()
        return Entry(Verdict(*json.loads(row[0])), json.loads(row[1]), row[2]) if row else None

    def put(self, key: tuple[str, int], entry: Entry) -> None:
        ref, now = parse_ref(key[0]), parse_ref(entry.verdict.now)
        has_moved = now.path and now[:2] != ref[:2]
        moved = (entry.verdict.now, now.path, now.name or None) if has_moved else (None, None, None)
        row = (*key, ref.path, json.dumps(entry.verdict), json.dumps(entry.rests), *moved, entry.needles)
        self._writes.append(("INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row))

    def drop(self, keys: Iterable[tuple[str, int]]) -> None:
        self._writes += [("DELETE FROM verdicts WHERE ref = ? AND stamps = ?", key) for key in keys]

    def drop_refs(self, refs: Iterable[str]) -> None:
        self._writes += [("DELETE FROM verdicts WHERE ref = ?", (ref,)) for ref in refs]

    def expire(self, keys: Iterable[tuple[str, int]]) -> None:
        statement = "UPDATE verdicts SET rests = ? WHERE ref = ? AND stamps = ?"
        self._writes += [(statement, (json.dumps(STALE), *key)) for key in keys]

    def moved_from(self, paths: Sequence[str], names: Sequence[str]) -> dict[str, str]:
        query = """SELECT ref, now FROM verdicts WHERE now_path IN (SELECT value FROM json_each(?))
            UNION SELECT ref, now FROM verdicts WHERE now_name IN (SELECT value FROM json_each(?))"""
        return dict(self._database.execute(query, (json.dumps(paths), json.dumps(names))))

    def away(self) -> list[tuple[tuple[str, int], str, dict[str, str], str | None]]:
        """The key, path, rests and needles of every anchor whose code is not where its ref says."""
        columns = "SELECT ref, stamps, path, rests, needles FROM verdicts"
        query = f"{columns} WHERE now_path IS NOT NULL UNION {columns} WHERE needles IS NOT NULL"
        rows = self._database.execute(query)
        return [((ref, stamps), path, json.loads(rests), needles) for ref, stamps, path, rests, needles in rows]

    def marks(self, kind: str) -> dict[str, str]:
        return dict(self._database.execute("SELECT path, mark FROM marks WHERE kind = ?", (kind,)))

    def set_mark(self, kind: str, path: str, mark: str) -> None:
        self._writes.append(("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", (kind, path, mark)))

    def clear_marks(self, kind: str) -> None:
        self._writes.append(("DELETE FROM marks WHERE kind = ?", (kind,)))

    def answer(self, path: str, question: str, content: str) -> str | None:
        """What was worked out about a file, if it was for this content."""
        query = "SELECT answer FROM answers WHERE path = ? AND question = ? AND content = ?"
        row = self._database.execute(query, (path, question, content)).fetchone()
        return str(row[0]) if row else None

    def put_answer(self, path: str, question: str, content: str, answer: str) -> None:
        self._writes.append(("INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?)", (path, question, content, answer)))

    def save(self) -> None:
        """Make the writes so far. If the file is locked or the disk is full, the work is only done again."""
        writes, self._writes = self._writes, []
        if not writes:
            return
        try:
            with transaction(self._database):
                for statement, values in writes:
                    self._database.execute(statement, values)
        except sqlite3.OperationalError:
            return
