"""Reading a transcript: one JSON object a line, plain or gzipped, of any size and in any state."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import IO, cast

from cued.harnesses.payloads import Fields, text

_GZIP_MAGIC = b"\x1f\x8b"
_LONGEST_ROW = 64_000_000
_TAIL_BYTES = 512_000


def open_bytes(path: str) -> IO[bytes]:
    with open(path, "rb") as file:
        zipped = file.read(2) == _GZIP_MAGIC
    if zipped:
        import gzip

        return cast("IO[bytes]", gzip.open(path))
    return open(path, "rb", buffering=1 << 20)


def read_rows(path: str, skipped: Counter[str]) -> Iterator[Fields]:
    """Each row in turn. One that is no JSON object, and the lost end of a damaged archive, count as `broken`."""
    import gzip
    import zlib

    with open_bytes(path) as file:
        try:
            while line := file.readline(_LONGEST_ROW):
                if (row := _parse(line)) is not None:
                    yield row
                elif line.strip():
                    skipped["broken"] += 1
        except (EOFError, zlib.error, gzip.BadGzipFile):
            skipped["broken"] += 1


def last_rows(path: str, containing: str = "") -> Iterator[Fields]:
    """The rows at the end of a live transcript, newest first. There are none if it cannot be read."""
    try:
        with open(path, "rb") as file:
            file.seek(max(os.path.getsize(path) - _TAIL_BYTES, 0))
            lines = file.read().split(b"\n")
    except (OSError, ValueError):
        return
    wanted = containing.encode("utf-8", "replace")
    for line in reversed(lines):
        if wanted in line and (row := _parse(line)) is not None:
            yield row


def seconds(stamp: object, otherwise: float) -> float:
    """An ISO 8601 time as seconds since the epoch."""
    try:
        moment = datetime.fromisoformat(text(stamp))
    except ValueError:
        return otherwise
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _parse(line: bytes) -> Fields | None:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None
