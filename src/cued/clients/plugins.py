"""The reply that cued's own plugins take."""

from cued.workspace.events import Event, Reply
from cued.workspace.lean import json


def respond(event: Event, reply: Reply) -> str:
    """The parts of the reply that the plugin is to act on."""
    parts = {
        "context": reply.context if event.accepts_context else "",
        "deny": reply.deny if event.kind == "pre-tool" else "",
        "ask": reply.ask if event.kind == "stop" and event.attended else "",
        "notice": reply.notice,
    }
    return json.dumps({name: part for name, part in parts.items() if part}) if any(parts.values()) else ""
