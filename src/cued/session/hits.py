"""The places that a search showed. Only files that exist are kept, so no other part of a tool's result is stored."""

import os

from cued.workspace.activity import Activity
from cued.workspace.lean import re

_MOST_HITS = 40
_MOST_PER_FILE = 6
_MOST_LINES = 300
# A path, which a drive may begin, ends at a colon or at a context line's dash. `Line 12:` and `L12:` follow a heading.
_HIT = r"(?:File: )?((?:[A-Za-z]:[\\/])?[^:]{1,300}?)(?:[:-](\d{1,7})[:-]|:|$)"
_NUMBERED = r"(?:Line |L)?(\d{1,7})[:-]"
_OWN_HEADING = "Results for “"
_LONGEST_QUERY = 200  # bytes


def heading_for(query: str) -> str:
    """How cued's own answers begin. For a call over MCP, this is all that a hook sees of the question."""
    return f"{_OWN_HEADING}{query.encode()[:_LONGEST_QUERY].decode(errors='ignore')}”:"


def own_query(output: str) -> str:
    found = re.search(f"{_OWN_HEADING}(.+?)”:", output[: 2 * _LONGEST_QUERY])
    return found[1] if found else ""


def hits_in(output: str, activity: Activity, root: str, cwd: str) -> tuple[tuple[str, int], ...]:
    """Each path from the root with a line number, or with 0 where the search gave none."""
    searched = [os.path.join(root, path) for search in activity.searches for path in search.paths]
    folders = list(dict.fromkeys([cwd, root, *(os.path.join(root, run.folder) for run in activity.invocations)]))
    # A search of one file does not repeat its name.
    current = _file_at(searched[0], [root], root) if len(searched) == 1 and output.strip() else ""
    found: dict[str, list[int]] = {current: []} if current else {}
    places: dict[str, str] = {}
    for line in output[:100_000].replace("\\n", "\n").split("\n", _MOST_LINES)[:_MOST_LINES]:
        line = line.strip()
        if numbered := re.match(_NUMBERED, line) if current else None:
            found[current].append(int(numbered[1]))
        elif hit := re.match(_HIT, line):
            if hit[1] not in places:
                places[hit[1]] = _file_at(hit[1], folders + searched[:3], root)
            if places[hit[1]]:
                current = places[hit[1]]
                found.setdefault(current, []).extend([int(hit[2])] if hit[2] else [])
    pairs = [
        (path, line) for path, lines in found.items() for line in (lines if 0 < len(lines) <= _MOST_PER_FILE else [0])
    ]
    return tuple(pairs if len(pairs) <= _MOST_HITS else [(path, 0) for path in found][:_MOST_HITS])


def _file_at(written: str, folders: list[str], root: str) -> str:
    for folder in folders:
        place = os.path.normpath(os.path.join(folder, written.removeprefix("? ").strip('"')))
        if place.startswith(os.path.join(root, "")) and os.path.isfile(place):
            return os.path.relpath(place, root).replace(os.sep, "/")
    return ""
