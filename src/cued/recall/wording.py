"""How stored text, commands, lists and times read in a brief."""

from collections.abc import Sequence

from cued.recall.render import inert
from cued.workspace.text import timestamp

_LONGEST = 400


def plain(text: str, limit: int = _LONGEST) -> str:
    line = inert(text)
    return line if len(line) <= limit else line[: limit - 1] + "…"


def quoted(text: str, limit: int = _LONGEST) -> str:
    """Someone's words, which cannot close their own quotation marks."""
    return "“" + plain(text, limit).replace("“", '"').replace("”", '"') + "”"


def code(command: str) -> str:
    return "`" + plain(command).replace("`", "'") + "`"


def listed(names: Sequence[str], most: int = 8) -> str:
    shown = ", ".join(plain(name, 160) for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def when(moment: float) -> str:
    stamp = timestamp(moment)
    return f"{stamp[:10]} {stamp[11:16]} UTC"
