"""The disposable index of note files: what it holds, and the questions that it answers."""

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate

from cued.code.anchors import Anchor, Stamp
from cued.notes.lending import lent_folder
from cued.notes.note import Cue, Note
from cued.workspace.database import cache_path, open_database
from cued.workspace.lean import json
from cued.workspace.lean.typing import Any
from cued.workspace.paths import Workspace, user_folder
from cued.workspace.tuples import NamedTuple

# Rows hold notes by position, so the field names belong to the schema.
_SCHEMA = f"""-- 2; raise this with any change to the keys that a note is filed under
CREATE TABLE folders(key INTEGER PRIMARY KEY, path UNIQUE, signature, listing, passages) -- {Note._fields}
;
CREATE TABLE files(key INTEGER PRIMARY KEY AUTOINCREMENT, folder, name, signature, id, problem)
-- {Stamp._fields}{Cue._fields}
;
CREATE UNIQUE INDEX files_by_name ON files(folder, name);
CREATE INDEX files_by_id ON files(id);
CREATE TABLE state AS SELECT 0 AS swept, hex(randomblob(8)) AS identity;
CREATE TABLE contents(file INTEGER PRIMARY KEY, digest, note);
CREATE TABLE triggers(kind, value, folder, id, file, PRIMARY KEY(kind, value, folder, file)) WITHOUT ROWID;
CREATE INDEX triggers_by_file ON triggers(file);
CREATE TABLE passages(key INTEGER PRIMARY KEY AUTOINCREMENT, file, folder, id, semantic, digest, text);
CREATE INDEX passages_by_file ON passages(file);
CREATE INDEX passages_by_digest ON passages(digest);
CREATE TRIGGER counting AFTER INSERT ON passages
BEGIN UPDATE folders SET passages = passages + 1 WHERE key = new.folder; END;
CREATE TRIGGER uncounting AFTER DELETE ON passages
BEGIN UPDATE folders SET passages = passages - 1 WHERE key = old.folder; END;
CREATE VIRTUAL TABLE words USING fts5(terms, tokenize = 'porter unicode61');
"""
_MOST_SCORED = 1500
_LISTED = "(SELECT value FROM json_each(?))"
# The values of a kind, past one and up to a limit. It skips from each to the next, however many notes lie between.
_NEXT_VALUE = "SELECT min(value) FROM triggers WHERE kind = ?1 AND value >"
_VALUES = f"""(WITH RECURSIVE each(name) AS
    ({_NEXT_VALUE} ?2 UNION ALL SELECT ({_NEXT_VALUE} name) FROM each WHERE name IS NOT NULL LIMIT ?3)
    SELECT name FROM each) WHERE name IS NOT NULL"""


class Folder(NamedTuple):
    key: int
    path: str
    place: str  # private, personal, shared or outbox
    signature: str


class Row(NamedTuple):
    note: Note
    place: str
    path: str
    signature: str
    digest: str


class NotePassage(NamedTuple):
    """A text that a prompt may resemble: a note's own (`semantic` is empty), or one of its cues'."""

    note_id: str
    semantic: str
    digest: str
    key: int  # never used again in this index


def note_folders(workspace: Workspace) -> dict[str, str]:
    """Each folder of notes and its place. Where an id occurs twice, the earlier folder counts."""
    return {
        workspace.in_store("notes"): "private",
        workspace.in_store("trails"): "private",
        workspace.in_store("episodes"): "private",
        workspace.in_store("conclusions"): "private",
        os.path.join(user_folder("config"), "notes"): "personal",
        os.path.join(workspace.shared, "notes"): "shared",
        lent_folder(workspace): "shared",
        os.path.join(workspace.outbox, "notes"): "outbox",
    }


class Index:
    """One database serves all worktrees. An instance sees the private folders and one worktree's own."""

    def __init__(self, workspace: Workspace, is_on_disk: bool = True) -> None:
        self.workspace = workspace
        self.path = cache_path(workspace, "notes", _SCHEMA) if is_on_disk else ""
        self.database = open_database(workspace, self.path, _SCHEMA)
        self.folders = [self._folder(path, place) for path, place in note_folders(workspace).items()]
        self._frequencies: dict[tuple[int, str], int] = {}
        # For each `IN` and `DISTINCT`, SQLite builds a table, which costs a short query more than its look-up.
        self._visible = f"({' OR '.join(f'+folder = {folder.key}' for folder in self.folders)})"

    def rows(self, ids: Iterable[str]) -> Iterator[Row]:
        """Every file that holds one of these ids, in the order of the folders."""
        query = (
            "SELECT folder, name, signature, digest, note FROM files JOIN contents ON file = key"
            f" WHERE id IN {_LISTED} AND {self._visible}"
        )
        position = {folder.key: number for number, folder in enumerate(self.folders)}
        found = self.database.execute(query, (json.dumps(list(ids)),))
        for key, name, mark, digest, note in sorted(found, key=lambda row: (position[row[0]], row[1])):
            folder = self.folders[position[key]]
            yield Row(_decoded(note), folder.place, folder.path + os.sep + name, mark, digest)

    def triggered(self, kind: str, values: Iterable[str]) -> list[str]:
        filed = "triggers ON kind = ? AND triggers.value = asked.value"
        query = f"SELECT triggers.id FROM json_each(?) AS asked CROSS JOIN {filed} WHERE {self._visible}"
        return list(dict.fromkeys(self._column(query, json.dumps(sorted(set(values))), kind)))

    def values(self, kind: str) -> list[str]:
        return self._column(f"SELECT DISTINCT value FROM triggers WHERE kind = ? AND {self._visible}", kind)

    def versions(self, kind: str, after: str = "", limit: int = -1) -> dict[str, str]:
        """The first values past `after`, in order, each with a mark that changes when a note is filed under it."""
        newest = "ifnull((SELECT max(file) FROM triggers WHERE kind = ?1 AND value = name AND folder = {}), '')"
        has_files = "SELECT 1 FROM files WHERE folder = ? LIMIT 1"
        marks = (newest.format(each.key) if self._column(has_files, each.key) else "''" for each in self.folders)
        mark = " || ':' || ".join(marks)
        return dict(self.database.execute(f"SELECT name, {mark} FROM {_VALUES}", (kind, after, limit)))

    def first_values(self, kind: str, limit: int) -> list[str]:
        """Those of every worktree, in order."""
        return self._column(f"SELECT name FROM {_VALUES}", kind, "", limit)

    def in_use(self, kind: str, values: Iterable[str]) -> set[str]:
        """Those of the values under which a note of any worktree is filed."""
        filed = "SELECT 1 FROM triggers WHERE kind = ? AND triggers.value = asked.value"
        query = f"SELECT value FROM json_each(?) AS asked WHERE EXISTS ({filed})"
        return set(self._column(query, json.dumps(list(values)), kind))

    def ids_starting(self, prefix: str) -> list[str]:
        query = f"SELECT DISTINCT id FROM files WHERE id >= ? AND id < ? AND {self._visible}"
        return self._column(query, prefix, prefix + "~")

    def problems(self) -> list[tuple[str, str]]:
        """The path of each file that is skipped, and why."""
        paths = {folder.key: folder.path for folder in self.folders if folder.place != "outbox"}
        query = f"SELECT folder, name, id, problem FROM files WHERE {self._visible} ORDER BY folder, name"
        found = []
        owners: dict[str, str] = {}
        for key, name, note_id, problem in self.database.execute(query):
            path = os.path.join(paths.get(key, "outbox"), name)
            if problem:
                found.append((path, problem))
            elif key in paths and owners.setdefault(note_id, path) != path:
                found.append((path, f"{owners[note_id]} has the same id; give one of them another"))
        return found

    def next_to_sweep(self, count: int) -> list[tuple[str, str]]:
        """The path and signature of so many files, going on from the last call and starting over at the end."""
        paths = {folder.key: folder.path + os.sep for folder in self.folders}
        after = self._column("SELECT swept FROM state")[0]
        query = f"SELECT key, folder, name, signature FROM files WHERE key > ? AND {self._visible} ORDER BY key LIMIT ?"
        rows = self.database.execute(query, (after, count)).fetchall()
        if (end := rows[-1][0] if len(rows) == count else 0) != after:
            self.database.execute("UPDATE state SET swept = ?", (end,))
        return [(paths[folder] + name, mark) for _, folder, name, mark in rows]

    def settle(self, folder: Folder, mark: str, listing: str = "") -> None:
        """Record that the index has all that a folder held when it had this signature."""
        self.database.execute(
            "UPDATE folders SET signature = ?, listing = ? WHERE key = ?", (mark, listing, folder.key)
        )
        self.folders = [each._replace(signature=mark) if each.key == folder.key else each for each in self.folders]

    @property
    def identity(self) -> str:
        """Differs once the index has been built anew."""
        return str(self._column("SELECT identity FROM state")[0])

    def passages_after(self, key: int) -> list[NotePassage]:
        """Those of every worktree, oldest first."""
        return self._passages("key > ? ORDER BY key", key)

    def passages_with(self, keys: Iterable[int]) -> list[NotePassage]:
        return self._passages(f"key IN {_LISTED} AND {self._visible}", json.dumps(list(keys)))

    def passages_of(self, note_id: str) -> list[NotePassage]:
        return self._passages(f"file IN (SELECT key FROM files WHERE id = ?) AND {self._visible}", note_id)

    def passage_count(self) -> int:
        keys = json.dumps([folder.key for folder in self.folders])
        return int(self._column(f"SELECT sum(passages) FROM folders WHERE key IN {_LISTED}", keys)[0])

    def passage_texts(self, digests: Iterable[str]) -> dict[str, str]:
        query = f"SELECT digest, text FROM passages WHERE digest IN {_LISTED}"
        return dict(self.database.execute(query, (json.dumps(list(digests)),)))

    def matching(self, words: list[str], limit: int) -> list[tuple[NotePassage, str, float]]:
        """The passages that hold any of these terms, each with its text and BM25 score, the best first.

        In a large store only the rarer terms find passages, since scoring every holder of a common one takes too long.
        """
        from cued.workspace.terms import any_of

        rarest = sorted(words, key=self.frequency)
        totals = accumulate(map(self.frequency, rarest))
        finding = [word for word, total in zip(rarest, totals, strict=True) if total <= _MOST_SCORED] or rarest[:1]
        if not finding:
            return []
        scored = f"SELECT rowid, rank FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT {_MOST_SCORED}"
        query = (
            f"SELECT id, semantic, digest, key, text, -rank FROM ({scored}) AS scored CROSS JOIN passages"
            f" ON key = scored.rowid WHERE {self._visible} ORDER BY rank, key LIMIT ?"
        )
        rows = self.database.execute(query, (any_of(finding), limit))
        return [(NotePassage(*row[:4]), row[4], row[5]) for row in rows]

    def frequency(self, word: str) -> int:
        """How many passages hold this term."""
        from cued.workspace.terms import any_of

        changes = self.database.total_changes
        if (changes, word) not in self._frequencies:
            query = "SELECT count(*) FROM words WHERE words MATCH ?"
            self._frequencies[changes, word] = self._column(query, any_of([word]))[0]
        return self._frequencies[changes, word]

    def purge(self) -> None:
        """SQLite keeps deleted text in free pages, and deleted terms in the word index, until this."""
        self.database.execute("INSERT INTO words(words) VALUES ('optimize')")
        self.database.execute("VACUUM")

    def _passages(self, condition: str, parameter: object) -> list[NotePassage]:
        query = f"SELECT id, semantic, digest, key FROM passages WHERE {condition}"
        return list(map(NotePassage._make, self.database.execute(query, (parameter,))))

    def _column(self, query: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.database.execute(query, parameters)]

    def _folder(self, path: str, place: str) -> Folder:
        query = "SELECT key, signature FROM folders WHERE path = ?"
        while not (row := self.database.execute(query, (path,)).fetchone()):
            self.database.execute("INSERT OR IGNORE INTO folders VALUES (NULL, ?, '', '', 0)", (path,))
        return Folder(row[0], path, place, row[1])


@lru_cache(maxsize=512)  # one event asks for the notes on a file several times
def _decoded(content: str) -> Note:
    note = Note(*json.loads(content))
    return note._replace(
        anchors=_anchors(note.anchors),
        depends=_anchors(note.depends),
        cues=tuple(map(Cue._make, note.cues)),
        supersedes=tuple(note.supersedes),
        loaded_by=tuple(note.loaded_by),
        passages=tuple(note.passages),
    )


def _anchors(rows: Iterable[Any]) -> tuple[Anchor, ...]:
    return tuple(
        Anchor(ref, tuple([Stamp._make([tuple(f) if type(f) is list else f for f in stamp]) for stamp in stamps]))
        for ref, stamps in rows
    )
