"""What Gemini CLI tells no hook but leaves in its files: compressions, subagents, and who typed a prompt."""

import os
from itertools import islice

from cued.clients.kept import Kept, mark_of
from cued.clients.payloads import Fields, content, decoded, fields, records, text
from cued.clients.rows import last_rows
from cued.workspace.files import list_files
from cued.workspace.tuples import NamedTuple

# The client puts this reply in the model's mouth after each summary. Real replies are stored as plain strings.
ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"

_MARKER = f'"type":"gemini","content":[{{"text":"{ACKNOWLEDGEMENT}"}}]'.encode()
_LONGEST_SCAN = 4_000_000
_LONGEST_RESCAN = 128_000  # reading this much again costs less than a write to the database
_MOST_AT_ONCE = 8
_OPENING_ROWS = 5


class ScannedLog(NamedTuple):
    path: str = ""  # as a mark
    offset: int = 0


def new_summary(memory: Kept, transcript: str) -> str | None:
    """The summary, if the history was compressed since the last hook. Of parallel hooks, only one is told."""
    scanned = memory.load(ScannedLog)
    added, end = _read_from(transcript, scanned.offset if scanned.path == mark_of(transcript) else 0)
    place = added.rfind(_MARKER)
    if place >= 0 or len(added) >= _LONGEST_RESCAN:
        memory.save(ScannedLog(mark_of(transcript), end))
    if place < 0 or not memory.mark(f"compressed {transcript} {end - len(added) + place}"):
        return None
    row_before = added[:place].rpartition(b"\n")[0].rpartition(b"\n")[2]
    return content(fields(decoded(row_before)).get("content"))


def calling_agent(transcript: str, session: str, tool: str, arguments: Fields) -> str:
    """The subagent that is making a call. Payloads name only the parent, but each agent logs a call before it runs."""
    others = _subagent_logs(transcript, session)
    if not others or not os.path.exists(transcript):
        return ""
    for path in sorted([transcript, *others], key=os.path.getmtime, reverse=True)[:_MOST_AT_ONCE]:
        if any((c.get("name"), c.get("args"), "result" in c) == (tool, arguments, False) for c in _latest_calls(path)):
            return "" if path == transcript else _agent_of(path)
    return ""


def task_of(transcript: str, session: str, agent: str) -> str:
    """What the parent asked for. Some kinds of subagent get it inside a text of the client's own."""
    opening = "".join(_opening(path) for path in _subagent_logs(transcript, session) if _agent_of(path) == agent)
    asked = (text(fields(call.get("args")).get("prompt")) for call in _latest_calls(transcript))
    return max((task for task in asked if task in opening), key=len, default="")


def agent_given(transcript: str, session: str, task: str) -> str:
    """The subagent that worked on a task most recently."""
    logs = sorted(_subagent_logs(transcript, session), key=os.path.getmtime, reverse=True)[:_MOST_AT_ONCE]
    return next((_agent_of(path) for path in logs if task and task in _opening(path)), "")


def last_typed(transcript: str, session: str, since: str) -> Fields:
    """The latest entry for this run in the history of the input box. A headless run has none."""
    path = os.path.join(os.path.dirname(os.path.dirname(transcript)), "logs.json")
    try:
        with open(path, "rb") as file:
            entries = records(decoded(file.read()))
    except OSError:
        return {}
    return next(
        (e for e in reversed(entries) if e.get("sessionId") == session and text(e.get("timestamp")) >= since), {}
    )


def last_reply(transcript: str) -> str:
    rows = last_rows(transcript, '"gemini"')
    return next((text(row.get("content")) for row in rows if row.get("type") == "gemini"), "")


def _subagent_logs(transcript: str, session: str) -> list[str]:
    folder = os.path.join(os.path.dirname(transcript), session)
    return [entry.path for entry in list_files(folder, ".jsonl")] if transcript else []


def _agent_of(log: str) -> str:
    return os.path.basename(log).removesuffix(".jsonl")


def _opening(log: str) -> str:
    with open(log, "rb") as file:
        rows = (fields(decoded(line)) for line in islice(file, _OPENING_ROWS))
        return next((content(row.get("content")) for row in rows if row.get("type") == "user"), "")


def _latest_calls(log: str) -> list[Fields]:
    return records(next(last_rows(log, '"toolCalls"'), {}).get("toolCalls"))


def _read_from(path: str, start: int) -> tuple[bytes, int]:
    """The whole rows after `start`, and where they end."""
    try:
        size = os.path.getsize(path)
        with open(path, "rb") as file:
            start = file.seek(max(start if start <= size else 0, size - _LONGEST_SCAN))
            added = file.read(_LONGEST_SCAN).rpartition(b"\n")[0]
    except OSError:
        return b"", start
    return added, start + len(added)
