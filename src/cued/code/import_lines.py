"""What a file imports, as it writes it. imports.py follows these to other files."""

import re
from bisect import bisect_left

from cued.code.bindings import Node
from cued.code.import_paths import read_paths
from cued.code.outline import Import
from cued.code.patterns import index_patterns, matches
from cued.code.spellings import text_of

_CAPTURES = frozenset({"module", "package", "paths", "exported"})
_KEYWORDS = rb"import|export|require|use |include|source |\. "  # only branches that hold one are entered
_REACH = len("import  ")  # or that follow one, as a list of imports does


def find_imports(root: Node, source: bytes, queries: str) -> tuple[Import, ...]:
    index = index_patterns(queries, _CAPTURES)
    places = [keyword.start() for keyword in re.finditer(_KEYWORDS, source)] + [len(source)]
    found: list[Import] = []
    stack = [root] if index else []
    while stack:
        node = stack.pop()
        for match in matches(index.get(node.type, ()), node):
            found += _read(dict(match))
        for child in reversed(node.named_children):
            if child.type in index or places[bisect_left(places, child.start_byte - _REACH)] < child.end_byte:
                stack.append(child)
    return tuple(dict.fromkeys(found))


def _read(fit: dict[str, Node]) -> list[Import]:
    line = min(node.start_point[0] for node in fit.values()) + 1
    texts = {capture: text_of(node).strip("\"'`") for capture, node in fit.items()}
    if "paths" in fit:
        return read_paths(texts["paths"], line)
    if "package" in fit:
        return [Import(texts["package"], "", re.sub(r"[/.]v\d+$", "", texts["package"]).rpartition("/")[2], line)]
    if "exported" in fit:  # a file that passes one of its own names on under another
        return [Import("", texts["exported"], texts.get("alias", "default"), line)]
    module = "".join(texts["module"].split())
    if "everything" in fit:
        return [Import(module, "*", "", line)]
    name = "default" if "default" in fit else texts.get("imported", "")
    return [Import(module, name, texts.get("alias", name), line)]
