"""The index of one checkout's code, and keeping it as new as the files."""

import binascii
import os
import sqlite3
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from cued.code.judging.listing import list_checkout, mark
from cued.features.search.chunks import words_of
from cued.features.search.entry_points import cache_name, drop_other_indexes
from cued.features.search.roles import is_wanted, role_of
from cued.workspace.config import Config
from cued.workspace.database import open_cache, transaction
from cued.workspace.errors import CuedError
from cued.workspace.files import list_files
from cued.workspace.git import git
from cued.workspace.paths import Workspace
from cued.workspace.privacy import is_ignored

if TYPE_CHECKING:
    from cued.features.search.reading import Reading

Progress = Callable[[int, int], None]

MAX_FILES = 200_000
_SCHEMA = """
CREATE TABLE files(id INTEGER PRIMARY KEY, path UNIQUE, mark, role);
CREATE TABLE outlines(file INTEGER PRIMARY KEY, imports, refs, types);
CREATE TABLE symbols(file INTEGER, name, folded, kind, line, first_line, last_line, has_body, bases);
CREATE INDEX symbols_by_file ON symbols(file);
CREATE INDEX symbols_by_name ON symbols(folded);
CREATE TABLE chunks(id INTEGER PRIMARY KEY, file INTEGER, symbol, kind, first_line, last_line);
CREATE INDEX chunks_by_file ON chunks(file);
CREATE VIRTUAL TABLE chunk_words USING fts5(name, path, body, tokenize = 'porter unicode61');
CREATE VIRTUAL TABLE file_names USING fts5(names, tokenize = "unicode61 tokenchars '_$'", detail = none);
"""


class CodeIndex:
    def __init__(self, workspace: Workspace, config: Config) -> None:
        self.workspace, self._config = workspace, config
        # After an upgrade, or a change to what is ignored, a new file replaces the old one and all that it held.
        self._name = f"{cache_name(workspace)}-{_edition(config)}"
        self.database = open_cache(workspace, self._name, _SCHEMA)
        self.paths: list[str] = []  # of the checkout, less the ignored ones, as of the last update

    def close(self) -> None:
        self.database.close()

    def update(self, progress: Progress | None = None) -> float:
        """Read what changed, in committed batches. Returns the share of the files that this was."""
        self.paths = [path for path in list_checkout(self.workspace) if not is_ignored(self._config, path)]
        if not self.paths and self.workspace.git_dir and git(self.workspace, "rev-parse") is None:
            raise CuedError(f"git cannot list the files of {self.workspace.root}; `git status` there says why")
        wanted = list(filter(is_wanted, self.paths))
        if len(wanted) > MAX_FILES:
            raise CuedError(
                f"{self.workspace.root} has {len(wanted):,} files and the index takes {MAX_FILES:,}; "
                "list some in .gitignore or `ignored_paths`, or use grep"
            )
        # Marks are taken before files are read, so a write in between shows as a change next time.
        marks = {path: mark(self.workspace, path) for path in wanted}
        known = dict(self.database.execute("SELECT path, mark FROM files"))
        if not known:
            drop_other_indexes(self.workspace, self._name)
        if gone := known.keys() - marks.keys():
            with transaction(self.database):
                for path in gone:
                    _drop(self.database, path)
        if changed := [path for path in wanted if known.get(path) != marks[path]]:
            self._read(changed, marks, progress)
        return (len(changed) + len(gone)) / max(len(wanted), 1)

    def _read(self, paths: Sequence[str], marks: dict[str, str], progress: Progress | None) -> None:
        from cued.features.search.workers import read_batches

        done = 0
        for readings in read_batches(self.workspace.root, paths):
            with transaction(self.database):
                for reading in readings:
                    _drop(self.database, reading.path)
                    _add(self.database, reading, marks[reading.path])
            done += len(readings)
            if progress and len(readings) < len(paths):
                progress(done, len(paths))


def fold(name: str) -> str:
    """The last part of a name, in a spelling that `getUser`, `GetUser` and `get_user` share."""
    return name.rpartition(".")[2].casefold().replace("_", "").replace("-", "")


def _edition(config: Config) -> str:
    """Changes with the code that reads and redacts a file, and with the paths that are ignored."""
    package = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    folders = ("code", "code/queries", "features/search", "workspace", "workspace/redaction")
    files = (file for folder in folders for file in list_files(f"{package}/{folder}", ""))
    checksum = binascii.crc32(ascii(config.ignored_paths).encode())
    for path in sorted(map(os.fspath, files)):
        with open(path, "rb") as file:
            checksum = binascii.crc32(file.read(), checksum)
    return f"{checksum:08x}"


def _drop(database: sqlite3.Connection, path: str) -> None:
    for (file,) in database.execute("DELETE FROM files WHERE path = ? RETURNING id", (path,)).fetchall():
        database.execute("DELETE FROM chunk_words WHERE rowid IN (SELECT id FROM chunks WHERE file = ?)", (file,))
        database.execute("DELETE FROM file_names WHERE rowid = ?", (file,))
        for table in ("chunks", "symbols", "outlines"):
            database.execute(f"DELETE FROM {table} WHERE file = ?", (file,))


def _add(database: sqlite3.Connection, reading: "Reading", file_mark: str) -> None:
    path = reading.path
    file = database.execute("INSERT INTO files VALUES (NULL, ?, ?, ?)", (path, file_mark, role_of(path))).lastrowid
    outline = (file, reading.imports, reading.references, reading.types)
    database.execute("INSERT INTO outlines VALUES (?, ?, ?, ?)", outline)
    database.execute("INSERT INTO file_names(rowid, names) VALUES (?, ?)", (file, " ".join(reading.names)))
    symbols = [(file, name, fold(name), *rest) for name, *rest in reading.symbols]
    database.executemany("INSERT INTO symbols VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", symbols)
    path_words = words_of(os.path.splitext(path)[0])
    for *place, words in reading.chunks:
        chunk = database.execute("INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?, ?)", (file, *place)).lastrowid
        row = (chunk, words_of(str(place[0])), path_words, words)
        database.execute("INSERT INTO chunk_words(rowid, name, path, body) VALUES (?, ?, ?, ?)", row)
