"""`cued statusline`."""

import os
import sys
import threading

from cued.cli.common import Json, say, say_json
from cued.clients.payloads import Fields, decoded, fields, paths, text
from cued.features.status_line import status_line
from cued.workspace.paths import find_workspace

_LONGEST_WAIT = 0.3
_LONGEST_INPUT = 1_000_000


def command(as_json: Json = False) -> None:
    """Print one line for a status bar: the notes, what this session got of them, and open failures.

    It takes the session and folder from a client's JSON on stdin, and prints nothing where cued is not set up.
    Example: `cued statusline`
    """
    given = _client_input()
    workspace = find_workspace((paths(given.get("cwd")) or (os.getcwd(),))[0])
    line = status_line(workspace, text(given.get("session_id")))
    if as_json:
        say_json(line and line._asdict())
    elif line:
        say(str(line))


def _client_input() -> Fields:
    """Some status bars leave stdin open and never write to it."""
    if not sys.stdin or sys.stdin.isatty():
        return {}
    chunks: list[bytes] = []

    def read() -> None:
        while sum(map(len, chunks)) < _LONGEST_INPUT and (chunk := os.read(0, 65_536)):
            chunks.append(chunk)

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    reader.join(_LONGEST_WAIT)
    return fields(decoded(b"".join(chunks)))
