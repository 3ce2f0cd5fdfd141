"""Stamping anchors, and judging them against the checkout as it is now."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from cued.code.anchors import Anchor, AnchorSource, Verdict, parse_ref
from cued.code.judging.cache import VerdictCache, key_of
from cued.code.judging.listing import mark
from cued.workspace.errors import OutOfTimeError
from cued.workspace.paths import Workspace

if TYPE_CHECKING:
    from cued.code.judging.judge import Judge

# Shares of a hook's remaining time: for one call, and for how long `refresh_moves` goes on to the next path.
_CALL_SHARE = 0.5
_REFRESH_SHARE = 0.15


class Checker:
    """A verdict that is in the cache costs a query and a `stat` for each file that it rests on."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._look: _Look | None = None

    @cached_property
    def _cache(self) -> VerdictCache:
        return VerdictCache(self.workspace)

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Let the calls inside share one look at the checkout. No file may be edited meanwhile."""
        with self._looking():
            yield

    def stamp(self, ref: str) -> Anchor:
        """The canonical ref with one stamp. Raises CuedError, with the nearest matches, if it names nothing."""
        from cued.code.judging.stamping import stamp_anchor

        with self._looking() as look:
            return stamp_anchor(look.judge.checkout, look.judge.history, look.judge.uses, ref)

    def judge(self, anchor: Anchor) -> Verdict:
        with self._looking() as look:
            return look.verdict(anchor)

    def judge_all(self, anchors: Sequence[Anchor]) -> list[Verdict]:
        with self._looking() as look:
            # In order of path, so that each file is parsed once.
            order = sorted(range(len(anchors)), key=lambda at: anchors[at].ref)
            verdicts = {at: look.verdict(anchors[at]) for at in order}
        return [verdicts[at] for at in range(len(anchors))]

    def moved_from(self, paths: Sequence[str] = (), names: Sequence[str] = ()) -> dict[str, str]:
        """The old and the current ref of code that has moved into these files, or now has one of these bare names."""
        return self._cache.moved_from(list(paths), list(names)) if paths or names else {}

    def refresh_moves(self, source: AnchorSource, edited: Sequence[str] | None) -> None:
        """Follow code that has moved, after these edits or, given None, any. What is left over waits for next time."""
        stop_at = self.workspace.time_left() * (1 - _REFRESH_SHARE)
        with self._looking() as look:
            try:
                for count, (path, away) in enumerate(look.to_refresh(source, edited).items()):
                    if self.workspace.time_left() < stop_at:
                        return
                    look.refresh(source, path, away, is_last_try=count == 0)
            except OutOfTimeError:
                return

    def forget(self, anchors: Sequence[Anchor], source: AnchorSource) -> None:
        """Drop the snapshots and diffs of anchors that `source` no longer has, unless another anchor needs them."""
        from cued.code.judging.snapshots import drop_snapshots

        paths = {parse_ref(anchor.ref).path for anchor in anchors}
        needed = {stamp.file for path in paths for anchor in source.anchors_in(path) for stamp in anchor.stamps}
        if not self.workspace.is_sandboxed:
            drop_snapshots(self.workspace, {stamp.file for anchor in anchors for stamp in anchor.stamps} - needed)
        self._cache.drop_refs(anchor.ref for anchor in anchors)
        for path in paths:
            self._cache.set_mark("anchored", path, "")
        self._cache.save()

    @contextmanager
    def _looking(self) -> Iterator["_Look"]:
        if self._look:
            yield self._look
            return
        self._look = _Look(self.workspace.with_time_limit(self.workspace.time_left() * _CALL_SHARE), self._cache)
        try:
            yield self._look
        finally:
            self._look = None
            self._cache.save()


class _Look:
    """The work of one call or batch, in which each file is looked at once."""

    def __init__(self, workspace: Workspace, cache: VerdictCache) -> None:
        self._workspace = workspace
        self._cache = cache
        self._marks: dict[str, str] = {}
        self._verdicts: dict[tuple[str, int], Verdict] = {}
        # A hook leaves it to `refresh_moves` to ask git where lost code may have turned up.
        self._has_watched = workspace.deadline != float("inf")

    @cached_property
    def judge(self) -> "Judge":
        from cued.code.judging.judge import Judge

        return Judge(self._workspace, self._cache)

    def verdict(self, anchor: Anchor) -> Verdict:
        key = key_of(anchor)
        if key not in self._verdicts:
            entry = self._cache.get(key)
            if entry and entry.needles is not None and not self._has_watched:
                self._watch(None)
                entry = self._cache.get(key)
            if not entry or not self._holds(entry.rests):
                entry = self.judge.judge(anchor, entry.verdict.now if entry else "")
                self._cache.put(key, entry)
            self._verdicts[key] = entry.verdict
        return self._verdicts[key]

    def to_refresh(self, source: AnchorSource, edited: Sequence[str] | None) -> dict[str, set[tuple[str, int]]]:
        """The paths whose anchors may have moved, each with those of them that were elsewhere or lost before."""
        away = self._cache.away()
        if any(needles is not None for _, _, _, needles in away):
            self._watch(edited)
            away = self._cache.away()
        keys: dict[str, set[tuple[str, int]]] = {}
        paths = dict.fromkeys(edited or ())
        for key, path, rests, _ in away:
            keys.setdefault(path, set()).add(key)
            is_affected = edited is None or "" in rests or not rests.keys().isdisjoint(edited)
            if is_affected and not self._holds(rests):
                paths[path] = None
        if edited is None:
            seen = self._seen()
            paths |= dict.fromkeys(path for path in source.anchored_paths() if seen.get(path) != self._mark(path))
        return {path: keys.get(path, set()) for path in paths}

    def refresh(self, source: AnchorSource, path: str, away: set[tuple[str, int]], is_last_try: bool) -> None:
        signature = self._mark(path)
        anchors = {key_of(anchor): anchor for anchor in source.anchors_in(path) if anchor.stamps}
        for key, anchor in anchors.items():
            entry = self._cache.get(key)
            is_known = entry and self._holds(entry.rests)
            if not is_known and (key in away or not self.judge.is_in_place(anchor)):
                self.verdict(anchor)
            if not is_last_try:  # a path that fails with all the time to itself is left to `cued check`
                self._workspace.check_time("following moved code")
        self._cache.drop(away - anchors.keys())
        self._cache.set_mark("anchored", path, signature)

    def _seen(self) -> dict[str, str]:
        """The signature that each path had when it was last refreshed, unless a pull has brought more anchors."""
        seen, shared = self._cache.marks("anchored"), self._mark(os.path.join(self._workspace.shared, "notes"))
        if seen.get("") == shared:
            return seen
        self._cache.clear_marks("anchored")
        self._cache.set_mark("anchored", "", shared)
        return {}

    def _watch(self, edited: Sequence[str] | None) -> None:
        from cued.code.judging.watching import expire_lost

        self._has_watched = True
        expire_lost(self._workspace, self._cache, edited)

    def _holds(self, rests: dict[str, str]) -> bool:
        return all(self._mark(path) == signature for path, signature in rests.items())

    def _mark(self, path: str) -> str:
        if path not in self._marks:
            self._marks[path] = mark(self._workspace, path)
        return self._marks[path]
