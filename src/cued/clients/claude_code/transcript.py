"""Claude Code's session files, with their subagents, and the output of `--output-format stream-json`."""

import heapq
import os
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from cued.clients.claude_code.conversation import Conversation
from cued.clients.payloads import content, fields
from cued.clients.rows import first_value, is_within, last_rows, read_rows
from cued.workspace.events import Event
from cued.workspace.files import list_files

_SIGNS = (
    r'"(?:parentUuid|parent_tool_use_id|leafUuid)"\s*:',
    r'"type"\s*:\s*"(?:queue-operation|file-history-snapshot|assistant)"',
    r'"subtype"\s*:\s*"init"',
)
_RECENT_REPLIES = 20
# The client shortens a longer folder name and adds a hash.
_LONGEST_NAME = 200


def recognises(head: str) -> bool:
    return any(re.search(sign, head) for sign in _SIGNS)


def read(path: str, skipped: Counter[str]) -> Iterator[Event]:
    folder = os.path.join(path.removesuffix(".gz").removesuffix(".jsonl"), "subagents")
    subagents = sorted(
        os.path.join(parent, name)
        for parent, _, names in os.walk(folder)
        for name in names
        if name.endswith((".jsonl", ".jsonl.gz"))
    )
    streams = [_read_file(path, skipped), *(_read_when_due(subagent, skipped) for subagent in subagents)]
    return heapq.merge(*streams, key=lambda event: event.time)


def replies(event: Event) -> list[str]:
    path = event.transcript
    if event.agent and event.kind != "subagent-stop":
        path = os.path.join(path.removesuffix(".jsonl"), "subagents", f"agent-{event.agent}.jsonl")
    rows = (row for row in last_rows(path, '"assistant"') if row.get("type") == "assistant")
    said = (content(fields(row.get("message")).get("content")) for row in rows)
    return list(islice(filter(None, said), _RECENT_REPLIES))[::-1]


def find(root: str) -> list[str]:
    # A folder's name does not tell `a/b` from `a-b`, so each session's own record of where it ran decides.
    start = _folder_name(root)[:_LONGEST_NAME]
    names = os.listdir(_projects()) if os.path.isdir(_projects()) else []
    folders = [os.path.join(_projects(), name) for name in names if name.startswith(start)]
    sessions = [entry.path for folder in folders for entry in list_files(folder, ".jsonl")]
    return sorted(path for path in sessions if is_within(first_value(path, "cwd"), root))


def memory_folder(main_root: str) -> str:
    """Where Claude Code keeps its own memory of a repository, for all of its worktrees."""
    return os.path.join(_projects(), _folder_name(main_root), "memory")


def _read_file(path: str, skipped: Counter[str]) -> Iterator[Event]:
    conversation = Conversation(path, skipped)
    for row in read_rows(path, skipped):
        yield from conversation.follow(row)
    yield from conversation.finish()


def _read_when_due(path: str, skipped: Counter[str]) -> Iterator[Event]:
    """Holds no file open until its first event has been taken, as a session can have hundreds of subagents."""
    first = list(islice(_read_file(path, Counter()), 1))
    yield from first
    yield from islice(_read_file(path, skipped), len(first), None)


def _projects() -> str:
    return os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"), "projects")


def _folder_name(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", path)
