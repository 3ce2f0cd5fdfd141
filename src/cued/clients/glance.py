"""A first look at a payload, for the gate: just enough of a plain read, edit or command to tell that it is silent.

Nothing may be imported here. A test holds this to what the adapters make of the same payloads.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_EDITS = ("Edit", "MultiEdit", "Write")
_SIGNALS = {
    ("claude-code", "PostToolUse", "Read"): "after-read",
    ("claude-code", "PreToolUse", "Bash"): "before-run",
    ("codex", "PreToolUse", "Bash"): "before-run",
    **{("claude-code", "PreToolUse", tool): "before-edit" for tool in _EDITS},
    **{("claude-code", "PostToolUse", tool): "after-edit" for tool in _EDITS},
}
_OF_OTHER_CLIENTS = ("cursor_version", "conversation_id", "timestamp")  # they run these hooks too
_LONGEST_OUTPUT = 100_000


class Glance:
    def __init__(self, client: str, signal: str, payload: "dict[str, Any]") -> None:
        self.client, self.signal = client, signal
        self.session: str = payload["session_id"]
        self.agent: str = payload.get("agent_id", "")
        self.cwd: str = payload["cwd"]
        self.call: str = payload.get("tool_use_id", "")
        self.command: str = payload["tool_input"]["command"] if signal == "before-run" else ""
        self.path: str = "" if signal == "before-run" else payload["tool_input"]["file_path"]
        self.lines: tuple[int, int | None] = (1, None)
        self.output = ""


def glance_at(client: str, payload: "dict[str, Any]") -> Glance | None:
    """None, or any exception, for a payload that is not quite plain."""
    signal = _SIGNALS.get((client, payload["hook_event_name"], payload["tool_name"]))
    if signal is None or any(key in payload for key in _OF_OTHER_CLIENTS):
        return None
    glance = Glance(client, signal, payload)
    if signal == "after-read":
        file = payload.get("tool_response", {}).get("file", {})
        first, count, total = (file.get(key, 0) for key in ("startLine", "numLines", "totalLines"))
        if first and count and total:
            glance.lines = (int(first), int(first + count - 1) if first + count - 1 < total else None)
        elif payload["tool_input"].keys() != {"file_path"}:
            return None
        glance.output = file.get("content", "")
    is_text = all(type(value) is str for value in (glance.session, glance.agent, glance.call, glance.output))
    return glance if is_text and (glance.path or glance.command) and len(glance.output) < _LONGEST_OUTPUT else None
