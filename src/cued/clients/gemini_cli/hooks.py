"""Gemini CLI's hook payloads, and the replies that it accepts."""

import binascii
import json
import os
import time
from collections.abc import Mapping

from cued.clients.gemini_cli import tools, traces
from cued.clients.kept import kept
from cued.clients.payloads import Fields, content, fields, paths, text
from cued.session.ledger import Session
from cued.workspace.events import Event, EventKind, Reply
from cued.workspace.paths import find_workspace

# PreCompress is of no use: it fires before every request to the model, and its output reaches no one.
KINDS: dict[str, EventKind] = {
    "SessionStart": "session-start",
    "BeforeAgent": "prompt",
    "BeforeTool": "pre-tool",
    "AfterTool": "post-tool",
    "AfterAgent": "stop",
    "SessionEnd": "session-end",
}
_NO_REPLY = "[no response text]"


def events(payload: Fields, environ: Mapping[str, str]) -> list[Event]:
    kind, session = KINDS.get(text(payload.get("hook_event_name"))), paths(payload.get("session_id"))
    if not kind or not session:
        return []
    cwd = (paths(payload.get("cwd")) or (os.getcwd(),))[0]
    transcript = "".join(paths(payload.get("transcript_path")))
    # Context at a session's start would cost a later resume its first prompt, so the opening notes wait.
    event = Event(kind, tools.CLIENT, session[0], cwd, time.time(), accepts_context=False, transcript=transcript)
    with kept(event) as slots:
        if kind == "session-start":
            slots.put("turn", {"since": text(payload.get("timestamp"))})
            return [event._replace(resumed=payload.get("source") == "resume")]
        if kind == "prompt":
            _begin_turn(slots, event, tools.own_words(text(payload.get("prompt"))))
        turn = slots.get("turn", {})
        event = event._replace(attended=bool(turn.get("entered")))
        detailed = _in_detail(event, payload, turn)
        return [*_compression(slots, event), *_subagent_start(slots, event, detailed.agent), detailed]


def respond(event: Event, reply: Reply) -> str:
    answer: Fields = {"systemMessage": reply.notice} if reply.notice else {}
    if reply.context and event.accepts_context:
        name = next(name for name, kind in KINDS.items() if kind == event.kind)
        answer["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": reply.context}
    if reply.deny and event.kind == "pre-tool":
        answer |= {"decision": "deny", "reason": reply.deny}
    if reply.ask and event.kind == "stop":
        answer |= {"decision": "block", "reason": reply.ask}
        with kept(event) as slots:  # the question comes back as a prompt, with nothing to tell it from the user's
            slots.put("turn", slots.get("turn", {}) | {"asked": _mark(reply.ask)})
    return json.dumps(answer) if answer else ""


def _begin_turn(slots: Session, event: Event, prompt: str) -> None:
    before = slots.get("turn", {})
    since = before.get("since", "")
    entry = traces.last_typed(event.transcript, event.session, since) if event.transcript else {}
    entered = text(entry.get("timestamp"))
    continued = before.get("asked") == _mark(prompt) or bool(entered and entered == before.get("entered"))
    expanded = text(entry.get("message")).startswith("/")  # a custom command's text is its author's, not the user's
    slots.put(
        "turn", {"since": since, "entered": entered, "continued": continued, "typed": not (continued or expanded)}
    )


def _compression(slots: Session, event: Event) -> list[Event]:
    """No event follows a compression, so the next hook reports it."""
    summary = traces.new_summary(slots, event.transcript) if find_workspace(event.cwd).is_set_up else None
    if summary is None:
        return []
    return [event._replace(kind="summary", text=summary), event._replace(kind="post-compaction")]


def _subagent_start(slots: Session, event: Event, agent: str) -> list[Event]:
    """No event announces a subagent, so its first tool call does."""
    name = f"started:{agent}"
    is_first = agent and not slots.get(name) and slots.add(name) == 1
    return [event._replace(kind="subagent-start", agent=agent)] if is_first else []


def _in_detail(event: Event, payload: Fields, turn: Fields) -> Event:
    if event.kind == "prompt":
        return event._replace(
            text=tools.own_words(text(payload.get("prompt"))), typed=turn["typed"], accepts_context=True
        )
    if event.kind == "stop":
        # The client's own flag is false again once the continuation has called a tool.
        continued = bool(turn.get("continued")) or payload.get("stop_hook_active") is True
        return event._replace(text=text(payload.get("prompt_response")).removesuffix(_NO_REPLY), continued=continued)
    return event if event.kind == "session-end" else _tool_event(event, payload)


def _tool_event(event: Event, payload: Fields) -> Event:
    name, arguments = text(payload.get("tool_name")), fields(payload.get("tool_input"))
    call = tools.requested(name, arguments)
    if event.kind == "post-tool":
        response = fields(payload.get("tool_response"))
        shown = content(response.get("llmContent"))
        call = tools.finished(call, shown, response.get("returnDisplay"), failed=bool(response.get("error")))
    return event._replace(
        call=call,
        cwd=tools.folder_of(call, arguments, event.cwd),
        agent=traces.calling_agent(event.transcript, event.session, name, arguments) if event.transcript else "",
        accepts_context=event.kind == "post-tool" and not call.failed,
    )


def _mark(words: str) -> int:
    """Enough to know a text again without storing it."""
    return binascii.crc32(words.strip().encode("utf-8", "replace"))
