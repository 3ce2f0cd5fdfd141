"""From a file to what the index keeps of it."""

import json
import re
from typing import NamedTuple

from cued.code.outline import Symbol
from cued.code.syntax import parse
from cued.features.search.chunks import Chunk, cut, split_lines
from cued.features.search.extents import defining_part, guess_symbols, has_body
from cued.features.search.files import module_name, read_source
from cued.features.search.roles import role_of

_TYPE_NAME = re.compile(r"\b(?:\w+\.)?[A-Z]\w*")


class Reading(NamedTuple):
    path: str
    symbols: tuple[tuple[str, str, int, int, int, bool, str], ...] = ()  # name, kind, line, first, last, body, bases
    chunks: tuple[Chunk, ...] = ()
    names: tuple[str, ...] = ()  # that it uses or imports
    imports: str = "[]"  # as JSON, like the references
    references: str = "[]"
    types: str = "[]"  # and the capitalised names in its signatures, which references leave out


def read_file(root: str, path: str) -> Reading:
    """Empty for a file that is skipped or cannot be read."""
    if not (content := read_source(root, path)):
        return Reading(path)
    lines = split_lines(content)
    if not (parsed := parse(path, content)):
        return Reading(path, chunks=tuple(cut(lines, guess_symbols(lines) if role_of(path) == "source" else ())))
    symbols, references, imports = parsed.outline()
    if parsed.language.modules == "includes":
        symbols = tuple(defining_part(symbol, lines) for symbol in symbols)
    names = {each.name for each in references} | {each.name for each in imports}
    names.update(module_name(each.module) for each in imports if each.name in ("", "default"))
    chunks = tuple(cut(lines, symbols))
    types = sorted(
        {name for s in symbols for name in _TYPE_NAME.findall(s.signature)}
        - {s.name.rpartition(".")[2] for s in symbols}
    )
    rows = tuple((s.name, s.kind, s.line, s.first_line, s.last_line, has_body(s, lines), _bases(s)) for s in symbols)
    return Reading(path, rows, chunks, tuple(names), json.dumps(imports), json.dumps(references), json.dumps(types))


def _bases(symbol: Symbol) -> str:
    """The names in a class's head after its own, without type arguments, keywords and a constructor's parameters."""
    if symbol.kind not in ("class", "type"):
        return ""
    head = symbol.signature.partition("{")[0].replace("::", ".")
    names = re.findall(r"[^\W\d][\w.]*", re.sub(r"\[[^]]*\]|<[^>]*>|\([^):]*:[^)]*\)|\w*=.*|#.*", " ", head))
    own = symbol.name.rpartition(".")[2]
    return " ".join(names[names.index(own) + 1 :]) if own in names else ""
