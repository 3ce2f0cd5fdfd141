"""The words that the shell would make of a piece of syntax, as far as that is known without running anything."""

from collections.abc import Mapping

from cued.code.bindings import Node
from cued.shell.grammar import text_of

_MOST_ALTERNATIVES = 64
_LONGEST_WORD = 200_000  # `a=$a$a`, repeated, doubles each time
_C_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\", "'": "'", '"': '"'}
_QUOTED_ESCAPES = {"\n": "", "\\": "\\", '"': '"', "$": "$", "`": "`"}
_SUBSTITUTIONS = {"pwd": "PWD", "git rev-parse --show-toplevel": "(root)"}


class Unknown(str):
    """A word with an expansion whose value is not known. It is kept as written, and never taken for a path."""


class Glob(str):
    """A word that stands for the files that it matches."""


def expand(node: Node, variables: Mapping[str, str]) -> list[str]:
    """One word, or several if braces or an unquoted variable make several."""
    word = value(node, variables)
    if isinstance(word, Unknown):
        return [word]
    if node.type in ("simple_expansion", "expansion"):
        return [type(word)(part) for part in word.split()]
    if node.type == "concatenation" and any(child.text == b"{" for child in node.children):
        return [type(word)(part) for part in _alternatives(word)]
    return [word]


def value(node: Node, variables: Mapping[str, str]) -> str:
    kind, text = node.type, text_of(node)
    if kind == "word":
        if text == "~" or text.startswith("~/"):
            text = variables["HOME"] + text[1:]
        return Glob(_unescape(text)) if "*" in text or "?" in text or text == "[" else _unescape(text)
    if kind == "raw_string":
        return text[1:-1]
    if kind == "ansi_c_string":
        return _unescape(text[2:-1], _C_ESCAPES)
    if kind == "string":
        return _quoted(node, variables)
    if kind in ("concatenation", "command_name"):
        return _joined([value(child, variables) for child in node.children])
    if kind in ("simple_expansion", "expansion"):
        return variables.get(text.strip("${} "), Unknown(text))
    if kind == "command_substitution":
        return variables.get(_SUBSTITUTIONS.get(text.strip("$()` "), ""), Unknown(text))
    return Unknown(text) if node.named_child_count else text


def _quoted(node: Node, variables: Mapping[str, str]) -> str:
    # By position, because the grammar leaves line breaks and a lone `$` out of the string's parts.
    source, parts, done = node.text or b"", [], 1
    for child in node.named_children:
        if child.type != "string_content":
            own = child.text or b""
            start = child.end_byte - node.start_byte - len(own.lstrip())
            parts += [_unescape(source[done:start].decode("utf-8", "replace"), _QUOTED_ESCAPES)]
            parts += [value(child, variables)]
            done = child.end_byte - node.start_byte
    return _joined([*parts, _unescape(source[done:-1].decode("utf-8", "replace"), _QUOTED_ESCAPES)])


def _joined(parts: list[str]) -> str:
    if sum(map(len, parts)) > _LONGEST_WORD:
        return Unknown("…")
    kinds = set(map(type, parts))
    return (Unknown if Unknown in kinds else Glob if Glob in kinds else str)("".join(parts))


def _unescape(text: str, escapes: Mapping[str, str] | None = None) -> str:
    """Take out backslashes: all of them, or those before the characters in `escapes`."""
    if "\\" not in text:
        return text
    pieces, done = [], 0
    while (at := text.find("\\", done)) >= 0:
        escaped = text[at + 1 : at + 2]
        pieces += [text[done:at], escaped.strip("\n") if escapes is None else escapes.get(escaped, "\\" + escaped)]
        done = at + 2
    return "".join(pieces) + text[done:]


def _alternatives(word: str) -> list[str]:
    """`src/{a,b}.py` as two words."""
    found, rest = [""], word
    while True:
        before, _, opened = rest.partition("{")
        inside, closed, after = opened.partition("}")
        choices = inside.split(",") if "," in inside else [f"{{{inside}}}"]
        if not closed or len(found) * len(choices) > _MOST_ALTERNATIVES:
            return [start + rest for start in found]
        found, rest = [start + before + choice for start in found for choice in choices], after
