"""What cued's own plugins have in common: the reply that they take, and the settings that name the hook."""

import json

from cued.clients.payloads import fields, paths
from cued.workspace.events import Event, Reply


def respond(event: Event, reply: Reply) -> str:
    """The parts of the reply that the plugin is to act on."""
    parts = {
        "context": reply.context if event.accepts_context else "",
        "deny": reply.deny if event.kind == "pre-tool" else "",
        "ask": reply.ask if event.kind == "stop" and event.attended else "",
        "notice": reply.notice,
    }
    return json.dumps({name: part for name, part in parts.items() if part}) if any(parts.values()) else ""


def commands_in(settings: str) -> list[str]:
    """The `command` of a plugin's JSON settings, as a shell would take it."""
    import shlex

    from cued.clients.payloads import decoded

    command = fields(decoded(settings)).get("command")
    return [shlex.join(paths(*command))] if isinstance(command, list) else []
