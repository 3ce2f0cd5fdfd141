"""Events whose work must not be lost. Each waits in a file, redacted, until some hook has finished with it."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cued.session.watch import BACKLOG, CUT_OFF, backlog_files
from cued.workspace.database import lock_if_free
from cued.workspace.events import Event, ToolCall
from cued.workspace.files import read_text, remove, replace, write_atomic
from cued.workspace.lean import json
from cued.workspace.paths import Workspace
from cued.workspace.redaction import redact, secrets_in, without_known, without_private
from cued.workspace.tuples import NamedTuple

_SUFFIX = ".json"
_LONGEST_TEXT, _LONGEST_OUTPUT = 60_000, 16_000  # characters
_MOST_FAULTS = 3
_FAULT = "!"


class Unfinished(NamedTuple):
    path: str
    root: str
    event: Event


@contextmanager
def until_finished(workspace: Workspace, event: Event, is_done: Callable[[], bool]) -> Iterator[None]:
    """Keep the event for a later hook, unless the block runs to its end and `is_done` by then."""
    kept = _discreet(event)
    fields = kept._asdict() | {"call": kept.call and kept.call._asdict()}
    path = workspace.in_store(BACKLOG, f"{time.time_ns()}-{os.urandom(3).hex()}{_SUFFIX}")
    # The shared lock keeps other hooks from taking an event whose own hook is still alive.
    with lock_if_free(workspace, BACKLOG, shared=True):
        write_atomic(path, json.dumps({"format": 1, "root": workspace.root, "event": fields}), durable=False)
        yield
        if is_done():
            remove(path)


def unfinished(workspace: Workspace, tries: float) -> Iterator[Unfinished]:
    """The caller says how each went, with `finish`, `count_cut_off` or `count_fault`."""
    with lock_if_free(workspace, BACKLOG) as is_free:
        for path in backlog_files(workspace.store, tries) if is_free else ():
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


def count_cut_off(item: Unfinished) -> None:
    replace(item.path, item.path.removesuffix(_SUFFIX) + CUT_OFF + _SUFFIX)


def count_fault(item: Unfinished) -> None:
    """An event that fails again and again is given up, or it would fail every hook."""
    if os.path.basename(item.path).count(_FAULT) + 1 < _MOST_FAULTS:
        replace(item.path, item.path.removesuffix(_SUFFIX) + _FAULT + _SUFFIX)
    else:
        remove(item.path)


def _discreet(event: Event) -> Event:
    """Of a call, only a command or a subagent's task is kept, with what came of it."""
    if call := event.call:
        command = _kept(call.command, _LONGEST_OUTPUT)
        # An error may repeat the command's password with nothing to give it away.
        output = without_known(
            _kept(call.output, _LONGEST_OUTPUT if command else _LONGEST_TEXT),
            secrets_in(call.command[:_LONGEST_OUTPUT]),
        )
        call = ToolCall(
            call.action, call.id, command=command, output=output, exit_code=call.exit_code, failed=call.failed
        )
        call = call._replace(query=_kept(event.call.query, _LONGEST_OUTPUT))
    return event._replace(text=_kept(event.text, _LONGEST_TEXT), call=call)


def _kept(text: str, limit: int) -> str:
    """Of a long text, its start and its end. Cuts fall between lines, so that no secret loses what marks it."""
    if len(text := without_private(text)) <= limit:
        return redact(text).text
    start, end = text[: limit // 2].rpartition("\n")[0], text[-limit // 2 :].partition("\n")[2]
    return f"{redact(start).text}\n…\n{redact(end).text}"
