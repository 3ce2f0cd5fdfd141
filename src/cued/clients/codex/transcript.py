"""Codex's rollout files. A subagent has a file of its own, which names its parent's session."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from cued.clients.codex.calls import Calls, Placed
from cued.clients.codex.hooks import CLIENT
from cued.clients.payloads import Fields, content, fields, paths, text
from cued.clients.rows import first_value, is_within, last_rows, read_rows, seconds
from cued.workspace.events import Event

_BOOKKEEPING = ("token_usage_record", "world_state", "turn_context", "session_meta")
_RECENT_REPLIES = 20


def recognises(head: str) -> bool:
    return bool(re.search(r'"type"\s*:\s*"(?:session_meta|event_msg|response_item)"', head))


def read(path: str, skipped: Counter[str]) -> Iterator[Event]:
    here = Event("session-start", CLIENT, os.path.basename(path), "", 0.0, transcript=path)
    started, calls = False, Calls()
    for row in read_rows(path, skipped):
        kind, payload = row.get("type"), fields(row.get("payload"))
        here = here._replace(time=seconds(row.get("timestamp"), here.time))
        if kind in ("session_meta", "turn_context"):
            here = here._replace(cwd=(paths(payload.get("cwd")) or (here.cwd,))[0])
        if kind == "session_meta" and not started:  # a fork repeats its parent's as well
            here, started = _thread(here, payload), True
            yield here
        elif kind == "compacted":
            yield here._replace(kind="post-compaction")
            if summary := text(payload.get("message")).partition("\n")[2]:
                yield here._replace(kind="summary", text=summary)
        elif kind == "event_msg":
            yield from _message(here, payload, calls)
        elif kind == "response_item":
            yield from _tool_event(here, calls.follow(payload))
        elif kind not in _BOOKKEEPING:
            skipped["unknown"] += 1


def replies(event: Event) -> list[str]:
    payloads = (fields(row.get("payload")) for row in last_rows(event.transcript, "essage"))
    return list(islice(filter(None, map(_reply_in, payloads)), _RECENT_REPLIES))[::-1]


def find(root: str) -> list[str]:
    home = os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
    walks = (step for folder in ("sessions", "archived_sessions") for step in os.walk(os.path.join(home, folder)))
    files = (os.path.join(up, name) for up, _, names in walks for name in names if name.endswith(".jsonl"))
    return sorted(path for path in files if is_within(fields(first_value(path, "payload")).get("cwd"), root))


def _thread(here: Event, meta: Fields) -> Event:
    thread = text(meta.get("id")) or here.session
    spawned = fields(fields(fields(meta.get("source")).get("subagent")).get("thread_spawn"))
    session = text(meta.get("session_id") or spawned.get("parent_thread_id")) or thread
    if thread == session:
        return here._replace(session=session)
    return here._replace(kind="subagent-start", session=session, agent=thread)


def _message(here: Event, payload: Fields, calls: Calls) -> Iterator[Event]:
    kind = payload.get("type")
    item = fields(payload.get("item")) if kind == "item_completed" else {}
    if kind == "task_complete":
        yield here._replace(
            kind="subagent-stop" if here.agent else "stop", text=text(payload.get("last_agent_message"))
        )
    elif (kind == "user_message" or item.get("type") == "UserMessage") and not here.agent:
        yield here._replace(kind="prompt", text=content(item.get("content") or payload.get("message")), typed=True)
    else:
        yield from _tool_event(here, calls.summed_up(item))


def _tool_event(here: Event, placed: Placed | None) -> Iterator[Event]:
    if placed:
        call, folder = placed
        cwd = os.path.normpath(os.path.join(here.cwd, folder)) if folder else here.cwd
        yield here._replace(kind="post-tool", call=call, cwd=cwd)


def _reply_in(payload: Fields) -> str:
    if payload.get("type") == "agent_message":
        return text(payload.get("message"))
    item = fields(payload.get("item"))
    return content(item.get("content")) if item.get("type") == "AgentMessage" else ""
