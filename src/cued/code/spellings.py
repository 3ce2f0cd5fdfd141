"""One spelling for each literal that a formatter may write in several ways. The keys are captures of the queries.

A spelling is given a node and its text. It returns one token, or a list of tokens and of nodes that remain to be read.
"""

import re
from collections.abc import Callable

from cued.code.bindings import Node
from cued.code.import_paths import read_paths

Spelling = str | list[str | Node]

_C_LITERAL = r""""(?:\\[\s\S]|[^"\\\n])*"|'(?:\\.|[^'\\\n]){1,8}'"""
_C_WORD = rf"//.*|/\*[\s\S]*?\*/|\\\n|({_C_LITERAL}|\w+|[-+*/<>=!&|^%]=|\+\+|--|->|<<|>>|&&|\|\||##|::|\S)"


def text_of(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "backslashreplace")


def _unescaped(body: str) -> str:
    """Without the escapes that depend on the kind of quote or on where the line breaks."""
    if "\\" in body:
        plain = {"'": "'", '"': '"', "\n": ""}
        escape = r"(?s)\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)"
        body = re.sub(escape, lambda each: plain.get(each[1], each[0][:2] + each[0][2:].lower()), body)
    return body.replace("\n", "\\n")


def _string(text: str, _: Node) -> str:
    return '"' + _unescaped(text[1:-1])


def _property(text: str, node: Node) -> str:
    return text[1:-1] if re.fullmatch(r"[\w$]+|\d+\.\d+", text[1:-1]) else _string(text, node)


def _quoted(text: str, _: Node) -> str:
    """For languages in which the two quotes differ only in what they escape and expand."""
    is_plain = text[0] in "\"'" and not any(mark in text for mark in ("\\", "$", "`", "#{", "#@"))
    return '"' + text[1:-1] if is_plain else "'" + text


def _python_string(_: str, node: Node) -> Spelling:
    """Adjacent literals are one string, and what an f-string evaluates is code."""
    pieces: list[str | Node] = ['"']
    for string in [node] if node.type == "string" else node.children:
        prefix = text_of(string.children[0]).lower() if string.type == "string" else ""
        for child in string.children[1:-1] if prefix else ():
            if child.type == "string_content":
                body = text_of(child).replace("\\", "\\\\") if "r" in prefix else text_of(child)
                body = body.replace("{{", "{").replace("}}", "}") if "f" in prefix or "t" in prefix else body
                _extend(pieces, _unescaped(body))
            elif any(each.type == "=" for each in child.children):  # which prints its own spacing
                pieces += (child, text_of(child))
            else:
                pieces.append(child)
    kind = text_of(node).lstrip("rRuUfF")[0].lower()
    pieces[0] = f"{kind if kind in 'bt' else ''}{pieces[0]}"
    return pieces[0] if len(pieces) == 1 and isinstance(pieces[0], str) else pieces


def _php_string(text: str, node: Node) -> Spelling:
    """As between single quotes. An escape that only double quotes have is marked by a lone line break."""
    if any(child.child_count for child in node.named_children):
        return _template(text, node)
    prefix, body = text[0].strip("\"'"), text.lstrip("bB")[1:-1].replace("\n", "\n\n")
    escape = r"""\\(?:([\\"$])|([nrtvef0-7x]|u(?={)))""" if text.endswith('"') else r"\\([\\'])()"
    return f'{prefix}"' + re.sub(escape, lambda each: each[1] or f"\n{each[2]}", body)


def _joined(_: str, node: Node) -> Spelling:
    """Adjacent literals of C, which a formatter may split anywhere between escapes."""
    pieces: list[str | Node] = []
    for child in node.children if node.type == "concatenated_string" else [node]:
        if (text := text_of(child)).startswith('"'):
            _extend(pieces, text[1:-1])
        elif not child.is_extra:
            pieces += (text, "")
    return pieces[0] if len(pieces) == 1 and isinstance(pieces[0], str) else pieces


def _extend(pieces: list[str | Node], body: str) -> None:
    if pieces and isinstance(pieces[-1], str) and pieces[-1].startswith('"'):
        pieces[-1] += body
    else:
        pieces.append('"' + body)


def _rust_string(text: str, _: Node) -> str:
    """A backslash at the end of a line skips the indentation after it."""
    return "'" + (text if "r" in text.partition('"')[0] else re.sub(r"\\\n\s*|(\\.)", r"\1", text))


def _use_paths(text: str, _: Node) -> Spelling:
    return [*sorted(" ".join(each[:3]) for each in read_paths(text, 0))]


def _template(_: str, node: Node) -> Spelling:
    """Text that is kept exactly, around code."""
    pieces: list[str | Node] = []
    text, position = node.text or b"", 0
    for child in (*node.named_children, None):
        if child is None or child.child_count:
            end = child.start_byte - node.start_byte if child else len(text)
            pieces.append("`" + text[position:end].decode("utf-8", "backslashreplace"))
            if child:
                pieces.append(child)
                position = child.end_byte - node.start_byte
    return pieces


def _jsx(_: str, node: Node) -> Spelling:
    """Between tags, a run of spaces is one space and a line break is none; `{" "}` is a space."""
    pieces: list[str | Node] = []
    text, position, run = node.text or b"", 0, ""
    for child in node.children:
        if child.type in ("jsx_text", "html_character_reference"):
            continue
        between = text[position : child.start_byte - node.start_byte].decode("utf-8", "backslashreplace")
        run += re.sub(r"\A[ \t]*\n[ \t\n]*|[ \t]*\n[ \t\n]*\Z", "", between)
        position = child.end_byte - node.start_byte
        if child.type == "jsx_expression" and re.fullmatch(rb"""\{\s*(" "|' ')\s*\}""", child.text or b""):
            run += " "
        else:
            pieces += ['"' + re.sub(r"[ \t\n]+", " ", run), child] if run else [child]
            run = ""
    return pieces


def _number(text: str, _: Node) -> str:
    text = text.lower()
    if parts := re.fullmatch(r"([\d_]*)(\.[\d_]*)?(?:e\+?(-?)0*([\d_]+))?([a-z]*)", text):
        whole, fraction, sign, exponent, suffix = parts.groups("")
        return f"{whole or 0}{fraction.rstrip('0')}{exponent and 'e'}{sign}{exponent}{suffix}"
    return text


def _float(text: str, node: Node) -> str:
    """For languages in which 1 and 1.0 are the same."""
    return re.sub(r"\.(?!\d)", "", _number(text, node)).removesuffix("e0" if "x" not in text.lower() else "")


def c_words(text: str) -> list[str]:
    return [word for word in re.findall(_C_WORD, text) if word]


def dedented(lines: list[str]) -> list[str]:
    margin = min((len(line) - len(line.lstrip(" \t")) for line in lines if line.strip()), default=0)
    return [line[margin:] for line in lines]


def _text_block(text: str, _: Node) -> str:
    first, *lines = text.split("\n")
    return "\n".join(["'" + first, *dedented(lines)])


SPELLINGS: dict[str, Callable[[str, Node], Spelling]] = {
    "verbatim": lambda text, _: "'" + text,
    "directive": lambda text, _: "".join(text.split()),
    "caseless": lambda text, _: text.lower(),
    "letters": lambda text, _: "".join(sorted(text)),
    "number": _number,
    "float": _float,
    "string": _string,
    "quoted": _quoted,
    "property": _property,
    "joined": _joined,
    "template": _template,
    "text_block": _text_block,
    "macro_body": lambda text, _: [*c_words(text)],
    "python_string": _python_string,
    "php_string": _php_string,
    "rust_string": _rust_string,
    "use_paths": _use_paths,
    "jsx": _jsx,
}
