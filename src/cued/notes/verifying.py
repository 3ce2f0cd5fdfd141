"""Running a note's check, which happens only on request."""

import os
import subprocess
import tempfile
import time

from cued.notes.judged import judge
from cued.notes.lifecycle import record_check
from cued.notes.store import Store, Stored
from cued.session.describe import describe
from cued.shell.patterns import same_command
from cued.workspace.activity import Outcome
from cued.workspace.config import Config
from cued.workspace.errors import CuedError
from cued.workspace.events import Event, ToolCall
from cued.workspace.processes import kill_with_children
from cued.workspace.redaction import redact
from cued.workspace.tuples import NamedTuple

_OUTPUT_BYTES = 4000
_COULD_NOT_START = (126, 127)


class Verified(NamedTuple):
    outcome: Outcome
    detail: str
    output: str  # its end


def verify(store: Store, config: Config, stored: Stored, seconds: float) -> Verified:
    """Only a clear pass or failure is recorded."""
    note, workspace = stored.note, store.workspace
    if not note.verify:
        raise CuedError(f"{note.id} has no check; add one with `cued edit {note.id} --verify CMD`")
    if not stored.trusted:
        raise CuedError(
            f"{note.id} came with the repository, and its check is `{note.verify}`; "
            f"if that is safe to run, the user can `cued approve {note.id}`"
        )
    before = judge(store, stored)
    exit_code, output = _run(note.verify, workspace.root, seconds)
    if exit_code is None:
        return Verified("unknown", f"it was stopped after {seconds:g} s; raise --timeout", output)
    if exit_code in _COULD_NOT_START:
        return Verified("unknown", "its program could not be started", output)
    call = ToolCall("run", command=note.verify, output=output, exit_code=exit_code)
    activity = describe(Event("post-tool", "", "", workspace.root, time.time(), call=call), workspace.root, config)
    is_check = any(invocation.purpose for invocation in activity.invocations)
    if exit_code == 0 and is_check and same_command(note.verify, activity.invocations) != "passed":
        return Verified("unknown", "a pipe or `||` hides the exit code of the check itself", output)
    if workspace.is_sandboxed:
        return Verified("failed" if exit_code else "passed", "it cannot be recorded from a sandbox", output)
    record_check(store, before, passed=exit_code == 0)
    return Verified("failed" if exit_code else "passed", f"exit code {exit_code}", output)


def _run(command: str, folder: str, seconds: float) -> tuple[int | None, str]:
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            command, shell=True, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        try:
            exit_code: int | None = process.wait(seconds)
        except subprocess.TimeoutExpired:
            exit_code = None
            kill_with_children(process.pid)
            process.wait()
        output.seek(max(0, output.seek(0, os.SEEK_END) - _OUTPUT_BYTES))
        return exit_code, redact(output.read().decode("utf-8", "replace")).text
