"""Taking values out of a client's JSON, where any of them may be absent or of another type."""

from typing import Any

from cued.workspace.events import ToolCall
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


def fileless_call(call: ToolCall, arguments: Fields, searched: str) -> ToolCall:
    """Fills in a command, search or delegation. Clients name these arguments alike, but for the folder `searched`."""
    if call.action == "run":
        return call._replace(command=text(arguments.get("command")))
    if call.action == "search":
        return call._replace(paths=paths(arguments.get(searched)), query=text(arguments.get("pattern")))
    return call._replace(query=text(arguments.get("prompt"))) if call.action == "delegate" else call
