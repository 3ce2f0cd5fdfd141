"""SQLite for what can be rebuilt, and as the lock around what cannot."""

import binascii
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar

from cued.workspace.errors import CuedError
from cued.workspace.files import list_files, remove
from cued.workspace.lean import sqlite3
from cued.workspace.paths import Workspace

_LONGEST_WAIT = 60.0
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_opened: ContextVar[list[sqlite3.Connection]] = ContextVar("opened")


def open_cache(workspace: Workspace, name: str, schema: str) -> sqlite3.Connection:
    """A disposable database in autocommit mode. It starts empty whenever `schema` changes or the file is junk.

    Where the store is absent or read-only the work happens on a copy in memory.
    """
    return open_database(workspace, cache_path(workspace, name, schema), schema)


def cache_path(workspace: Workspace, name: str, schema: str) -> str:
    """The schema is part of the name, so two installed versions never rebuild each other's file."""
    return workspace.in_store("cache", f"{name}-{binascii.crc32(schema.encode()):08x}.db")


def open_database(workspace: Workspace, path: str, schema: str) -> sqlite3.Connection:
    try:
        return _open(workspace, path, schema)
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
    if workspace.is_sandboxed:
        return _prepared(_connect(workspace, ":memory:"), schema)
    remove(path)
    return _open(workspace, path, schema)


@contextmanager
def closing_caches() -> Iterator[None]:
    """Close every database that this thread opens inside. A process that lives on cannot leave that to its exit."""
    token = _opened.set([])
    try:
        yield
    finally:
        for database in _opened.get():
            database.close()
        _opened.reset(token)


def is_damage(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED


def drop_caches(workspace: Workspace, prefix: str = "") -> None:
    for folder in ("", "folds", "watches"):
        for entry in list_files(workspace.in_store("cache", folder), ""):
            if (folder or entry.name).startswith(prefix):
                remove(entry.path)


def drop_damaged(workspace: Workspace) -> None:
    """SQLite does not say which file is damaged. Every cache goes, and any other database that fails its check."""
    drop_caches(workspace)
    for entry in list_files(workspace.store, ".db"):
        with closing(_connect(workspace, entry.path)) as database, suppress(sqlite3.DatabaseError):
            if database.execute("PRAGMA quick_check").fetchone() == ("ok",):
                continue
        remove(entry.path)


@contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    """Make several statements one write. Taking the lock first rules out a deadlock between upgrading readers."""
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


@contextmanager
def locked(workspace: Workspace, name: str, *, outbox: bool = False) -> Iterator[None]:
    """Hold the named lock around a read-modify-write of precious files. It is not reentrant.

    A sandboxed writer can reach only the outbox's lock, so whoever empties the outbox takes that one as well.
    SQLite's lock is portable, ends with the process, and costs no import; `filelock` alone would double a hook's time.
    """
    path = _lock_file(workspace.set_up_outbox() if outbox else workspace.set_up(), name)
    with closing(_connect(workspace, path)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN IMMEDIATE")
        except sqlite3.DatabaseError as error:
            raise CuedError(f"cannot lock {path} ({error}); try again, or delete that file if it persists") from None
        yield


@contextmanager
def lock_if_free(workspace: Workspace, name: str, *, shared: bool = False) -> Iterator[bool]:
    """Never waits, and says whether it got the lock. Any number may hold it `shared`, if none holds it alone."""
    with closing(sqlite3.connect(_lock_file(workspace.store, name), timeout=0, isolation_level=None)) as lock:
        is_held = False
        with suppress(sqlite3.OperationalError):
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN" if shared else "BEGIN EXCLUSIVE")
            lock.execute("SELECT count(*) FROM sqlite_master").fetchone()
            is_held = True
        yield is_held


def _lock_file(folder: str, name: str) -> str:
    _create_private(path := os.path.join(folder, f"{name}.lock"))
    if os.path.getsize(path):  # nothing is ever written to it, and junk would keep it from being locked
        os.truncate(path, 0)
    return path


def _open(workspace: Workspace, path: str, schema: str) -> sqlite3.Connection:
    if path and workspace.is_set_up and not workspace.is_sandboxed:
        _create_private(path)
        return _prepared(_connect(workspace, path), schema)
    copy = _connect(workspace, ":memory:")
    if os.path.exists(path):
        with closing(_connect(workspace, path)) as original:
            original.backup(copy)
    return _prepared(copy, schema)


def _create_private(path: str) -> None:
    # Only when absent: closing any descriptor of a file drops this process's locks on it.
    if not os.path.exists(path):
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))


def _connect(workspace: Workspace, path: str) -> sqlite3.Connection:
    if sqlite3.sqlite_version_info < (3, 35):
        raise CuedError(
            f"cued needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}; use a newer Python"
        )
    wait = max(0.0, min(workspace.time_left(), _LONGEST_WAIT))
    database = sqlite3.connect(path, timeout=wait, isolation_level=None)
    _opened.get([]).append(database)
    return database


def _prepared(database: sqlite3.Connection, schema: str) -> sqlite3.Connection:
    database.execute("PRAGMA synchronous = OFF")
    if not _has_schema(database):
        with transaction(database):
            if not _has_schema(database):
                for statement in schema.split(";\n"):
                    database.execute(statement)
                database.execute("PRAGMA user_version = 1")
    return database


def _has_schema(database: sqlite3.Connection) -> bool:
    return bool(database.execute("PRAGMA user_version").fetchone()[0])
