"""The record of a hook's last fault, and telling the user about each fault once."""

import binascii
import contextlib
import json
import os
import tempfile
import traceback
from typing import NamedTuple

from cued.workspace.errors import CuedError
from cued.workspace.files import write_atomic
from cued.workspace.paths import Workspace, user_folder
from cued.workspace.redaction import excerpt
from cued.workspace.text import one_line, timestamp

_FILE = "last-error.json"


class Fault(NamedTuple):
    time: str
    message: str
    trace: str


def report_fault(workspace: Workspace, session: str, error: BaseException) -> str:
    """Keep the fault for `doctor`. Returns a notice for the user, unless this session has had one of its kind."""
    if not workspace.is_set_up:
        return ""
    message = excerpt(one_line(str(error) if isinstance(error, CuedError) else f"{type(error).__name__}: {error}"), 300)
    fault = Fault(timestamp(), message, excerpt("".join(traceback.format_tb(error.__traceback__)), 6000))
    # The store itself may be what is broken.
    for path in _fault_files(workspace):
        with contextlib.suppress(OSError):
            write_atomic(path, json.dumps(fault._asdict()), durable=False)
            break
    if not _is_first(workspace, f"{session} {type(error).__name__} {fault.time[:10]}"):
        return ""
    return f"cued skipped an event: {message}. Your agent is not affected; `cued doctor` has the details."


def last_fault(workspace: Workspace) -> Fault | None:
    faults = []
    for path in _fault_files(workspace):
        with contextlib.suppress(OSError, ValueError, TypeError), open(path, "rb") as file:
            faults.append(Fault(**json.load(file)))
    return max(faults, default=None)


def _fault_files(workspace: Workspace) -> tuple[str, str]:
    return workspace.in_store(_FILE), os.path.join(user_folder("cache"), f"{_key(workspace.store)}-{_FILE}")


def _is_first(workspace: Workspace, occasion: str) -> bool:
    """An empty marker file, which even a full disk usually allows. With nowhere to put one, cued stays silent."""
    name = f"cued-told-{_key(f'{workspace.store} {occasion}')}"
    for folder in (workspace.in_store("cache"), user_folder("cache"), ""):
        with contextlib.suppress(OSError):
            path = os.path.join(folder or tempfile.gettempdir(), name)
            if os.path.lexists(path):
                return False
            os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
            return True
    return False


def _key(text: str) -> str:
    return f"{binascii.crc32(text.encode('utf-8', 'replace')):08x}"
