"""Where a symbol is really defined: apart from its declarations, and in a language that has no grammar here."""

import re
from collections.abc import Sequence

from cued.code.outline import Symbol

_LONGEST_DECLARATION = 40  # lines
_DECLARATION = re.compile(r"\s*(?:extern\b|typedef\s+(?:struct|union|enum)\b)")
_DEFINITION = re.compile(
    r"[ \t]*(?:(?:@\w+|[a-z]+)(?:\(\w+\))? +){0,4}?"
    r"(?:(?P<type>class|struct|enum|trait|object|protocol|interface|actor|defmodule|defprotocol|module)"
    r"|def|defp|defmacrop?|func|function|fn|sub|proc) +(?P<name>[^\W\d][\w.:]*[\w?!])"
    r"(?= *(?:[(<\[{:=]|$)|,? (?:do|extends|where)\b)"
)
_ONLY_PROMISED = re.compile(r"(?:\w+ )*(?:declare|expect) \w")
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_EMPTY_DEFAULT = re.compile(r"= *\{ *\}(?= *[,)])")
_CLOSING = re.compile(r"\s*(?:[})\]]|end\b)")


def has_body(symbol: Symbol, lines: Sequence[str]) -> bool:
    """False for a prototype, an `extern` variable and the like."""
    if _ONLY_PROMISED.match("".join(lines[symbol.line - 1 : symbol.line]).lstrip()):
        return False
    if symbol.last_line - symbol.first_line > _LONGEST_DECLARATION:
        return True
    text = _EMPTY_DEFAULT.sub("", _COMMENT.sub("", "\n".join(lines[symbol.first_line - 1 : symbol.last_line])))
    if "{" in text or "=>" in text or not text.rstrip().endswith(";"):
        return True
    return symbol.kind not in ("function", "method", "constructor") and not _DECLARATION.match(text)


def defining_part(symbol: Symbol, lines: Sequence[str]) -> Symbol:
    """Without its prototypes, which may stand thousands of lines above it."""
    if len(symbol.spans) == 1:
        return symbol
    spans = tuple(s for s in symbol.spans if has_body(symbol._replace(first_line=s[0], last_line=s[1]), lines))
    if not spans or spans == symbol.spans:
        return symbol
    (first, last), name = spans[0], symbol.name.rpartition(".")[2]
    line = next((number for number, text in enumerate(lines[first - 1 : last], first) if name in text), first)
    return symbol._replace(first_line=first, last_line=max(spans)[1], line=line, spans=spans)


def guess_symbols(lines: Sequence[str]) -> list[Symbol]:
    """By keywords and indentation. That is good enough to cut a file for searching, but not to anchor or trace."""
    found: list[Symbol] = []
    unclosed: list[tuple[int, str, str, int]] = []  # indentation, name, kind, first line
    previous = 0
    for number, line in enumerate([*lines, "."], 1):
        if not (text := line.lstrip()):
            continue
        indentation = len(line) - len(text)
        goes_on = text == "{" or (text[0] == ")" and not text.rstrip().endswith((")", ";")))
        while unclosed and indentation + goes_on <= unclosed[-1][0]:
            depth, name, kind, first = unclosed.pop()
            last = number if depth == indentation and _CLOSING.match(line) else previous
            found.append(Symbol(name, kind, first, last, first, "", ((first, last),)))
        if match := _DEFINITION.match(line[:200]):
            name = f"{unclosed[-1][1]}.{match['name']}" if unclosed else match["name"]
            unclosed.append((indentation, name[-200:], "class" if match["type"] else "function", number))
        previous = number
    return found
