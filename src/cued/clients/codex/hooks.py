"""Codex's hook payloads, and the replies that it accepts. One field that it does not know drops the whole reply."""

import os
import time
from collections.abc import Mapping

from cued.clients.payloads import MCP_SERVER, Fields, bounded, content, fields, number, paths, shell_command, text
from cued.clients.plans import whole_plan
from cued.clients.rows import first_row, last_rows
from cued.workspace.events import Event, EventKind, Reply, ToolCall
from cued.workspace.lean import json

CLIENT = "codex"
KINDS: dict[str, EventKind] = {
    "SessionStart": "session-start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "pre-tool",
    "PostToolUse": "post-tool",
    "SubagentStart": "subagent-start",
    "SubagentStop": "subagent-stop",
    "PreCompact": "pre-compaction",
    "Stop": "stop",
    "SessionEnd": "session-end",
}
OWN_TOOLS = f"mcp__{MCP_SERVER}__"

_TAKE_NO_CONTEXT = ("pre-compaction", "stop", "subagent-stop", "session-end")


def events(payload: Fields, environ: Mapping[str, str]) -> list[Event]:
    name, session = text(payload.get("hook_event_name")), text(payload.get("session_id"))
    if name not in KINDS or not session:
        return []
    source, agent = payload.get("source"), text(payload.get("agent_id"))
    kind = "post-compaction" if name == "SessionStart" and source == "compact" else KINDS[name]
    said = text(payload.get("prompt") or payload.get("last_assistant_message"))
    transcript = text(payload.get("agent_transcript_path") or payload.get("transcript_path"))
    event = Event(
        kind,
        CLIENT,
        session,
        cwd=(paths(payload.get("cwd")) or (os.getcwd(),))[0],
        time=time.time(),
        agent=agent,
        call=_call(payload, transcript, kind == "post-tool") if kind in ("pre-tool", "post-tool") else None,
        text=said,
        typed=kind == "prompt",
        resumed=kind == "session-start" and source in ("resume", "fork"),
        attended=kind in ("post-tool", "stop") and _is_attended(transcript),
        continued=payload.get("stop_hook_active") is True,
        accepts_context=kind not in _TAKE_NO_CONTEXT,
        transcript=transcript,
    )
    if kind == "pre-tool" and event.call and event.call.own:
        from cued.clients.mcp_calls import announce

        announce(event)
    return [event]


def respond(event: Event, reply: Reply) -> str:
    if event.kind == "session-end":
        return ""
    specific = {"additionalContext": reply.context} if reply.context and event.accepts_context else {}
    if reply.deny and event.kind == "pre-tool":
        specific |= {"permissionDecision": "deny", "permissionDecisionReason": reply.deny}
    name = next((name for name, kind in KINDS.items() if kind == event.kind), "SessionStart")
    answer: Fields = {"hookSpecificOutput": {"hookEventName": name, **specific}} if specific else {}
    if reply.ask and event.kind == "stop":
        answer |= {"decision": "block", "reason": reply.ask}
    if reply.notice:
        answer["systemMessage"] = reply.notice
    return json.dumps(answer) if answer else ""


def _call(payload: Fields, transcript: str, finished: bool) -> ToolCall:
    name, arguments = text(payload.get("tool_name")), fields(payload.get("tool_input"))
    response = payload.get("tool_response")
    output = bounded(text(response) or content(fields(response).get("content")))
    call = ToolCall("other", text(payload.get("tool_use_id")), output=output, own=name.startswith(OWN_TOOLS))
    if name == "Bash":
        exit_code = _exit_code(transcript, call.id) if finished and call.id else None
        return call._replace(action="run", command=shell_command(arguments.get("command")), exit_code=exit_code)
    if name == "apply_patch":
        from cued.shell.patches import patched_paths

        return call._replace(action="edit", paths=paths(*patched_paths(text(arguments.get("command")))))
    if name.endswith("spawn_agent"):
        return call._replace(action="delegate", query=text(arguments.get("message")))
    return call._replace(plan=whole_plan(arguments.get("plan"), "step")) if name == "update_plan" else call


def _exit_code(transcript: str, call_id: str) -> int | None:
    """The payload has none, but the transcript has it by the time the hook runs."""
    for row in last_rows(transcript, containing=call_id):
        item = fields(fields(row.get("payload")).get("item"))
        if item.get("id") == call_id:
            return number(item.get("exit_code"))
    return None


def _is_attended(transcript: str) -> bool:
    """Only the transcript's first row tells `codex exec`, where another turn would replace the answer."""
    return fields(first_row(transcript).get("payload")).get("source") in ("cli", "vscode")
