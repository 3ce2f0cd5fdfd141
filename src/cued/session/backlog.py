"""Events whose work must not be lost. Each waits in a file, redacted, until some hook has finished with it."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from cued.session.discretion import discreet_event
from cued.session.journal import BACKLOG
from cued.workspace.database import lock_if_free
from cued.workspace.events import Event, ToolCall
from cued.workspace.files import list_files, read_text, remove, write_atomic
from cued.workspace.paths import Workspace

_SUFFIX = ".json"
_MOST_FAULTS = 3
_FAULT = "!"


class Unfinished(NamedTuple):
    path: str
    root: str
    event: Event


@contextmanager
def until_finished(workspace: Workspace, event: Event) -> Iterator[None]:
    """Keep the event for a later hook, unless the block runs to its end."""
    kept = discreet_event(event)
    fields = kept._asdict() | {"call": kept.call and kept.call._asdict()}
    path = workspace.in_store(BACKLOG, f"{time.time_ns()}-{os.urandom(3).hex()}{_SUFFIX}")
    # The shared lock keeps other hooks from taking an event whose own hook is still alive.
    with lock_if_free(workspace, BACKLOG, shared=True):
        write_atomic(path, json.dumps({"format": 1, "root": workspace.root, "event": fields}), durable=False)
        yield
        remove(path)


def unfinished(workspace: Workspace) -> Iterator[Unfinished]:
    """Oldest first. The caller says how each went, with `finish` or `count_fault`."""
    if not list_files(workspace.in_store(BACKLOG), _SUFFIX):
        return
    with lock_if_free(workspace, BACKLOG) as is_free:
        for path in sorted(entry.path for entry in list_files(workspace.in_store(BACKLOG), _SUFFIX)) if is_free else ():
            try:
                record = json.loads(read_text(path))
                call = record["event"]["call"]
                event = Event(**record["event"])._replace(call=call and ToolCall(**call)._replace(paths=(), plan=()))
            except (ValueError, TypeError, LookupError, FileNotFoundError):
                remove(path)
            else:
                yield Unfinished(path, record["root"], event)


def finish(item: Unfinished) -> None:
    remove(item.path)


def count_fault(item: Unfinished) -> None:
    """An event that fails again and again is given up, or it would fail every hook."""
    if os.path.basename(item.path).count(_FAULT) + 1 < _MOST_FAULTS:
        os.replace(item.path, item.path.removesuffix(_SUFFIX) + _FAULT + _SUFFIX)
    else:
        remove(item.path)
