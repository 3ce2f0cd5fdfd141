"""OpenCode's sessions, from its database or from the JSON that `opencode export` prints."""

import gzip
import heapq
import os
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from cued.clients.opencode import tools
from cued.clients.opencode.hooks import database
from cued.clients.payloads import Fields, decoded, fields, number, paths, records, text
from cued.clients.rows import is_within, open_bytes
from cued.clients.tables import select, session_path, split_path
from cued.workspace.events import Event

_FAMILY = """
WITH RECURSIVE family(id) AS (SELECT ? UNION SELECT session.id FROM session JOIN family ON parent_id = family.id)
SELECT id, directory, time_created FROM session JOIN family USING (id) ORDER BY time_created
"""
_PARTS = """
SELECT message.id, message.data AS info, part.data AS part FROM message JOIN part ON part.message_id = message.id
WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id
"""
_REPLIES = """
SELECT json_extract(part.data, '$.text') AS text FROM message JOIN part ON part.message_id = message.id
WHERE message.session_id = ?
AND json_extract(message.data, '$.role') = 'assistant' AND json_extract(message.data, '$.summary') IS NULL
AND json_extract(part.data, '$.type') = 'text'
ORDER BY message.time_created DESC, message.id DESC, part.id DESC LIMIT 20
"""


def recognises(head: str) -> bool:
    return "".join(head[:400].split()).startswith('{"info":{') and '"ses_' in head[:2000]


def read(path: str, skipped: Counter[str]) -> Iterator[Event]:
    file, session = split_path(path)
    if not session:
        return _exported(path, skipped)
    streams = [
        _story(
            _opening(path, session, row["id"], row["directory"], row["time_created"]), _stored(file, row["id"], skipped)
        )
        for row in list(select(file, _FAMILY, session, skipped=skipped))
    ]
    # Subagents' sessions are read whole, so that only one connection is open at a time.
    return heapq.merge(*streams[:1], *map(list, streams[1:]), key=lambda event: event.time)


def replies(event: Event) -> list[str]:
    rows = select(event.transcript, _REPLIES, event.agent or event.session)
    return [row["text"] for row in rows if text(row["text"])][::-1]


def find(root: str) -> list[str]:
    file = database(os.environ)
    rows = select(file, "SELECT id, directory FROM session WHERE parent_id IS NULL ORDER BY time_created")
    return [session_path(file, row["id"]) for row in rows if is_within(row["directory"], root)]


def _exported(path: str, skipped: Counter[str]) -> Iterator[Event]:
    try:
        with open_bytes(path) as file:
            export = fields(decoded(file.read().decode("utf-8-sig", "replace")))
    except (EOFError, zlib.error, gzip.BadGzipFile):
        export = {}
    info = fields(export.get("info"))
    if not (own := text(info.get("id"))):
        skipped["broken"] += 1
        return iter(())
    opening = _opening(
        path, text(info.get("parentID")) or own, own, info.get("directory"), fields(info.get("time")).get("created")
    )
    return _story(opening, records(export.get("messages")))


def _stored(file: str, session: str, skipped: Counter[str]) -> Iterator[Fields]:
    """Messages in the shape that an export gives them."""
    for (_, info), rows in groupby(
        select(file, _PARTS, session, skipped=skipped), lambda row: (row["id"], row["info"])
    ):
        parts = [decoded(row["part"]) for row in rows]
        skipped.update("broken" for part in parts if part is None)
        yield {"info": decoded(info), "parts": parts}


def _opening(path: str, session: str, own: str, folder: object, created: object) -> Event:
    start = Event("session-start", tools.CLIENT, session, "".join(paths(folder)), 0.0, transcript=path)
    return _at(start if own == session else start._replace(kind="subagent-start", agent=own), created)


def _story(opening: Event, messages: Iterable[Fields]) -> Iterator[Event]:
    yield opening
    base = opening
    for message in messages:
        info, parts = fields(message.get("info")), records(message.get("parts"))
        base = _at(base, fields(info.get("time")).get("created"))
        for part in parts:
            state = fields(part.get("state"))
            if part.get("type") == "tool" and state.get("status") in ("completed", "error"):
                base = _at(base, fields(state.get("time")).get("end"))
                yield tools.tool_event(
                    base, text(part.get("tool")), text(part.get("callID")), fields(state.get("input")), state
                )
        yield from _spoken(base, info, tools.own_words(parts))


def _spoken(base: Event, info: Fields, said: str) -> Iterator[Event]:
    if not said:
        return
    if info.get("role") == "user":
        yield base._replace(kind="prompt", text=said, typed=not base.agent)
    elif info.get("summary") is True:
        yield base._replace(kind="summary", text=said)
        yield base._replace(kind="post-compaction")
    elif info.get("finish") != "tool-calls":
        yield base._replace(kind="subagent-stop" if base.agent else "stop", text=said)


def _at(event: Event, milliseconds: object) -> Event:
    return event._replace(time=max(event.time, min(max(number(milliseconds) or 0, 0), 2**47) / 1000))
