"""Telling a repeat from a discovery: what was found before, by whom, and whether it has changed since."""

import os
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from cued.features.report.shown_lines import SeenLines
from cued.features.report.sources import Observation
from cued.workspace.activity import Read, Search

# From the nearest to the farthest. A repeat counts as the nearest that applies.
KINDS = ("same_window", "after_compaction", "across_agents", "across_sessions")
_MOST_SIGHTINGS = 256  # of one file or search
_TOKENS_PER_LINE = 10
_END = 10**12


class Lookup(NamedTuple):
    """One read of a file, or one search."""

    action: str  # read or search
    subject: str  # the path or the query
    tokens: int
    repeat: str = ""  # one of KINDS; empty for a discovery
    repeated_tokens: int = 0
    unconfirmed: bool = False  # read before, with nothing to show whether the file has changed


class _Viewer(NamedTuple):
    session: str
    agent: str
    window: int

    def distance(self, other: "_Viewer") -> int:
        """The place in KINDS of a repeat of what `other` found."""
        if self.session != other.session:
            return 3
        return 2 if self.agent != other.agent else int(self.window != other.window)


class _Sighting(NamedTuple):
    viewer: _Viewer
    first_line: int
    last_line: int
    result: int
    signature: str
    era: int


class LookupHistory:
    """Takes steps in order of time."""

    def __init__(self) -> None:
        self._files: dict[str, list[_Sighting]] = {}
        self._folders: set[str] = set()
        self._searches: dict[int, list[_Viewer]] = {}
        self._seen_lines = SeenLines()
        self._eras: Counter[str] = Counter()  # by checkout: a new one begins when unnamed files may have changed
        self._viewers: dict[_Viewer, _Viewer] = {}  # one copy of each, to save memory

    def take(self, step: Observation) -> list[Lookup]:
        entry, activity = step.entry, step.entry.activity
        # A command may edit before it reads, or after.
        self._note_edits(step)
        if not activity.reads and not activity.searches:
            return []
        viewer = _Viewer(entry.session, entry.agent, entry.window)
        viewer = self._viewers.setdefault(viewer, viewer)
        tokens = entry.result_tokens // (len(activity.reads) + len(activity.searches))
        lookups = [self._read(step, viewer, read, tokens) for read in activity.reads]
        lookups += [self._search(step, viewer, search, tokens) for search in activity.searches]
        self._note_edits(step)
        return lookups

    def _note_edits(self, step: Observation) -> None:
        root, activity = step.entry.root, step.entry.activity
        files = [os.path.join(root, path) for path in activity.edits]
        for file in files:
            self._forget(file)
        self._eras[root] += activity.edits_unknown_files or not self._folders.isdisjoint(files)

    def _forget(self, file: str) -> None:
        self._files.pop(file, None)
        self._seen_lines.drop(file)

    def _read(self, step: Observation, viewer: _Viewer, read: Read, tokens: int) -> Lookup:
        root, result = step.entry.root, step.entry.result_digest
        file = os.path.join(root, read.path)
        signature = dict(step.entry.seen).get(read.path, "")
        new = _Sighting(viewer, read.first_line, read.last_line or _END, result, signature, self._eras[root])
        is_same = self._is_same(file, new, step)
        if is_same is False:
            self._forget(file)
        earlier = [old for old in self._files.get(file, ()) if _overlap(old, new)]
        # Files outside the checkout are mostly logs and scratch output, which change with no edit to be seen.
        known = [old for old in earlier if is_same or _needs_no_proof(old, new, os.path.isabs(read.path))]
        self._remember(file, new, step)
        if not known:
            return Lookup("read", read.path, tokens, unconfirmed=bool(earlier))
        length = len(step.lines.hashes) if step.lines else max(tokens // _TOKENS_PER_LINE, 1)
        last = read.last_line if read.last_line and not step.lines else read.first_line + length - 1
        repeated = round(tokens * _share_covered(read.first_line, last, known))
        return Lookup("read", read.path, tokens, _nearest(viewer, [old.viewer for old in known]), repeated)

    def _is_same(self, file: str, new: _Sighting, step: Observation) -> bool | None:
        """Whether the file is as it was when last read. None when nothing shows it."""
        if file not in self._files:
            return None
        if new.signature:
            return new.signature == self._files[file][-1].signature
        return step.lines and self._seen_lines.agree(file, step.lines)

    def _remember(self, file: str, new: _Sighting, step: Observation) -> None:
        others = [old for old in self._files.get(file, ()) if old != new]
        self._files[file] = [*others, new][-_MOST_SIGHTINGS:]
        if step.lines:
            self._seen_lines.add(file, step.lines)
        folder = file
        while (folder := os.path.dirname(folder)) not in self._folders:
            self._folders.add(folder)

    def _search(self, step: Observation, viewer: _Viewer, search: Search, tokens: int) -> Lookup:
        key = hash((step.entry.root, search, step.entry.result_digest))
        earlier = self._searches.get(key, [])
        self._searches[key] = [*(old for old in earlier if old is not viewer), viewer][-_MOST_SIGHTINGS:]
        found = Lookup("search", search.query or f"(all files in {', '.join(search.paths) or '.'})", tokens)
        return found._replace(repeat=_nearest(viewer, earlier), repeated_tokens=tokens) if earlier else found


def _overlap(old: _Sighting, new: _Sighting) -> bool:
    """Paging through a file as 1-200, then 200-400, shares a line and repeats nothing."""
    if new.first_line == new.last_line:
        return old.first_line <= new.first_line <= old.last_line
    return old.first_line < new.last_line and new.first_line < old.last_line


def _needs_no_proof(old: _Sighting, new: _Sighting, is_outside: bool) -> bool:
    """A session shows its own edits. What happened between sessions, it does not."""
    if old.result == new.result:
        return True
    return old.viewer.session == new.viewer.session and old.era == new.era and not is_outside


def _nearest(viewer: _Viewer, others: Iterable[_Viewer]) -> str:
    return KINDS[min(map(viewer.distance, others))]


def _share_covered(first: int, last: int, sightings: Collection[_Sighting]) -> float:
    covered, reached = 0, first - 1
    for start, end in sorted((each.first_line, min(each.last_line, last)) for each in sightings):
        covered += max(end - max(start - 1, reached), 0)
        reached = max(reached, end)
    return covered / max(last - first + 1, 1)
