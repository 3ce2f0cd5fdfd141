"""From a file to what the index keeps of it."""

import json
import os
from typing import NamedTuple

from cued.code.outline import Outline, Symbol
from cued.code.syntax import parse
from cued.search.chunks import Chunk, cut, split_lines
from cued.search.files import read_source


class Reading(NamedTuple):
    path: str
    symbols: tuple[Symbol, ...] = ()
    chunks: tuple[Chunk, ...] = ()
    names: tuple[str, ...] = ()  # that it uses or imports
    imports: str = "[]"  # as JSON, like the references
    references: str = "[]"


def read_file(root: str, path: str) -> Reading:
    """Empty for a file that is skipped or cannot be read."""
    if not (content := read_source(root, path)):
        return Reading(path)
    parsed = parse(path, content)
    symbols, references, imports = parsed.outline() if parsed else Outline((), (), ())
    names = {each.name for each in references} | {each.name or os.path.basename(each.module) for each in imports}
    chunks = tuple(cut(split_lines(content), symbols))
    return Reading(path, symbols, chunks, tuple(names), json.dumps(imports), json.dumps(references))
