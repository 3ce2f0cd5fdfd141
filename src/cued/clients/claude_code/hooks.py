"""Claude Code's hook payloads, and the replies that it accepts."""

import os
import time
from collections.abc import Mapping

from cued.clients.claude_code import tools
from cued.clients.payloads import Fields, fields, paths, records, text
from cued.workspace.events import Event, EventKind, Reply, ToolCall
from cued.workspace.lean import json

CLIENT = "claude-code"
KINDS: dict[str, EventKind] = {
    "SessionStart": "session-start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "pre-tool",
    "PostToolUse": "post-tool",
    "PostToolUseFailure": "post-tool",
    "SubagentStart": "subagent-start",
    "SubagentStop": "subagent-stop",
    "PreCompact": "pre-compaction",
    "PostCompact": "summary",
    "Stop": "stop",
    "SessionEnd": "session-end",
}
# Context at either stop would start another turn, whose reply replaces the answer.
_TAKE_NO_CONTEXT = ("summary", "stop", "subagent-stop", "session-end")


def events(payload: Fields, environ: Mapping[str, str]) -> list[Event]:
    name, session = text(payload.get("hook_event_name")), text(payload.get("session_id"))
    if name not in KINDS or not session or _is_foreign(payload, environ):
        return []
    if name == "SubagentStop" and payload.get("agent_type") == "":  # the summariser of a compaction
        return []
    source, agent = payload.get("source"), text(payload.get("agent_id"))
    kind = "post-compaction" if name == "SessionStart" and source == "compact" else KINDS[name]
    said = text(payload.get("prompt") or payload.get("last_assistant_message"))
    event = Event(
        kind,
        CLIENT,
        session,
        cwd=(paths(payload.get("cwd")) or (os.getcwd(),))[0],
        time=time.time(),
        agent=agent,
        call=_call(name, payload) if kind in ("pre-tool", "post-tool") else None,
        text=summary_of(text(payload.get("compact_summary"))) if kind == "summary" else said,
        typed=kind == "prompt",
        resumed=kind == "session-start" and source in ("resume", "fork"),
        attended=_is_attended(environ),
        continued=payload.get("stop_hook_active") is True,
        accepts_context=kind not in _TAKE_NO_CONTEXT,
        transcript=text(payload.get("agent_transcript_path") or payload.get("transcript_path")),
    )
    if kind == "pre-tool" and event.call and event.call.own:
        from cued.clients.mcp_calls import announce

        announce(event)
    _note_schedules(event, payload)
    return [event._replace(typed=False) if event.typed and _was_scheduled(event) else event]


def respond(event: Event, reply: Reply) -> str:
    if event.kind == "session-end":
        return ""
    if event.kind == "pre-compaction" and reply.context:
        return reply.context
    specific = {}
    if context := reply.ask if event.kind == "stop" else reply.context if event.accepts_context else "":
        specific["additionalContext"] = context
    if reply.deny and event.kind == "pre-tool":
        specific |= {"permissionDecision": "deny", "permissionDecisionReason": reply.deny}
    answer: Fields = {"hookSpecificOutput": {"hookEventName": _hook_name(event), **specific}} if specific else {}
    if reply.notice:
        answer["systemMessage"] = reply.notice
    return json.dumps(answer) if answer else ""


def summary_of(reply: str) -> str:
    """The part of the summariser's reply that the next window keeps."""
    return reply.rpartition("<summary>")[2].partition("</summary>")[0].strip()


def _note_schedules(event: Event, payload: Fields) -> None:
    """A prompt that the model schedules for itself comes back exactly like a typed one, even in a later session."""
    schedules = records(payload.get("session_crons"))
    if payload.get("tool_name") in tools.SCHEDULERS:
        schedules.append(fields(payload.get("tool_input")))
    if schedules:
        from cued.clients.kept import kept

        with kept(event) as memory:
            for schedule in schedules:
                memory.mark(f"scheduled {text(schedule.get('prompt'))}")


def _was_scheduled(prompt: Event) -> bool:
    from cued.clients.kept import has_kept_any, kept

    if not has_kept_any(prompt):
        return False
    with kept(prompt) as memory:
        return memory.is_marked(f"scheduled {prompt.text}")


def _call(name: str, payload: Fields) -> ToolCall:
    arguments = fields(payload.get("tool_input"))
    call = tools.requested(text(payload.get("tool_name")), arguments, text(payload.get("tool_use_id")))
    if name == "PostToolUseFailure":
        error = text(payload.get("error"))
        return call._replace(failed=True) if payload.get("is_interrupt") else tools.failed(call, error)
    return tools.succeeded(call, payload.get("tool_response")) if name == "PostToolUse" else call


def _hook_name(event: Event) -> str:
    if event.call and (event.call.failed or event.call.exit_code):
        return "PostToolUseFailure"
    return next((name for name, kind in KINDS.items() if kind == event.kind), "SessionStart")


def _is_foreign(payload: Fields, environ: Mapping[str, str]) -> bool:
    """Cursor and Copilot also run the hooks in Claude Code's settings, with fields of their own."""
    if environ.get("CLAUDE_CODE_SESSION_ID") == payload["session_id"]:
        return False
    return any(key in payload for key in ("cursor_version", "conversation_id", "timestamp"))


def _is_attended(environ: Mapping[str, str]) -> bool:
    stated = environ.get("CLAUDE_CODE_SESSION_ATTENDED")
    return stated == "1" if stated else environ.get("CLAUDE_CODE_ENTRYPOINT") == "cli"
