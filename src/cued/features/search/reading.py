"""From a file to what the index keeps of it."""

import json
import re
from typing import NamedTuple

from cued.code.outline import Outline, Symbol
from cued.code.syntax import parse
from cued.features.search.chunks import Chunk, cut, split_lines
from cued.features.search.files import module_name, read_source

_TYPE_NAME = re.compile(r"\b(?:\w+\.)?[A-Z]\w*")


class Reading(NamedTuple):
    path: str
    symbols: tuple[tuple[str, str, int, int, int, str], ...] = ()  # name, kind, line, first, last, bases
    chunks: tuple[Chunk, ...] = ()
    names: tuple[str, ...] = ()  # that it uses or imports
    imports: str = "[]"  # as JSON, like the references
    references: str = "[]"
    types: str = "[]"  # and the capitalised names in its signatures, which references leave out


def read_file(root: str, path: str) -> Reading:
    """Empty for a file that is skipped or cannot be read."""
    if not (content := read_source(root, path)):
        return Reading(path)
    parsed = parse(path, content)
    symbols, references, imports = parsed.outline() if parsed else Outline((), (), ())
    names = {each.name for each in references} | {each.name for each in imports}
    names.update(module_name(each.module) for each in imports if each.name in ("", "default"))
    chunks = tuple(cut(split_lines(content), symbols))
    types = sorted(
        {name for s in symbols for name in _TYPE_NAME.findall(s.signature)}
        - {s.name.rpartition(".")[2] for s in symbols}
    )
    rows = tuple((s.name, s.kind, s.line, s.first_line, s.last_line, _bases(s)) for s in symbols)
    return Reading(path, rows, chunks, tuple(names), json.dumps(imports), json.dumps(references), json.dumps(types))


def _bases(symbol: Symbol) -> str:
    """The names in a class's head after its own, without type arguments, keywords and a constructor's parameters."""
    if symbol.kind not in ("class", "type"):
        return ""
    head = symbol.signature.partition("{")[0].replace("::", ".")
    names = re.findall(r"[^\W\d][\w.]*", re.sub(r"\[[^]]*\]|<[^>]*>|\([^):]*:[^)]*\)|\w*=.*|#.*", " ", head))
    own = symbol.name.rpartition(".")[2]
    return " ".join(names[names.index(own) + 1 :]) if own in names else ""
