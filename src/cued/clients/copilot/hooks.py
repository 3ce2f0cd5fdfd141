"""Copilot CLI's hook payloads, and the replies that it accepts."""

import os
import time
from collections.abc import Mapping

from cued.clients.copilot import log, tools
from cued.clients.kept import Kept, kept, mark_of
from cued.clients.payloads import Fields, fields, paths, text
from cued.workspace.events import Event, EventKind, Reply
from cued.workspace.lean import json
from cued.workspace.paths import find_workspace
from cued.workspace.tuples import NamedTuple

# A payload does not name its event. The first of these fields that it has tells which it is.
_TELLING_FIELDS: dict[str, EventKind] = {
    "toolResult": "post-tool",
    "error": "post-tool",
    "toolName": "pre-tool",
    "prompt": "prompt",
    "source": "session-start",
    "response": "subagent-stop",
    "stopReason": "stop",
    "agentName": "subagent-start",
    "trigger": "pre-compaction",
    "reason": "session-end",
}
_TAKE_NO_CONTEXT = ("pre-compaction", "stop", "subagent-stop", "session-end")


class CopilotSession(NamedTuple):
    attended: bool | None = None  # None until the log has said
    compacting_since: float = 0.0
    asked: str = ""  # the mark of cued's question at the last stop


def events(payload: Fields, environ: Mapping[str, str]) -> list[Event]:
    kind = next((kind for field, kind in _TELLING_FIELDS.items() if field in payload), None)
    session, agent = paths(payload.get("parentAgentId"), payload.get("sessionId")), text(payload.get("agentId"))
    # VS Code runs these hooks too, and names the event. A subagent's task and its stop are each reported twice.
    is_foreign = "hook_event_name" in payload or "hookEventName" in payload
    if not kind or not session or is_foreign or (agent and kind in ("prompt", "stop")):
        return []
    event = Event(
        kind,
        tools.CLIENT,
        session[0],
        cwd=(paths(payload.get("cwd")) or (os.getcwd(),))[0],
        time=time.time(),
        agent=agent,
        text=text(payload.get("response")),
        resumed=payload.get("source") == "resume",
        continued=payload.get("stop_hook_active") is True,
        accepts_context=kind not in _TAKE_NO_CONTEXT,
        transcript="".join(paths(payload.get("transcriptPath"))) or log.path_of(session[0]),
    )
    with kept(event) as memory:
        state = _caught_up(memory, event)
        event = _in_detail(event._replace(attended=bool(state.attended)), payload, state)
        return [*_compaction(memory, event, state), event]


def respond(event: Event, reply: Reply) -> str:
    answer: Fields = {"additionalContext": reply.context} if reply.context and event.accepts_context else {}
    if reply.deny and event.kind == "pre-tool":
        answer |= {"permissionDecision": "deny", "permissionDecisionReason": reply.deny}
    if reply.ask and event.kind == "stop":
        answer |= {"decision": "block", "reason": reply.ask}
        with kept(event) as memory:  # the question comes back as a prompt, with nothing to tell it from the user's
            memory.save(memory.load(CopilotSession)._replace(asked=mark_of(reply.ask)))
    # A line of this form is shown to the user, and is no part of the answer.
    shown = {"type": "progress", "message": reply.notice} if reply.notice else {}
    return "\n".join(json.dumps(part) for part in (shown, answer) if part)


def _caught_up(memory: Kept, event: Event) -> CopilotSession:
    before = state = memory.load(CopilotSession)
    if event.kind == "session-start":
        state = CopilotSession()
    elif event.kind == "pre-compaction" and not event.agent:
        state = state._replace(compacting_since=event.time)
    elif state.attended is None and event.kind in ("post-tool", "stop"):
        state = state._replace(attended=log.is_attended(event.transcript))
    if state != before:
        memory.save(state)
    return state


def _in_detail(event: Event, payload: Fields, state: CopilotSession) -> Event:
    if event.kind == "prompt":
        said = text(payload.get("prompt"))
        words = tools.typed_words(said)
        return event._replace(text=words or said, typed=bool(words) and mark_of(said) != state.asked)
    if event.kind == "stop" and find_workspace(event.cwd).is_set_up:
        return event._replace(text=log.final_answer(event.transcript))
    if event.kind not in ("pre-tool", "post-tool"):
        return event
    name, arguments = text(payload.get("toolName")), payload.get("toolArgs")
    call = tools.requested(name, arguments)
    if event.kind == "post-tool":
        result = fields(payload.get("toolResult"))
        failed = "error" in payload or result.get("resultType") not in (None, "success")
        call = tools.finished(call, text(payload.get("error") or result.get("textResultForLlm")), failed, event.cwd)
        if tools.writes_plan(name, arguments) and not failed:
            call = call._replace(plan=tools.stored_plan(event.transcript))
    return event._replace(call=call)


def _compaction(memory: Kept, event: Event, state: CopilotSession) -> list[Event]:
    """It runs beside the work and no event follows it, so the first hook that finds it in the log reports it."""
    if not state.compacting_since or event.agent or event.kind == "pre-compaction":
        return []
    outcome = log.compaction_after(event.transcript, state.compacting_since)
    if outcome is None or not memory.mark(f"compacted {event.session} {state.compacting_since}"):
        return []
    memory.save(state._replace(compacting_since=0.0))
    unheard = event._replace(call=None, text="", typed=False, accepts_context=False)
    summary = unheard._replace(kind="summary", text=text(outcome.get("summaryContent")))
    return [summary, unheard._replace(kind="post-compaction")] if outcome.get("success") else []
