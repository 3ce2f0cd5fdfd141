"""Hermes's sessions, from its database or from the JSON Lines that `hermes sessions export` writes."""

import heapq
import os
from collections import Counter
from collections.abc import Iterable, Iterator

from cued.clients.hermes import tools
from cued.clients.hermes.home import hermes_home
from cued.clients.payloads import Fields, content, decoded, fields, paths, records, text
from cued.clients.rows import is_within, read_rows
from cued.clients.tables import select, session_path, split_path
from cued.workspace.events import Event

_PARTS_PREFIX = "\0json:"
_INSTANT = 1e-4
_FAMILY = """
WITH RECURSIVE family(id) AS (
    SELECT ? UNION
    SELECT sessions.id FROM sessions JOIN family ON parent_session_id = family.id WHERE source = 'subagent'
)
SELECT id, source, cwd, started_at FROM sessions JOIN family USING (id) ORDER BY started_at
"""
_MESSAGES = "SELECT role, content, tool_call_id, tool_calls, timestamp FROM messages WHERE session_id = ? ORDER BY id"
_REPLIES = """
SELECT content FROM messages WHERE session_id = ? AND role = 'assistant' AND active AND content != ''
ORDER BY id DESC LIMIT 20
"""


def recognises(head: str) -> bool:
    start = head.lstrip()[:4000]
    return start.startswith('{"id"') and '"source"' in start and '"model_config"' in start


def read(path: str, skipped: Counter[str]) -> Iterator[Event]:
    file, session = split_path(path)
    if session:
        family = list(select(file, _FAMILY, session, skipped=skipped))
        family = [row | {"parent_session_id": session, "cwd": row["cwd"] or family[0]["cwd"]} for row in family]
        stories = [_story(path, row, select(file, _MESSAGES, row["id"], skipped=skipped), skipped) for row in family]
    else:
        stories = [_story(path, row, records(row.get("messages")), skipped) for row in read_rows(path, skipped)]
    # All but the first are read whole, so that only one connection is open at a time.
    return heapq.merge(*stories[:1], *map(list, stories[1:]), key=lambda event: event.time)


def replies(event: Event) -> list[str]:
    said = (_said(row) for row in select(event.transcript, _REPLIES, event.agent or event.session))
    return [reply for reply in said if reply and tools.SUMMARY_OPENING not in reply][::-1]


def find(root: str) -> list[str]:
    file = os.path.join(hermes_home(), "state.db")
    rows = select(file, "SELECT id, cwd FROM sessions WHERE source != 'subagent' ORDER BY started_at")
    return [session_path(file, row["id"]) for row in rows if is_within(row["cwd"], root)]


def _story(path: str, session: Fields, messages: Iterable[Fields], skipped: Counter[str]) -> Iterator[Event]:
    own, platform = text(session.get("id")), text(session.get("source"))
    if not own:
        skipped["unknown"] += 1
        return
    base = Event("session-start", tools.CLIENT, own, "".join(paths(session.get("cwd"))), 0.0, transcript=path)
    if platform == "subagent":
        base = base._replace(kind="subagent-start", session=text(session.get("parent_session_id")) or own, agent=own)
    yield (base := _at(base, session.get("started_at")))
    requested: dict[str, Fields] = {}
    for message in _originals(messages):
        base, said, role = _at(base, message.get("timestamp")), _said(message), message.get("role")
        calls = records(decoded(message.get("tool_calls")))
        requested |= {text(call.get("id")): fields(call.get("function")) for call in calls}
        if role == "tool":
            call_id = text(message.get("tool_call_id"))
            function = requested.pop(call_id, {})
            arguments = fields(decoded(function.get("arguments")))
            yield tools.tool_event(base, text(function.get("name")), call_id, arguments, said)
        elif _is_summary(message):
            yield from tools.compaction_events(base, said)
        elif role == "user" and said:
            yield tools.prompt_event(base, said, platform)
        elif role == "assistant" and said and not calls:
            yield base._replace(kind="subagent-stop" if base.agent else "stop", text=said)


def _originals(messages: Iterable[Fields]) -> Iterator[Fields]:
    """A compression stores its summary among copies of the messages that it kept."""
    seen: set[int] = set()
    for batch in _batches(messages):
        compressed = any(map(_is_summary, batch))
        for message in batch:
            calls = [call.get("id") for call in records(decoded(message.get("tool_calls")))]
            identity = hash(str(message.get("tool_call_id") or calls or (message.get("role"), _said(message))))
            if not compressed or identity not in seen or _is_summary(message):
                yield message
            seen.add(identity)


def _batches(messages: Iterable[Fields]) -> Iterator[list[Fields]]:
    """The messages that were stored at once: each is stamped a microsecond after the last, or keeps an older time."""
    batch: list[Fields] = []
    latest = 0.0
    for message in messages:
        stamp = _seconds(message.get("timestamp"))
        if stamp > latest + _INSTANT and batch and _seconds(batch[-1].get("timestamp")) == latest:
            yield batch
            batch = []
        batch.append(message)
        latest = max(latest, stamp)
    yield batch


def _is_summary(message: Fields) -> bool:
    said = _said(message)
    return message.get("role") != "tool" and said.startswith((tools.SUMMARY_OPENING, "[PRIOR CONTEXT"))


def _said(message: Fields) -> str:
    stored = message.get("content")
    return content(
        decoded(text(stored).removeprefix(_PARTS_PREFIX)) if text(stored).startswith(_PARTS_PREFIX) else stored
    )


def _at(event: Event, stamp: object) -> Event:
    return event._replace(time=max(event.time, _seconds(stamp)))


def _seconds(stamp: object) -> float:
    return float(stamp) if isinstance(stamp, int | float) and 0 < stamp < 2**37 else 0.0
