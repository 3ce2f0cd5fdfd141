"""What Copilot CLI tells no hook but writes to a session's log, a moment later: answers, compactions, who is there."""

import os
import time
from itertools import islice

from cued.clients.copilot.tools import client_folder
from cued.clients.payloads import Fields, fields, text
from cued.clients.rows import last_rows, seconds

_LONGEST_WAIT = 0.6
_PAUSE = 0.01
_RECENT_ROWS = 40


def path_of(session: str) -> str:
    return os.path.join(client_folder(), "session-state", os.path.basename(session), "events.jsonl")


def is_attended(log: str) -> bool | None:
    """Only the system prompt tells a headless run, where another turn would be added to the answer."""
    for row in last_rows(log, '"system.message"'):
        if row.get("type") == "system.message" and not row.get("agentId"):
            return "non-interactive" not in text(fields(row.get("data")).get("content"))[:400]
    return None


def final_answer(log: str) -> str:
    """Waits until the log has caught up with this stop, which it shows by recording the start of this very hook."""
    deadline = time.monotonic() + _LONGEST_WAIT
    while True:
        rows = [row for row in islice(last_rows(log), _RECENT_ROWS) if not row.get("agentId")]
        hook = next((row for row in rows if row.get("type") in ("hook.start", "user.message")), {})
        said = next((fields(row.get("data")) for row in rows if row.get("type") == "assistant.message"), {})
        is_recent = seconds(hook.get("timestamp"), 0) > time.time() - 10
        if fields(hook.get("data")).get("hookType") == "agentStop" and is_recent:
            return "" if said.get("toolRequests") else text(said.get("content"))
        if time.monotonic() > deadline:
            return ""
        time.sleep(_PAUSE)


def compaction_after(log: str, moment: float) -> Fields | None:
    for row in last_rows(log, '"session.compaction_complete"'):
        if row.get("type") == "session.compaction_complete" and not row.get("agentId"):
            return fields(row.get("data")) if seconds(row.get("timestamp"), 0) >= moment else None
    return None
