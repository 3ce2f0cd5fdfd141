"""Reading a transcript: one JSON object a line, plain or gzipped, of any size and in any state."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import IO, cast

from cued.clients.payloads import Fields, paths, text
from cued.workspace.events import Event
from cued.workspace.file_names import below

_GZIP_MAGIC = b"\x1f\x8b"
_LONGEST_ROW = 64_000_000
_EARLY_ROWS = 50
_FIRST_BLOCK = 64_000
_LONGEST_TAIL = 4_000_000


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


def named_if_unreadable(
    path: str, read: Callable[[str, Counter[str]], Iterator[Event]], skipped: Counter[str]
) -> Iterator[Event]:
    """A transcript's events. One that cannot be made out must not pass for a session in which nothing happened."""
    own: Counter[str] = Counter()
    has_content = False
    try:
        for event in read(path, own):
            has_content = has_content or event.kind not in ("session-start", "subagent-start")
            yield event
    finally:
        skipped.update(own)
    if own.total() and not has_content:
        import logging

        logging.getLogger("cued").warning("Left out %s: it is damaged, or in a format that cued cannot read.", path)


def last_rows(path: str, containing: str = "") -> Iterator[Fields]:
    """The rows at the end of a live transcript, newest first. There are none if there is no such file."""
    wanted = containing.encode("utf-8", "replace")
    for line in _lines_backwards(path) if os.path.isfile(path) else ():
        if wanted in line and (row := _parse(line)) is not None:
            yield row


def first_row(path: str) -> Fields:
    """The first row of a live transcript. It is empty if there is no such file."""
    if not os.path.isfile(path):
        return {}
    with open(path, "rb") as file:
        return _parse(file.readline(_LONGEST_TAIL)) or {}


def first_value(path: str, key: str) -> object:
    """The value of `key` in the first of a transcript's early rows that has it."""
    return next((row[key] for row in islice(read_rows(path, Counter()), _EARLY_ROWS) if key in row), None)


def is_within(folder: object, root: str) -> bool:
    return any(below(root, os.path.realpath(path)) for path in paths(folder))


def seconds(stamp: object, otherwise: float) -> float:
    """An ISO 8601 time as seconds since the epoch."""
    from datetime import UTC, datetime

    try:
        moment = datetime.fromisoformat(text(stamp))
    except ValueError:
        return otherwise
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _lines_backwards(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        end = file.seek(0, os.SEEK_END)
        limit, size, unfinished = max(end - _LONGEST_TAIL, 0), _FIRST_BLOCK, b""
        while end > limit:
            start = file.seek(max(end - size, limit))
            unfinished, *lines = (file.read(end - start) + unfinished).split(b"\n")
            yield from reversed(lines)
            end, size = start, size * 2
        yield unfinished


def _parse(line: bytes) -> Fields | None:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None
