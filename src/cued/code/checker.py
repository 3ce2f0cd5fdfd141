"""Stamping anchors, and judging them against the checkout as it is now."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from cued.code.anchors import Anchor, AnchorSource, Verdict, parse_ref
from cued.code.judging.cache import VerdictCache
from cued.code.judging.listing import changed_since
from cued.code.judging.look import Look
from cued.workspace.paths import Workspace

# Shares of a hook's remaining time: for one call, and for how long `refresh_moves` goes on to the next path.
_CALL_SHARE = 0.75
_REFRESH_SHARE = 0.15


class Checker:
    """A verdict that is in the cache costs a query and a `stat` for each file that it rests on."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._look: Look | None = None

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
        from cued.code.judging.following import refresh_moves

        with self._looking() as look:
            refresh_moves(look, source, edited, self.workspace.time_left() * _REFRESH_SHARE)
        self._cache.save()  # within a batch too, as `moved_from` is about to be asked

    def notice_reads(self, source: AnchorSource, paths: Sequence[str]) -> None:
        """Follow moved code if a file being read has appeared since the last look, as after a move in an editor."""
        since = int(self._cache.marks("looked").get("", 0))
        if any(changed_since(self.workspace, path, since) and not source.anchors_in(path) for path in paths):
            self.refresh_moves(source, None)

    def forget(self, anchors: Sequence[Anchor], source: AnchorSource) -> None:
        """Drop the snapshots and diffs of anchors that `source` no longer has, unless another anchor needs them."""
        from cued.code.judging.snapshots import drop_snapshots

        paths = {parse_ref(anchor.ref).path for anchor in anchors}
        needed = {stamp.file for path in paths for anchor in source.anchors_in(path) for stamp in anchor.stamps}
        if not self.workspace.is_sandboxed:
            drop_snapshots(self.workspace, {stamp.file for anchor in anchors for stamp in anchor.stamps} - needed)
        self._cache.drop_refs(anchor.ref for anchor in anchors)
        self._cache.save()

    @contextmanager
    def _looking(self) -> Iterator[Look]:
        if self._look:
            yield self._look
            return
        self._look = Look(self.workspace.with_time_limit(self.workspace.time_left() * _CALL_SHARE), self._cache)
        try:
            yield self._look
        finally:
            self._look = None
            self._cache.save()
