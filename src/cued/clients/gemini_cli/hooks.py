"""Gemini CLI's hook payloads, and the replies that it accepts."""

import os
import time
from collections.abc import Mapping

from cued.clients.gemini_cli import tools, traces
from cued.clients.kept import Kept, kept, mark_of
from cued.clients.payloads import Fields, content, fields, paths, text
from cued.workspace.events import Event, EventKind, Reply
from cued.workspace.lean import json
from cued.workspace.paths import find_workspace
from cued.workspace.tuples import NamedTuple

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


class GeminiTurn(NamedTuple):
    since: str = ""  # when this run of the client began
    entered: str = ""  # when its input box was last used
    continued: bool = False
    typed: bool = False
    asked: str = ""  # the mark of cued's question at the last stop


def events(payload: Fields, environ: Mapping[str, str]) -> list[Event]:
    kind, session = KINDS.get(text(payload.get("hook_event_name"))), paths(payload.get("session_id"))
    if not kind or not session:
        return []
    cwd = (paths(payload.get("cwd")) or (os.getcwd(),))[0]
    transcript = "".join(paths(payload.get("transcript_path")))
    # Context at a session's start would cost a later resume its first prompt, so the opening notes wait.
    event = Event(kind, tools.CLIENT, session[0], cwd, time.time(), accepts_context=False, transcript=transcript)
    with kept(event) as memory:
        if kind == "session-start":
            memory.save(GeminiTurn(since=text(payload.get("timestamp"))))
            return [event._replace(resumed=payload.get("source") == "resume")]
        if kind == "prompt":
            _begin_turn(memory, event, tools.own_words(text(payload.get("prompt"))))
        turn = memory.load(GeminiTurn)
        event = event._replace(attended=bool(turn.entered))
        detailed = _in_detail(event, payload, turn)
        return [*_compression(memory, event), *_unannounced(memory, detailed), detailed]


def respond(event: Event, reply: Reply) -> str:
    answer: Fields = {"systemMessage": reply.notice} if reply.notice else {}
    if reply.context and event.accepts_context:
        name = next(name for name, kind in KINDS.items() if kind == event.kind)
        answer["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": reply.context}
    if reply.deny and event.kind == "pre-tool":
        answer |= {"decision": "deny", "reason": reply.deny}
    if reply.ask and event.kind == "stop":
        answer |= {"decision": "block", "reason": reply.ask}
        with kept(event) as memory:  # the question comes back as a prompt, with nothing to tell it from the user's
            memory.save(memory.load(GeminiTurn)._replace(asked=mark_of(reply.ask)))
    return json.dumps(answer) if answer else ""


def _begin_turn(memory: Kept, event: Event, prompt: str) -> None:
    before = memory.load(GeminiTurn)
    entry = traces.last_typed(event.transcript, event.session, before.since) if event.transcript else {}
    entered = text(entry.get("timestamp"))
    continued = before.asked == mark_of(prompt) or bool(entered and entered == before.entered)
    # A custom command's text is its author's, not the user's, unless it only repeats the typed line.
    typed_line = text(entry.get("message"))
    expanded = typed_line.startswith("/") and mark_of(typed_line) != mark_of(prompt)
    memory.save(GeminiTurn(before.since, entered, continued, typed=not (continued or expanded)))


def _compression(memory: Kept, event: Event) -> list[Event]:
    """No event follows a compression, so the next hook reports it."""
    summary = traces.new_summary(memory, event.transcript) if find_workspace(event.cwd).is_set_up else None
    if summary is None:
        return []
    return [event._replace(kind="summary", text=summary), event._replace(kind="post-compaction")]


def _unannounced(memory: Kept, event: Event) -> list[Event]:
    """No event announces a subagent. It starts with its first result that takes context, and ends with its report."""
    call = event.call
    if not call or not event.accepts_context:
        return []
    if event.agent and memory.mark(f"started {event.session} {event.agent}"):
        task = traces.task_of(event.transcript, event.session, event.agent)
        return [event._replace(kind="subagent-start", call=None, text=task)]
    if call.action == "delegate" and (agent := traces.agent_given(event.transcript, event.session, call.query)):
        return [event._replace(kind="subagent-stop", call=None, agent=agent, text=call.output, accepts_context=False)]
    return []


def _in_detail(event: Event, payload: Fields, turn: GeminiTurn) -> Event:
    if event.kind == "prompt":
        return event._replace(text=tools.own_words(text(payload.get("prompt"))), typed=turn.typed, accepts_context=True)
    if event.kind == "stop":
        # The client's own flag is false again once the continuation has called a tool.
        continued = turn.continued or payload.get("stop_hook_active") is True
        return event._replace(text=_final_answer(event, payload), continued=continued)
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


def _final_answer(event: Event, payload: Fields) -> str:
    """The payload joins all that the model said in the turn. The chat log shows where its last message begins."""
    said = text(payload.get("prompt_response")).removesuffix(_NO_REPLY)
    last = traces.last_reply(event.transcript).strip()
    return last if last and said.rstrip().endswith(last) else said
