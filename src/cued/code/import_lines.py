"""What a file imports, as it writes it. imports.py follows these to other files."""

import re
from bisect import bisect_left

from tree_sitter import Node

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


def read_paths(text: str, line: int) -> list[Import]:
    """Reads `a.b.C`, `a.b.*` and `a::{b, c::{d as e}}`, after any keywords."""
    text = re.sub(r"(?s)//[^\n]*|/\*.*?\*/", "", text)
    separator = "::" if "::" in text else "\\" if "\\" in text else "."
    found: list[Import] = []
    stems: list[list[str]] = [[]]
    for item, mark in re.findall(r"([^{},;]*)([{},;]|$)", text):
        path, *alias = re.split(r"\sas\s", re.sub(r"^\s*(?:(?:import|static|use|function|const)\s+)+", "", item))
        words = re.findall(r"[\w$#]+|\*", path)
        parts = stems[-1] + words
        if mark == "{":
            stems.append(parts)
        elif words:
            *module, name = parts[:-1] if parts[-1] == "self" and len(parts) > 1 else parts
            found.append(Import(separator.join(module), name, alias[0].strip() if alias else name.strip("*"), line))
        if mark == "}" and len(stems) > 1:
            stems.pop()
    return found
