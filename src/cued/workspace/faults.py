"""The record of a hook's last fault, and telling the user once."""

import binascii
import contextlib
import os
import tempfile
import time
import traceback

from cued.workspace.errors import CuedError
from cued.workspace.files import list_files, make_private_folder, write_atomic
from cued.workspace.lean import json
from cued.workspace.paths import Workspace, user_folder
from cued.workspace.redaction import excerpt
from cued.workspace.text import one_line, timestamp
from cued.workspace.tuples import NamedTuple

_FILE = "last-error.json"
_HOUR = 3600


class Fault(NamedTuple):
    time: str
    message: str
    trace: str


def report_fault(workspace: Workspace, session: str, error: BaseException) -> str:
    """Keep the fault for `doctor`. Returns a notice for the user, unless this session has had one."""
    if not workspace.is_set_up:
        return ""
    message = excerpt(one_line(str(error) if isinstance(error, CuedError) else f"{type(error).__name__}: {error}"), 300)
    fault = Fault(timestamp(), message, excerpt("".join(traceback.format_tb(error.__traceback__)), 6000))
    # The store itself may be what is broken.
    for path in _fault_files(workspace):
        with contextlib.suppress(OSError):
            write_atomic(path, json.dumps(fault._asdict()), durable=False)
            break
    if not _is_first(workspace, session):
        return ""
    return f"cued skipped an event: {message}. Your agent is not affected; `cued doctor` has the details."


def last_fault(workspace: Workspace) -> Fault | None:
    faults = []
    for path in _fault_files(workspace):
        with contextlib.suppress(OSError, ValueError, TypeError), open(path, "rb") as file:
            faults.append(Fault(**json.load(file)))
    return max(faults, default=None)


def drop_faults(workspace: Workspace) -> None:
    for path in _fault_files(workspace):
        with contextlib.suppress(OSError):
            os.remove(path)


def _fault_files(workspace: Workspace) -> tuple[str, str]:
    return workspace.in_store(_FILE), os.path.join(user_folder("cache"), f"{_key(workspace.store)}-{_FILE}")


def _is_first(workspace: Workspace, session: str) -> bool:
    """Marks it with an empty file, which even a full disk usually allows. With nowhere to put one, cued is silent."""
    prefix = f"cued-told-{_key(workspace.store)}-"
    for folder in (workspace.store, user_folder("cache"), ""):
        try:
            folder = make_private_folder(folder or tempfile.gettempdir())
            ages = _marker_ages(folder, prefix)
            # A fault can come before the event's session is known, and is then taken for any recent session's.
            if _key(session) in ages or any(age < _HOUR for key, age in ages.items() if not session or key == _key("")):
                return False
            os.close(os.open(os.path.join(folder, prefix + _key(session)), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
        except FileExistsError:
            return False  # a parallel hook was first
        except OSError:
            continue
        return True
    return False


def _marker_ages(folder: str, prefix: str) -> dict[str, float]:
    """In seconds, by session. Those of more than a day are removed, so a fault that lasts is told again."""
    ages = {}
    for entry in list_files(folder, ""):
        if entry.name.startswith(prefix):
            with contextlib.suppress(OSError):
                if (age := time.time() - entry.stat().st_mtime) < 24 * _HOUR:
                    ages[entry.name.removeprefix(prefix)] = age
                else:
                    os.remove(entry.path)
    return ages


def _key(text: str) -> str:
    return f"{binascii.crc32(text.encode('utf-8', 'replace')):08x}"
