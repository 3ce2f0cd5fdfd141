"""One spelling for each file, where a system accepts several: letter case, Unicode forms and Windows prefixes."""

import os
import sys
from functools import lru_cache

# On Windows, resolving a path already gives the letter case that is on disk.
IGNORES_CASE = sys.platform == "darwin"


def windows_form(path: str) -> str:
    """Git Bash writes `C:\\src` as `/c/src`, and some programs put a prefix before a long path."""
    if path.startswith("\\\\?\\"):
        return "\\" + path[7:] if path[4:8].upper() == "UNC\\" else path[4:]
    is_drive = path[:1] == "/" and path[1:2].isalpha() and path[2:3] in ("", "/")
    return f"{path[1].upper()}:/{path[3:]}" if is_drive else path


def below(root: str, path: str) -> str | None:
    """A real path from `root`, with forward slashes and as git spells it. None if it is not below."""
    top, names = root.rstrip(os.sep).split(os.sep), path.split(os.sep)
    if names[: len(top)] != top and not (IGNORES_CASE and [*map(_folded, names[: len(top)])] == [*map(_folded, top)]):
        return None
    names = names[len(top) :]
    if IGNORES_CASE or not (path.isascii() or os.path.lexists(path)):
        for depth, name in enumerate(names):
            names[depth] = _as_listed(os.path.join(root, *names[:depth]), name)
    return "/".join(names) or "."


def _as_listed(folder: str, name: str) -> str:
    try:
        listed = _listing(folder, os.stat(folder).st_mtime_ns).get(_folded(name), [])
    except OSError:
        return name
    found = name if name in listed or not listed else listed[0]
    if not IGNORES_CASE:
        return found
    # Some volumes that macOS mounts do tell cases apart. Git there composes accents, whatever is on disk.
    return _composed(found if found == name or os.path.lexists(os.path.join(folder, name)) else name)


@lru_cache(maxsize=256)
def _listing(folder: str, changed: int) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name in os.listdir(folder):
        names.setdefault(_folded(name), []).append(name)
    return names


def _folded(name: str) -> str:
    return _composed(name).lower() if IGNORES_CASE else _composed(name)


def _composed(name: str) -> str:
    if name.isascii():
        return name
    from unicodedata import normalize

    return normalize("NFC", name)
