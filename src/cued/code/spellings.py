"""One spelling for each literal that a formatter may write in several ways. The keys are captures of the queries."""

import re
from collections.abc import Callable

from tree_sitter import Node


def _unescape_quotes(text: str) -> str:
    return "\\\\".join(part.replace("\\'", "'").replace('\\"', '"') for part in text.split("\\\\"))


def _python_string(text: str, _: Node) -> str:
    quoted = text.lstrip("bBfFrRtTuU")
    prefix = set(text[: -len(quoted)].lower())
    width = 3 if quoted[:3] in ('"""', "'''") else 1
    body = quoted[width:-width]
    return "".join(sorted(prefix - {"u"})) + '"' + (body if "r" in prefix else _unescape_quotes(body))


def _number(text: str, _: Node) -> str:
    text = text.lower()
    if parts := re.fullmatch(r"([\d_]*)(\.[\d_]*)?(?:e\+?(-?[\d_]+))?([a-z]*)", text):
        whole, fraction, exponent, suffix = parts.groups("")
        return f"{whole or 0}{fraction.rstrip('0')}{exponent and 'e'}{exponent}{suffix}"
    return text


SPELLINGS: dict[str, Callable[[str, Node], str]] = {
    "verbatim": lambda text, _: text,
    "number": _number,
    "python_string": _python_string,
}
