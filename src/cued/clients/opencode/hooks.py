"""What the plugin forwards: `{hook, input, output}` as OpenCode gave them, with what it knows of the session."""

import os
import time
from collections.abc import Mapping

from cued.clients.opencode import tools
from cued.clients.payloads import Fields, fields, paths, records, text
from cued.clients.plugins import respond
from cued.workspace.events import Event, EventKind

__all__ = ["events", "respond"]


def events(payload: Fields, environ: Mapping[str, str]) -> list[Event]:
    hook, given, output = text(payload.get("hook")), fields(payload.get("input")), fields(payload.get("output"))
    base = _base(payload, environ)
    if not base.session:
        return []
    if hook.startswith("event:"):
        return _announced(base, hook.removeprefix("event:"), payload)
    if hook == "chat.message":
        words = tools.own_words(output.get("parts"))
        # A slash command's text is its author's, not the user's.
        prompt = base._replace(text=words, typed=bool(words) and not base.agent and not payload.get("expanded"))
        resume = base._replace(kind="session-start", resumed=True, accepts_context=False)
        return [resume, prompt] if payload.get("resumed") and not base.agent else [prompt]
    if hook == "experimental.session.compacting":
        return [base._replace(kind="pre-compaction")]
    name, call_id = text(given.get("tool")), text(given.get("callID"))
    if hook == "tool.execute.before":
        return [tools.tool_event(base._replace(accepts_context=False), name, call_id, fields(output.get("args")))]
    if hook == "tool.execute.after":
        return [tools.tool_event(base, name, call_id, fields(given.get("args")), output)]
    return []


def database(environ: Mapping[str, str]) -> str:
    data = environ.get("XDG_DATA_HOME") or os.path.expanduser(os.path.join("~", ".local", "share"))
    return os.path.join(data, "opencode", environ.get("OPENCODE_DB") or "opencode.db")


def _base(payload: Fields, environ: Mapping[str, str]) -> Event:
    """A subagent has a session of its own, which here becomes an agent of the outermost one."""
    given = fields(payload.get("input"))
    own = text(given.get("sessionID") or fields(given.get("properties")).get("sessionID"))
    lineage = records(payload.get("lineage")) or [{"id": own}]
    # `opencode run` forbids questions in the sessions that it starts, and exits before another turn could begin.
    rules = records(lineage[0].get("permission"))
    headless = any(rule.get("permission") == "question" and rule.get("action") == "deny" for rule in rules)
    return Event(
        "prompt",
        tools.CLIENT,
        session=text(lineage[0].get("id")),
        cwd=(paths(payload.get("directory")) or (os.getcwd(),))[0],
        time=time.time(),
        agent=text(lineage[-1].get("id")) if len(lineage) > 1 else "",
        attended=not headless and not payload.get("interrupted"),
        transcript=database(environ),
    )


def _announced(base: Event, name: str, payload: Fields) -> list[Event]:
    """The client waits for no answer to these."""
    unheard, said = base._replace(accepts_context=False), text(payload.get("said"))
    if name == "session.created":
        return [unheard._replace(kind="subagent-start" if base.agent else "session-start")]
    if name == "session.compacted":
        return [unheard._replace(kind="summary", text=said), base._replace(kind="post-compaction")]
    if name == "session.idle":
        kind: EventKind = "subagent-stop" if base.agent else "stop"
        return [unheard._replace(kind=kind, text=said, continued=payload.get("continued") is True)]
    part = fields(fields(fields(payload.get("input")).get("properties")).get("part"))
    state = fields(part.get("state"))
    if name == "message.part.updated" and state.get("status") == "error":
        failure = {"error": state.get("error")}
        return [
            tools.tool_event(
                unheard, text(part.get("tool")), text(part.get("callID")), fields(state.get("input")), failure
            )
        ]
    return []
