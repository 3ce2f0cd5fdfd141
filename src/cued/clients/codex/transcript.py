"""Codex's rollout files. A subagent has a file of its own, which names its parent's session."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from cued.clients.codex.hooks import CLIENT
from cued.clients.payloads import MCP_SERVER, Fields, bounded, content, decoded, fields, number, paths, text
from cued.clients.plans import whole_plan
from cued.clients.rows import first_value, is_within, last_rows, read_rows, seconds
from cued.workspace.events import Event, ToolCall

_BOOKKEEPING = ("response_item", "token_usage_record", "world_state")
_RECENT_REPLIES = 20


def recognises(head: str) -> bool:
    return bool(re.search(r'"type"\s*:\s*"(?:session_meta|event_msg|response_item)"', head))


def read(path: str, skipped: Counter[str]) -> Iterator[Event]:
    here = Event("session-start", CLIENT, os.path.basename(path), "", 0.0, transcript=path)
    started = False
    for row in read_rows(path, skipped):
        kind, payload = row.get("type"), fields(row.get("payload"))
        if kind == "response_item" and payload.get("name") == "update_plan":
            plan = whole_plan(fields(decoded(payload.get("arguments"))).get("plan"), "step")
            yield here._replace(kind="post-tool", call=ToolCall("other", text(payload.get("call_id")), plan=plan))
        if kind in _BOOKKEEPING:
            continue
        here = here._replace(
            time=seconds(row.get("timestamp"), here.time), cwd=(paths(payload.get("cwd")) or (here.cwd,))[0]
        )
        if kind == "session_meta" and not started:  # a fork repeats its parent's as well
            here, started = _thread(here, payload), True
            yield here
        elif kind == "compacted":
            yield here._replace(kind="post-compaction")
            if summary := text(payload.get("message")).partition("\n")[2]:
                yield here._replace(kind="summary", text=summary)
        elif kind == "event_msg":
            yield from _message(here, payload)
        elif kind not in ("turn_context", "session_meta"):
            skipped["unknown"] += 1


def replies(event: Event) -> list[str]:
    items = (fields(fields(row.get("payload")).get("item")) for row in last_rows(event.transcript, '"AgentMessage"'))
    said = (content(item.get("content")) for item in items if item.get("type") == "AgentMessage")
    return list(islice(filter(None, said), _RECENT_REPLIES))[::-1]


def find(root: str) -> list[str]:
    sessions = os.path.join(os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex"), "sessions")
    files = (os.path.join(up, name) for up, _, names in os.walk(sessions) for name in names if name.endswith(".jsonl"))
    return sorted(path for path in files if is_within(fields(first_value(path, "payload")).get("cwd"), root))


def _thread(here: Event, meta: Fields) -> Event:
    thread = text(meta.get("id")) or here.session
    session = text(meta.get("session_id")) or thread
    if thread == session:
        return here._replace(session=session)
    return here._replace(kind="subagent-start", session=session, agent=thread)


def _message(here: Event, payload: Fields) -> Iterator[Event]:
    if payload.get("type") == "task_complete":
        said = text(payload.get("last_agent_message"))
        yield here._replace(kind="subagent-stop" if here.agent else "stop", text=said)
    item = fields(payload.get("item")) if payload.get("type") == "item_completed" else {}
    if item.get("type") == "UserMessage" and not here.agent:
        said = content(item.get("content"))
        yield here._replace(kind="prompt", text=said, typed=True)
    elif call := _call(item):
        yield here._replace(kind="post-tool", call=call, cwd=_folder(text(item.get("cwd"))) or here.cwd)


def _call(item: Fields) -> ToolCall | None:
    kind, call_id, failed = item.get("type"), text(item.get("id")), item.get("status") in ("failed", "declined")
    if kind == "CommandExecution":
        code, output = number(item.get("exit_code")), bounded(text(item.get("aggregated_output")))
        command = _command(item.get("command"))
        return ToolCall("run", call_id, command=command, output=output, exit_code=code, failed=failed and code is None)
    if kind == "FileChange":
        changes = fields(item.get("changes"))
        moved = (fields(change).get("move_path") for change in changes.values())
        return ToolCall("edit", call_id, paths(*changes, *moved), output=text(item.get("stdout")), failed=failed)
    if kind == "CollabAgentToolCall" and item.get("tool") == "spawn_agent":
        return ToolCall("delegate", call_id, query=text(item.get("prompt")), failed=failed)
    if kind == "McpToolCall":
        output = bounded(content(fields(item.get("result")).get("content")))
        return ToolCall("other", call_id, output=output, failed=failed, own=item.get("server") == MCP_SERVER)
    return None


def _command(words: object) -> str:
    """What the model wrote, without the shell that Codex put around it."""
    match words:
        case [_, "-c" | "-lc", str(script)]:
            return script
        case list():
            return shlex.join(map(text, words))
    return text(words)


def _folder(place: str) -> str:
    return "".join(paths(unquote(place.removeprefix("file://")) if place.startswith("file://") else place))
