"""From the rows of a Claude Code transcript to events. Session files and stream-json spell some keys differently."""

import os
from collections import Counter
from collections.abc import Iterator

from cued.clients.claude_code import tools
from cued.clients.claude_code.hooks import CLIENT
from cued.clients.payloads import Fields, content, fields, paths, records, text
from cued.clients.rows import first_value, seconds
from cued.workspace.events import Event, EventKind, ToolCall

_BOOKKEEPING = (
    "ai-title",
    "api-request",
    "atis-latch",
    "attachment",
    "call-started",
    "cost-state",
    "custom-title",
    "file-history",
    "last-prompt",
    "mode",
    "permission-mode",
    "progress",
    "queue-operation",
    "rate_limit_event",
    "stream_event",
    "summary",
    "tools-used",
)
_PEOPLE = ("human", "user", "sdk")
# The client's own words around a summary.
_SUMMARY_START, _SUMMARY_END = "Summary:\n", "\nIf you need specific details"


class Conversation:
    def __init__(self, path: str, skipped: Counter[str]) -> None:
        self._path, self._skipped = path, skipped
        self._session, self._cwd, self._agent = os.path.basename(path).partition(".")[0], "", ""
        self._time = seconds(first_value(path, "timestamp"), os.path.getmtime(path))  # a stream dates few of its rows
        self._agents: set[str] = set()
        self._calls: dict[str, tuple[ToolCall, str]] = {}  # awaiting a result, each with the cwd in which it began
        self._answers: dict[str, Event] = {}  # by agent: text that ends the turn unless a tool call follows
        self._compacted: set[str] = set()  # agents whose next message is a summary

    def follow(self, row: Fields) -> Iterator[Event]:
        kind = text(row.get("type"))
        if kind not in ("user", "assistant", "system", "result"):
            if not kind.startswith(_BOOKKEEPING):
                self._skipped["unknown"] += 1
            return
        self._locate(row)
        parts = fields(row.get("message")).get("content")
        if kind in ("user", "assistant") and not isinstance(parts, str | list):
            self._skipped["broken"] += 1
            return
        if self._agent not in self._agents:
            self._agents.add(self._agent)
            task = content(parts) if self._agent and kind == "user" else ""
            yield self._event("subagent-start" if self._agent else "session-start", task)
        if kind == "assistant":
            self._assistant(parts)
        elif kind == "user":
            yield from self._user(row, parts)
        elif kind == "result":
            yield from self.finish()
        elif row.get("subtype") == "compact_boundary":
            yield from self._end_turn(self._agent)
            self._compacted.add(self._agent)
            yield self._event("post-compaction")

    def finish(self) -> Iterator[Event]:
        for agent in list(self._answers):
            yield from self._end_turn(agent)

    def _locate(self, row: Fields) -> None:
        session = text(row.get("sessionId") or row.get("session_id")) or self._session
        if session != self._session:
            self._session = session
            self._agents.discard("")
        self._cwd = (paths(row.get("cwd")) or (self._cwd,))[0]
        self._time = seconds(row.get("timestamp"), self._time)
        sidechain = "sidechain" if row.get("isSidechain") else ""
        self._agent = text(row.get("parent_tool_use_id") or row.get("agentId")) or sidechain

    def _assistant(self, parts: object) -> None:
        if said := content(parts):
            self._answers[self._agent] = self._event("subagent-stop" if self._agent else "stop", said)
        for part in records(parts):
            if part.get("type") == "tool_use":
                call = tools.requested(text(part.get("name")), fields(part.get("input")), text(part.get("id")))
                self._calls[call.id] = call, self._cwd
                self._answers.pop(self._agent, None)

    def _user(self, row: Fields, parts: object) -> Iterator[Event]:
        results = [part for part in records(parts) if part.get("type") == "tool_result"]
        for result in results:
            yield from self._result(result, row.get("toolUseResult") or row.get("tool_use_result"))
        said = "" if results else content(parts)
        if not said:
            return
        yield from self._end_turn(self._agent)
        synthetic = row.get("isSynthetic") or row.get("isMeta")
        if row.get("isCompactSummary") or (row.get("isSynthetic") and self._agent in self._compacted):
            self._compacted.discard(self._agent)
            yield self._event("summary", said.split(_SUMMARY_START, 1)[-1].partition(_SUMMARY_END)[0].strip())
        elif not self._agent and not synthetic:
            yield self._event("prompt", said)._replace(typed=_is_from_a_person(row))

    def _result(self, result: Fields, response: object) -> Iterator[Event]:
        call, cwd = self._calls.pop(text(result.get("tool_use_id")), (None, ""))
        if call is None:
            return
        shown = content(result.get("content"))
        call = tools.failed(call, shown) if result.get("is_error") else tools.succeeded(call, response, shown)
        yield from self._end_turn(call.id)  # in a stream, a subagent goes by the id of the call that started it
        yield self._event("post-tool")._replace(call=call, cwd=cwd)

    def _end_turn(self, agent: str) -> Iterator[Event]:
        if agent in self._answers:
            yield self._answers.pop(agent)

    def _event(self, kind: EventKind, said: str = "") -> Event:
        return Event(kind, CLIENT, self._session, self._cwd, self._time, self._agent, text=said, transcript=self._path)


def _is_from_a_person(row: Fields) -> bool:
    """Older versions do not say where a prompt came from."""
    origins = (row.get("turnOrigin"), fields(row.get("origin")).get("kind"))
    return row.get("promptSource") != "system" and all(origin in (None, *_PEOPLE) for origin in origins)
