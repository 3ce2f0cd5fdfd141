"""What the plugin and the memory provider send, and the replies that they take."""

import os
import time
from collections.abc import Mapping

from cued.clients.hermes import tools
from cued.clients.kept import kept
from cued.clients.payloads import Fields, content, fields, number, paths, text
from cued.clients.plugins import respond
from cued.workspace.events import Event
from cued.workspace.paths import find_workspace
from cued.workspace.tuples import NamedTuple

__all__ = ["events", "respond"]


class PluginProcess(NamedTuple):
    id: int | None = None


def events(payload: Fields, environ: Mapping[str, str]) -> list[Event]:
    hook, session, said = payload.get("hook"), paths(payload.get("session_id")), content(payload.get("text"))
    if not session:
        return []
    base = Event(
        "session-start",
        tools.CLIENT,
        session[0],
        cwd=(paths(payload.get("cwd")) or (os.getcwd(),))[0],
        time=time.time(),
        agent="".join(paths(payload.get("agent"))),
        attended=payload.get("attended") is True,
        accepts_context=hook in ("prompt", "compacting") and not payload.get("unheard"),
        transcript="".join(os.path.join(home, "state.db") for home in paths(payload.get("home"))),
    )
    if hook in ("pre-tool", "post-tool"):
        return [_tool_event(base, payload)]
    if hook == "compacting":  # only a provider is told
        return [base._replace(kind="pre-compaction")]
    if _is_repeat(base, payload):
        return []
    if hook == "start":
        return [
            base._replace(kind="subagent-start") if base.agent else base._replace(resumed=bool(payload.get("resumed")))
        ]
    if hook == "prompt":
        return [tools.prompt_event(base, said, text(payload.get("platform")))]
    if hook == "compacted":
        return tools.compaction_events(base, said)
    if hook == "stop":
        stop = base._replace(kind="subagent-stop" if base.agent else "stop")
        return [stop._replace(text=said, continued=payload.get("continued") is True)]
    return [base._replace(kind="session-end")] if hook == "end" and not base.agent else []


def _is_repeat(base: Event, payload: Fields) -> bool:
    """Where the plugin serves a session, the provider in the same process has nothing to add."""
    this = PluginProcess(number(payload.get("process")))
    with kept(base) as memory:
        if payload.get("provider"):
            return this.id is not None and memory.load(PluginProcess) == this
        if payload.get("hook") in ("start", "prompt") and not base.agent:
            memory.save(this)
    return False


def _tool_event(base: Event, payload: Fields) -> Event:
    call_id, finished = text(payload.get("call")), payload["hook"] == "post-tool"
    # Without an id, the call was made by a script, and its result goes there rather than to the model.
    placed = base._replace(
        cwd=(paths(payload.get("folder")) or (base.cwd,))[0],
        accepts_context=finished and bool(call_id) and not payload.get("unheard"),
    )
    result = text(payload.get("result")) if finished else None
    event = tools.tool_event(placed, text(payload.get("tool")), call_id, fields(payload.get("args")), result)
    if event.call and event.call.paths and event.cwd != base.cwd and not find_workspace(event.cwd).is_set_up:
        # The shell has wandered off, but the file may still be the project's.
        named = tuple(os.path.join(event.cwd, path) for path in event.call.paths)
        return event._replace(cwd=base.cwd, call=event.call._replace(paths=named))
    return event
