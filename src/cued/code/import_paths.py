"""The text of an import statement that is made of paths."""

import re

from cued.code.outline import Import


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
