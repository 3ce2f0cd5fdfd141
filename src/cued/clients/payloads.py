"""Taking values out of a client's JSON, where any of them may be absent or of another type."""

import os

from cued.workspace.events import ToolCall
from cued.workspace.lean import json
from cued.workspace.lean.typing import Any
from cued.workspace.paths import LONGEST_PATH
from cued.workspace.text import well_formed

Fields = dict[str, Any]

MCP_SERVER = "cued"
# More than any client shows its model of one result, so counting the tokens of what is kept gives the real cost.
OUTPUT_LIMIT = 120_000


def text(value: object) -> str:
    return well_formed(value) if isinstance(value, str) else ""


def number(value: object) -> int | None:
    return value if isinstance(value, int) and not isinstance(value, bool) else None


def fields(value: object) -> Fields:
    return value if isinstance(value, dict) else {}


def records(value: object) -> list[Fields]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def decoded(stored: object) -> object:
    """A value that may be given as JSON text. None if that text is no JSON."""
    try:
        return json.loads(stored) if isinstance(stored, str | bytes) else stored
    except (ValueError, RecursionError):
        return None


def strings(value: object) -> list[str]:
    """Every text in a JSON value, in order."""
    if isinstance(value, dict | list):
        return [found for item in (value.values() if isinstance(value, dict) else value) for found in strings(item)]
    return [text(value)] if text(value) else []


def content(value: object) -> str:
    """The text of a message, which is either a string or a list of parts."""
    return text(value) or "\n".join(filter(None, (text(part.get("text")) for part in records(value))))


def paths(*values: object) -> tuple[str, ...]:
    """The values that can name a file. The system refuses a NUL, half of a surrogate pair, and a great length."""
    named = (value for value in values if isinstance(value, str) and value and "\0" not in value)
    return tuple(value for value in named if len(value) <= LONGEST_PATH and well_formed(value) == value)


def bounded(output: str) -> str:
    """A tool's output, without its middle if it is very long."""
    half = OUTPUT_LIMIT // 2
    return output if len(output) <= OUTPUT_LIMIT else f"{output[:half]}\n…\n{output[-half:]}"


def shell_command(value: object) -> str:
    """A command for the client's default shell, which on Windows is PowerShell."""
    if os.name != "nt":
        return text(value)
    from cued.clients.powershell import in_posix_spelling

    return in_posix_spelling(text(value))


def fileless_call(call: ToolCall, arguments: Fields, searched: str) -> ToolCall:
    """Fills in a command, search or delegation. Clients name these arguments alike, but for the folder `searched`."""
    if call.action == "run":
        return call._replace(command=shell_command(arguments.get("command")))
    if call.action == "search":
        return call._replace(paths=paths(arguments.get(searched)), query=text(arguments.get("pattern")))
    return call._replace(query=text(arguments.get("prompt"))) if call.action == "delegate" else call
