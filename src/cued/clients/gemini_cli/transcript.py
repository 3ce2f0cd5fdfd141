"""Gemini CLI's chat logs. A message is written again whenever it changes, and copied after a compression."""

import glob
import heapq
import os
from collections import Counter
from collections.abc import Iterator

from cued.clients.gemini_cli import tools
from cued.clients.gemini_cli.traces import ACKNOWLEDGEMENT
from cued.clients.payloads import Fields, content, fields, paths, records, text
from cued.clients.rows import is_within, last_rows, read_rows, seconds
from cued.workspace.errors import CuedError
from cued.workspace.events import Event
from cued.workspace.files import read_text

_BOOKKEEPING = ("$set", "$patch", "$rewindTo", "sessionId")
_FOR_THE_USER = ("info", "warning", "error")
_FOLDERS_HEADING = "**Workspace Directories:**\n  - "
_MOST_REPLIES = 20


def client_folder() -> str:
    return os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini")


def recognises(head: str) -> bool:
    first = head.lstrip("\ufeff \t\r\n").partition("\n")[0]
    return '"sessionId"' in first and '"projectHash"' in first


def read(path: str, skipped: Counter[str]) -> Iterator[Event]:
    session = paths(next(read_rows(path, Counter()), {}).get("sessionId"))
    folder = os.path.join(os.path.dirname(path), os.path.basename(session[0])) if session else ""
    logs = sorted(glob.glob(os.path.join(glob.escape(folder), "*.jsonl*"))) if session else []
    # Subagents' logs are short, and read whole so that only one file is open at a time.
    subagents = [list(_read_file(log, skipped)) for log in logs if log != path]
    return heapq.merge(_read_file(path, skipped), *subagents, key=lambda event: event.time)


def replies(event: Event) -> list[str]:
    latest: dict[str, str] = {}
    for row in last_rows(event.transcript, '"gemini"'):
        if row.get("type") == "gemini" and text(row.get("content")):
            latest.setdefault(text(row.get("id")), row["content"])
    return list(latest.values())[:_MOST_REPLIES][::-1]


def find(root: str) -> list[str]:
    projects = glob.glob(os.path.join(glob.escape(client_folder()), "tmp", "*"))
    chats = [os.path.join(glob.escape(each), "chats") for each in projects if is_within(_project_root(each), root)]
    return sorted(path for each in chats for path in glob.glob(os.path.join(each, "*.jsonl")))


def _read_file(path: str, skipped: Counter[str]) -> Iterator[Event]:
    rows = read_rows(path, skipped)
    header = next(rows, None)
    if header is None:
        return
    reader = _Reader(_opening(path, header))
    for row in rows:
        if row.get("type") in ("user", "gemini"):
            yield from reader.take(row)
        elif any(key in row for key in _BOOKKEEPING):
            reader.copying = False
        elif row.get("type") not in _FOR_THE_USER:
            skipped["unknown"] += 1
    yield from reader.release()


class _Reader:
    """A message is held back until the next shows what it was: a prompt or a summary, a last reply or a remark."""

    def __init__(self, opening: Event) -> None:
        self._base = opening._replace(kind="prompt")
        self._unsent = [opening]
        self._held: Event | None = None
        self._seen: set[str] = set()
        self.copying = False  # from a summary to the next row of bookkeeping, messages are copies

    def take(self, row: Fields) -> Iterator[Event]:
        if self.copying:
            return
        said = content(row.get("content"))
        if said.startswith("<session_context>"):
            self._learn_folder(said)
            return
        self._base = self._base._replace(time=max(seconds(row.get("timestamp"), 0), self._base.time))
        if row["type"] == "user":
            yield from self._prompt(row, tools.own_words(said))
        elif said == ACKNOWLEDGEMENT and isinstance(row["content"], list):
            yield from self._compressed()
        else:
            yield from self._reply(row, said)

    def release(self) -> Iterator[Event]:
        yield from self._unsent
        if self._held:
            yield self._held
        self._unsent, self._held = [], None

    def _learn_folder(self, context: str) -> None:
        if not self._base.cwd:
            cwd = "".join(paths(context.partition(_FOLDERS_HEADING)[2].partition("\n")[0]))
            self._base = self._base._replace(cwd=cwd)
            self._unsent = [event._replace(cwd=cwd) for event in self._unsent]

    def _prompt(self, row: Fields, words: str) -> Iterator[Event]:
        if words and self._is_new(text(row.get("id"))):
            yield from self.release()
            self._held = self._base._replace(text=words, typed=not self._base.agent)

    def _compressed(self) -> Iterator[Event]:
        summary = self._held.text if self._held else ""
        self._held, self.copying = None, True
        yield from self.release()
        yield self._base._replace(kind="summary", text=summary)
        yield self._base._replace(kind="post-compaction")

    def _reply(self, row: Fields, said: str) -> Iterator[Event]:
        calls = records(row.get("toolCalls"))
        if self._held and self._held.kind != "prompt":
            self._held = None
        yield from self.release()
        if said and not calls:
            self._held = self._base._replace(kind="subagent-stop" if self._base.agent else "stop", text=said)
        for call in calls:
            if call.get("status") in ("success", "error") and self._is_new(text(call.get("id"))):
                yield self._tool_event(call)

    def _tool_event(self, stored: Fields) -> Event:
        arguments = fields(stored.get("args"))
        call = tools.requested(text(stored.get("name")), arguments, text(stored.get("id")))
        responses = (
            fields(fields(part.get("functionResponse")).get("response")) for part in records(stored.get("result"))
        )
        shown = "\n".join(tools.without_context(text(each.get("output") or each.get("error"))) for each in responses)
        call = tools.finished(call, shown, stored.get("resultDisplay"), failed=stored["status"] == "error")
        self._base = self._base._replace(time=max(seconds(stored.get("timestamp"), 0), self._base.time))
        return self._base._replace(kind="post-tool", call=call, cwd=tools.folder_of(call, arguments, self._base.cwd))

    def _is_new(self, name: str) -> bool:
        new = name not in self._seen
        self._seen.add(name)
        return new


def _opening(path: str, header: Fields) -> Event:
    own, folder = text(header.get("sessionId")), os.path.dirname(os.path.abspath(path))
    started = seconds(header.get("startTime"), 0)
    if header.get("kind") != "subagent":
        return Event(
            "session-start", tools.CLIENT, own, _project_root(os.path.dirname(folder)), started, transcript=path
        )
    named = header.get("directories")
    cwd = "".join(paths(*named)[:1]) if isinstance(named, list) else ""
    return Event("subagent-start", tools.CLIENT, os.path.basename(folder), cwd, started, own, transcript=path)


def _project_root(project: str) -> str:
    try:
        return read_text(os.path.join(project, ".project_root")).strip()
    except (OSError, CuedError):
        return ""
