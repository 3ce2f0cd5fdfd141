"""Copilot CLI's session logs. A subagent's rows are in its parent's file, marked with its id."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from cued.clients.copilot import tools
from cued.clients.payloads import Fields, fields, paths, text
from cued.clients.rows import first_value, is_within, last_rows, read_rows, seconds
from cued.workspace.events import Event, ToolCall

_RECENT_REPLIES = 20
# The log has a result as the model read it, with what hooks appended.
_APPENDED = r'\n\nTool "[\w-]{1,80}" \w{1,20}\. Additional guidance from \w{1,40} hooks:\n'


def recognises(head: str) -> bool:
    return bool(re.match(r'\s*\{\s*"type"\s*:\s*"session\.start"', head))


def read(path: str, skipped: Counter[str]) -> Iterator[Event]:
    reader = _LogReader(path)
    for row in read_rows(path, skipped):
        if "." in text(row.get("type")):
            yield from reader.follow(row)
        else:
            skipped["unknown"] += 1


def replies(event: Event) -> list[str]:
    rows = (row for row in last_rows(event.transcript, '"assistant.message"') if row.get("type") == "assistant.message")
    said = (text(fields(row.get("data")).get("content")) for row in rows if text(row.get("agentId")) == event.agent)
    return list(islice(filter(None, said), _RECENT_REPLIES))[::-1]


def find(root: str) -> list[str]:
    logs = glob.glob(os.path.join(glob.escape(tools.client_folder()), "session-state", "*", "events.jsonl"))
    return sorted(log for log in logs if is_within(_folder(fields(first_value(log, "data"))), root))


class _LogReader:
    def __init__(self, path: str) -> None:
        self._base = Event(
            "session-start", tools.CLIENT, os.path.basename(os.path.dirname(path)), "", 0, transcript=path
        )
        self._calls: dict[str, ToolCall] = {}
        # The log has the statements and not the list, so the list as it ended goes with the last of them.
        starts = (fields(row.get("data")) for row in last_rows(path, "todos"))
        planning = (start for start in starts if tools.writes_plan(text(start.get("toolName")), start.get("arguments")))
        self._last_plan_call = text(next(planning, {}).get("toolCallId"))

    def follow(self, row: Fields) -> Iterator[Event]:
        kind, data = row["type"], fields(row.get("data"))
        self._base = self._base._replace(
            session=(kind == "session.start" and text(data.get("sessionId"))) or self._base.session,
            cwd=(kind.startswith("session.") and _folder(data)) or self._base.cwd,
            time=max(seconds(row.get("timestamp"), 0), self._base.time),
        )
        event, said = self._base._replace(agent=text(row.get("agentId"))), text(data.get("content"))
        if kind in ("session.start", "session.resume"):
            yield event._replace(resumed=kind == "session.resume")
        elif kind == "subagent.started":
            yield event._replace(kind="subagent-start")
        elif kind == "user.message" and not event.agent:
            yield event._replace(kind="prompt", text=said, typed=data.get("source") in (None, "user"))
        elif kind == "assistant.message" and said and not data.get("toolRequests"):
            yield event._replace(kind="subagent-stop" if event.agent else "stop", text=said)
        elif kind == "session.compaction_complete" and data.get("success"):
            yield event._replace(kind="summary", text=text(data.get("summaryContent")))
            yield event._replace(kind="post-compaction")
        elif kind.startswith("tool.") and (call := self._finished_call(kind, data)):
            yield event._replace(kind="post-tool", call=call)

    def _finished_call(self, kind: str, data: Fields) -> ToolCall | None:
        call_id = text(data.get("toolCallId"))
        if kind == "tool.execution_start":
            self._calls[call_id] = tools.requested(text(data.get("toolName")), data.get("arguments"), call_id)
        if kind != "tool.execution_complete" or call_id not in self._calls:
            return None
        shown = text(fields(data.get("result")).get("content") or fields(data.get("error")).get("message"))
        shown = re.split(_APPENDED, shown, maxsplit=1)[0]
        call = tools.finished(self._calls.pop(call_id), shown, data.get("success") is False, self._base.cwd)
        is_last_plan = call_id and call_id == self._last_plan_call
        return call._replace(plan=tools.stored_plan(self._base.transcript)) if is_last_plan else call


def _folder(data: Fields) -> str:
    return "".join(paths(fields(data.get("context")).get("cwd") or data.get("cwd")))
