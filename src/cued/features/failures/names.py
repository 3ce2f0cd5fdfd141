"""Finding failure records by their file names, so that an event that concerns none opens no file."""

import binascii
import os

from cued.workspace.errors import CuedError
from cued.workspace.files import read_text
from cued.workspace.paths import Workspace

FOLDER = "failures"
BY_PATH = "by-path"  # an empty file among the records, there once a read could bring one up
BY_PROGRAM = "by-program"  # a file that names each program whose start could bring a record up
SUFFIX = ".json"
ANY = "*"  # the name under which a pattern with a wildcard is filed
LIVE = "live"  # in the name of a record that a run of its command may still change, or bring up


def key(kind: str, *parts: str) -> str:
    """A short hash. A record's file name is made of the keys that it can be found by."""
    text = "\0".join((kind, *parts))
    return f"{binascii.crc32(text.encode('utf-8', 'replace')):08x}"


def session_key(session: str) -> str:
    return key("session", session)


def foretold(error_key: str) -> str:
    """The ledger's key for a warning that this error keeps coming."""
    return f"howto:slip:{error_key}"


def record_names(workspace: Workspace) -> list[str]:
    try:
        return [name for name in os.listdir(workspace.in_store(FOLDER)) if name.endswith(SUFFIX)]
    except (FileNotFoundError, NotADirectoryError):
        return []


def waking_programs(workspace: Workspace) -> tuple[str, ...]:
    try:
        return tuple(read_text(workspace.in_store(FOLDER, BY_PROGRAM)).split())
    except (FileNotFoundError, NotADirectoryError, CuedError):
        # An earlier version's records, or a damaged list, are not listed until a record is next written.
        return (ANY,) if record_names(workspace) else ()


def having(names: list[str], keys: set[str]) -> list[str]:
    return list(dict.fromkeys(name for wanted in sorted(keys) if wanted for name in names if wanted in name))


def live(names: list[str]) -> list[str]:
    return [name for name in names if name.endswith(f"-{LIVE}{SUFFIX}")]
