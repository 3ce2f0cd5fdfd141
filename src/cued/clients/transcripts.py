"""Past sessions of any client: finding them, telling whose they are, and reading them."""

import gzip
import os
import zlib
from collections import Counter
from collections.abc import Iterator

from cued.clients import HARNESSES, Harness
from cued.clients.rows import open_bytes
from cued.workspace.errors import CuedError
from cued.workspace.events import Event
from cued.workspace.paths import Workspace
from cued.workspace.worktrees import worktrees

_HEAD_BYTES = 256_000


def detect(path: str) -> Harness:
    """The client that wrote a transcript, going by its content."""
    if not os.path.isfile(path):
        raise CuedError(f"{path} is not a file; name a client's transcript")
    head = _head(path)
    for harness in HARNESSES:
        if harness.recognises(head):
            return harness
    titles = ", ".join(harness.title for harness in HARNESSES)
    raise CuedError(f"{path} is not a transcript that cued can read; name a session file of one of: {titles}")


def read_transcript(path: str, skipped: Counter[str] | None = None) -> Iterator[Event]:
    return detect(path).read_transcript(path, skipped)


def find_transcripts(workspace: Workspace) -> list[tuple[Harness, str]]:
    """This user's sessions in any worktree of the repository."""
    roots = [checkout.root for checkout in worktrees(workspace)]
    return [
        (harness, path)
        for harness in HARNESSES
        for path in sorted({path for root in roots for path in harness.find_transcripts(root)})
    ]


def _head(path: str) -> str:
    head = b""
    with open_bytes(path) as file:
        try:
            while len(head) < _HEAD_BYTES and (line := file.readline(_HEAD_BYTES)):
                head += line
        except (EOFError, zlib.error, gzip.BadGzipFile):
            pass  # what came before the damage may be enough, and the reader counts it
    return head.decode("utf-8-sig", "replace")
