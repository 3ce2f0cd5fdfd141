"""Verdicts of one worktree, each good for as long as the files that it depends on are untouched."""

from binascii import crc32
from collections.abc import Iterable, Sequence

from cued.code.anchors import Anchor, DiffLine, Verdict, parse_ref
from cued.workspace.database import open_cache, transaction
from cued.workspace.lean import json, sqlite3
from cued.workspace.paths import Workspace
from cued.workspace.tuples import NamedTuple

# Raise the number with any change to how verdicts are reached.
_SCHEMA = f"""-- 4 {Verdict._fields}
CREATE TABLE verdicts(ref, stamps, path, verdict, signatures, now, now_path, now_name, search_words,
    PRIMARY KEY(ref, stamps));
CREATE INDEX by_path ON verdicts(path);
CREATE INDEX by_new_path ON verdicts(now_path) WHERE now_path IS NOT NULL;
CREATE INDEX by_new_name ON verdicts(now_name) WHERE now_name IS NOT NULL;
CREATE INDEX lost ON verdicts(path) WHERE search_words IS NOT NULL;
CREATE TABLE followed(path PRIMARY KEY, notes, signatures) WITHOUT ROWID;
CREATE TABLE marks(kind, path, mark, PRIMARY KEY(kind, path)) WITHOUT ROWID;
CREATE TABLE answers(path, question, content, answer, PRIMARY KEY(path, question)) WITHOUT ROWID"""
STALE = {"": "stale"}  # signatures that never hold


class CachedVerdict(NamedTuple):
    verdict: Verdict
    signatures: dict[str, str]  # paths and their signatures
    search_words: str | None = None  # for code that is lost: the words of any file in which it might turn up


class Followed(NamedTuple):
    """How things stood when the anchors of a path were last looked for."""

    notes: str  # the source's mark for the notes that are anchored there
    signatures: dict[str, str]  # of the path, and of the files that its code has moved to


def name_for(root: str) -> str:
    return f"verdicts-{crc32(root.encode('utf-8', 'replace')):08x}"


def key_of(anchor: Anchor) -> tuple[str, int]:
    return anchor.ref, crc32(repr(anchor.stamps).encode("utf-8", "replace"))


class VerdictCache:
    def __init__(self, workspace: Workspace) -> None:
        self._database = open_cache(workspace, name_for(workspace.root), _SCHEMA)
        self._database.execute("PRAGMA secure_delete = ON")  # diffs are forgotten with their notes
        self._writes: list[tuple[str, Sequence[object]]] = []

    def get(self, key: tuple[str, int]) -> CachedVerdict | None:
        query = "SELECT verdict, signatures, search_words FROM verdicts WHERE ref = ? AND stamps = ?"
        row = self._database.execute(query, key).fetchone()
        if not row:
            return None
        *fields, lines = json.loads(row[0])
        return CachedVerdict(Verdict._make([*fields, tuple(map(DiffLine._make, lines))]), json.loads(row[1]), row[2])

    def put(self, key: tuple[str, int], entry: CachedVerdict) -> None:
        ref, now = parse_ref(key[0]), parse_ref(entry.verdict.now)
        has_moved = now.path and now[:2] != ref[:2]
        moved = (entry.verdict.now, now.path, now.name or None) if has_moved else (None, None, None)
        row = (*key, ref.path, json.dumps(entry.verdict), json.dumps(entry.signatures), *moved, entry.search_words)
        self._writes.append(("INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row))

    def drop(self, keys: Iterable[tuple[str, int]]) -> None:
        self._writes += [("DELETE FROM verdicts WHERE ref = ? AND stamps = ?", key) for key in keys]

    def drop_refs(self, refs: Iterable[str]) -> None:
        self._writes += [("DELETE FROM verdicts WHERE ref = ?", (ref,)) for ref in refs]

    def expire(self, path: str, key: tuple[str, int]) -> None:
        """Have this verdict reached again, and the anchors of its path looked for again."""
        stale = json.dumps(STALE)
        self._writes.append(("UPDATE verdicts SET signatures = ? WHERE ref = ? AND stamps = ?", (stale, *key)))
        self._writes.append(("REPLACE INTO followed VALUES (?, '', ?)", (path, stale)))

    def moved_from(self, paths: Sequence[str], names: Sequence[str]) -> dict[str, str]:
        query = """SELECT ref, now FROM verdicts WHERE now_path IN (SELECT value FROM json_each(?))
            UNION SELECT ref, now FROM verdicts WHERE now_name IN (SELECT value FROM json_each(?))"""
        return dict(self._database.execute(query, (json.dumps(paths), json.dumps(names))))

    def destinations(self) -> list[str]:
        """The files that anchored code has moved to."""
        return [row[0] for row in self._database.execute("SELECT DISTINCT now_path FROM verdicts WHERE now_path > ''")]

    def origins(self, paths: Sequence[str]) -> list[str]:
        """The paths whose anchored code has moved into these files, or is waiting to be looked for again."""
        query = """SELECT path FROM verdicts WHERE now_path IN (SELECT value FROM json_each(?))
            UNION SELECT path FROM verdicts WHERE search_words IS NOT NULL AND signatures = ?"""
        return [row[0] for row in self._database.execute(query, (json.dumps(paths), json.dumps(STALE)))]

    def lost(self, limit: int = -1) -> list[tuple[tuple[str, int], str, str]]:
        """The key, path and search words of every anchor whose code was not found."""
        query = "SELECT ref, stamps, path, search_words FROM verdicts WHERE search_words IS NOT NULL LIMIT ?"
        return [((ref, stamps), path, words) for ref, stamps, path, words in self._database.execute(query, (limit,))]

    def judged_in(self, path: str) -> dict[tuple[str, int], bool]:
        """The key of each verdict on an anchor of this path, and whether it found the code moved or lost."""
        query = "SELECT ref, stamps, coalesce(now_path, search_words) IS NOT NULL FROM verdicts WHERE path = ?"
        return {(ref, stamps): is_away for ref, stamps, is_away in self._database.execute(query, (path,))}

    def followed(self, after: str, through: str | None) -> dict[str, Followed]:
        query = "SELECT * FROM followed WHERE path > ? AND path <= ?"
        rows = self._database.execute(query, (after, through or b""))  # SQLite sorts bytes after all text
        return {path: Followed(notes, json.loads(signatures)) for path, notes, signatures in rows}

    def set_followed(self, path: str, followed: Followed) -> None:
        row = (path, followed.notes, json.dumps(followed.signatures))
        self._writes.append(("REPLACE INTO followed VALUES (?, ?, ?)", row))

    def drop_path(self, path: str) -> None:
        self._writes += [(f"DELETE FROM {table} WHERE path = ?", (path,)) for table in ("followed", "verdicts")]

    def marks(self, kind: str) -> dict[str, str]:
        return dict(self._database.execute("SELECT path, mark FROM marks WHERE kind = ?", (kind,)))

    def set_mark(self, kind: str, path: str, mark: str) -> None:
        self._writes.append(("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", (kind, path, mark)))

    def clear_mark(self, kind: str, path: str) -> None:
        self._writes.append(("DELETE FROM marks WHERE kind = ? AND path = ?", (kind, path)))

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
