"""The spellings of YAML, TOML, JSON and Markdown. See spellings.py."""

import re
from collections.abc import Callable

from cued.code.bindings import Node
from cued.code.spellings import Spelling, dedented

# Unquoted, some version of YAML reads these as other than text.
_YAML_VALUE = r"(?i)[-+.]?\d[\da-f_:.+xotz -]*|[-+]?\.(inf|nan)|y|n|yes|no|on|off|true|false|null|~|<<|="
_MARKUP = r"(?s)(?<!`)(`++)(.{1,300}?)\1|\\([^\w\s]|_)|((?<!\w)_++|(?<!_)_++(?!\w))|<!--[^<>]*-->"


def _json_string(text: str, _: Node) -> str:
    import json  # most files are code, and need none

    try:
        return '"' + json.loads(text, strict=False).encode("utf-8", "backslashreplace").decode()  # type: ignore[no-any-return]
    except ValueError:
        return "'" + text


def _toml_string(text: str, node: Node) -> str:
    if text[0] not in "\"'":
        return '"' + text
    if text[:3] in ('"""', "'''"):
        return "'" + text
    return _json_string(text, node) if text[0] == '"' else '"' + text[1:-1]


def _yaml_scalar(text: str, node: Node) -> str:
    text = _folded(text)
    if text[0] == '"':
        return _json_string(text, node)
    if text[0] == "'":
        return '"' + text[1:-1].replace("''", "'")
    return text if re.fullmatch(_YAML_VALUE, text) else '"' + text


def _yaml_block(text: str, _: Node) -> str:
    header, *lines = text.split("\n")
    style = header.partition("#")[0].strip()
    if any(character.isdigit() for character in style):  # the margin is given, so what lies past it is text
        return "\n".join([style, *lines]).rstrip("\n")
    body = "\n".join(dedented(lines))
    if style.startswith(">"):
        body = re.sub(r"(?m)^(\S.*)\n(?=\S)", r"\1 ", body)
    return f"{style}\n{body if '+' in style else body.rstrip()}"


def _folded(text: str) -> str:
    lines = [line.strip(" \t") for line in text.split("\n")]
    return re.sub(r"\n(\n*)", lambda gap: gap[1] or " ", "\n".join(lines))


def _without_margins(node: Node) -> str:
    """The text of a Markdown block, less the indentation and `>` of the blocks around it."""
    text, kept, position = node.text or b"", [], 0
    for child in node.named_children:
        if child.type == "block_continuation":
            kept.append(text[position : child.start_byte - node.start_byte])
            position = child.end_byte - node.start_byte
    return b"".join([*kept, text[position:]]).decode("utf-8", "backslashreplace")


def _prose(_: str, node: Node) -> Spelling:
    def plain(markup: re.Match[str]) -> str:
        _, code, escaped, emphasis = markup.groups("")
        return f"`{code}`" if code else escaped.replace("_", "*") or "*" * len(emphasis)

    return [*re.sub(_MARKUP, plain, _without_margins(node)).split()]


SPELLINGS: dict[str, Callable[[str, Node], Spelling]] = {
    "json_string": _json_string,
    "toml_string": _toml_string,
    "yaml_scalar": _yaml_scalar,
    "yaml_block": _yaml_block,
    "prose": _prose,
    "listing": lambda _, node: ["'" + line.rstrip() for line in _without_margins(node).rstrip().split("\n")],
    "marker": lambda text, _: "1." if text.strip()[:1].isdigit() else "-",
}
