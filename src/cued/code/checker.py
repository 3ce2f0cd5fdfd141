"""Stamping anchors, and judging them against the checkout as it is now."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property

from cued.code.anchors import Anchor, AnchorSource, Verdict, parse_ref
from cued.code.judging.cache import VerdictCache
from cued.code.judging.inspection import Inspection
from cued.code.newness import changed_since
from cued.workspace.errors import CuedError, OutOfTimeError
from cued.workspace.lean.typing import TYPE_CHECKING
from cued.workspace.paths import Workspace

if TYPE_CHECKING:
    from cued.code.judging.version import Version

_CALL_SHARE = 0.75  # of a hook's remaining time


class Checker:
    """A verdict that is in the cache costs a query and a `stat` for each file that it depends on."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._inspection: Inspection | None = None

    @cached_property
    def _cache(self) -> VerdictCache:
        return VerdictCache(self.workspace)

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Let the calls inside share one look at the checkout. No file may be edited meanwhile."""
        with self._inspecting():
            yield

    def stamp(self, ref: str, quick: bool = False) -> Anchor:
        """The canonical ref with one stamp. Raises CuedError, with the nearest matches, if it names nothing.

        A `quick` stamp leaves it to git to tell look-alikes in other files, and takes a whole file as plain text.
        """
        from cued.code.judging.stamping import stamp_anchor

        with self._inspecting() as inspection:
            return stamp_anchor(inspection.judge.checkout, inspection.judge.history, inspection.judge.uses, ref, quick)

    def stamp_quickly(self, refs: Sequence[str]) -> dict[str, Anchor]:
        """A quick stamp for each of the refs that names something, with one question to git for all."""
        stamped = {}
        with self._inspecting() as inspection:
            paths = (self.workspace.relative(parse_ref(ref).path) for ref in refs)
            inspection.judge.history.list_at_head(filter(None, paths))
            for ref in refs:
                try:
                    stamped[ref] = self.stamp(ref, quick=True)
                except OutOfTimeError:
                    raise
                except CuedError:
                    continue
        return stamped

    def version(self, path: str) -> "Version | None":
        """A file as it is now, if it is there and may be read. Within a batch it is parsed once."""
        with self._inspecting() as inspection:
            return inspection.judge.checkout.read_if_possible(path)

    def files(self) -> list[str]:
        """Those of the checkout that neither git nor `ignored_paths` ignores."""
        with self._inspecting() as inspection:
            return inspection.judge.checkout.files

    def judge(self, anchor: Anchor) -> Verdict:
        with self._inspecting() as inspection:
            return inspection.verdict(anchor)

    def judge_all(self, anchors: Sequence[Anchor]) -> list[Verdict]:
        with self._inspecting() as inspection:
            # In order of path, so that each file is parsed once.
            order = sorted(range(len(anchors)), key=lambda at: anchors[at].ref)
            verdicts = {at: inspection.verdict(anchors[at]) for at in order}
        return [verdicts[at] for at in range(len(anchors))]

    def dated(self, anchor: Anchor) -> Verdict:
        """The verdict, with the commit that changed or removed the code. Finding that is too slow for a hook."""
        with self._inspecting() as inspection:
            verdict = inspection.verdict(anchor)
            return inspection.details.dated(anchor, verdict) if verdict.state in ("changed", "missing") else verdict

    def full_diff(self, anchor: Anchor) -> str:
        """The whole unified diff from the stamped code to today's. Empty if it is the same or its old text is gone."""
        with self._inspecting() as inspection:
            return inspection.details.full_diff(anchor, inspection.verdict(anchor))

    def holds_on_its_branch(self, anchor: Anchor) -> bool:
        """Whether it was stamped on another branch, which still has that code."""
        with self._inspecting() as inspection, suppress(CuedError):
            return inspection.details.holds_on_its_branch(anchor)
        return False

    def moved_from(self, paths: Sequence[str] = (), names: Sequence[str] = ()) -> dict[str, str]:
        """The old and the current ref of code that has moved into these files, or now has one of these bare names."""
        return self._cache.moved_from(list(paths), list(names)) if paths or names else {}

    def refresh_moves(self, source: AnchorSource, edited: Sequence[str] | None) -> None:
        """Follow code that has moved, after these edits or, given None, any. What is left over waits for next time."""
        from cued.code.judging.following import Follower

        with self._inspecting() as inspection, suppress(OutOfTimeError):
            follower = Follower(inspection, source)
            follower.take_step() if edited is None else follower.follow_edits(list(edited))
        self._cache.save()  # within a batch too, as `moved_from` is about to be asked

    def notice_reads(self, source: AnchorSource, paths: Sequence[str]) -> None:
        """Follow code into those of these files that may have gained some, as after a move in an editor."""
        changed = [path for path in paths if changed_since(self.workspace.root, path, self._settled())]
        if arrived := [path for path in changed if not source.anchors_in(path)]:
            from cued.code.judging.following import Follower

            with self._inspecting() as inspection, suppress(OutOfTimeError):
                Follower(inspection, source).follow_into(arrived)
            self._cache.save()

    def move_watch(self) -> tuple[int, list[str]]:
        """A time and some paths. Any other file that has no anchors and has not `changed_since` has no moved code."""
        return self._settled(), self._cache.destinations()

    def collect(self, source: AnchorSource) -> None:
        """Delete snapshots that no note needs, and the verdicts of removed worktrees. `source` must be complete."""
        from cued.code.judging.collecting import collect

        collect(self.workspace, self._cache, source)
        self._cache.save()

    def forget(self, anchors: Sequence[Anchor], source: AnchorSource) -> None:
        """Drop the snapshots and diffs of anchors that `source` no longer has, unless another anchor needs them."""
        from cued.code.judging.snapshots import drop_snapshots

        paths = {parse_ref(anchor.ref).path for anchor in anchors}
        needed = {stamp.file for path in paths for anchor in source.anchors_in(path) for stamp in anchor.stamps}
        if not self.workspace.is_sandboxed:
            drop_snapshots(self.workspace, {stamp.file for anchor in anchors for stamp in anchor.stamps} - needed)
        self._cache.drop_refs(anchor.ref for anchor in anchors)
        self._cache.save()

    def _settled(self) -> int:
        """All moves from before this time have been followed."""
        return int(self._cache.marks("round").get("settled", 0))

    @contextmanager
    def _inspecting(self) -> Iterator[Inspection]:
        if self._inspection:
            yield self._inspection
            return
        self._inspection = Inspection(
            self.workspace.with_time_limit(self.workspace.time_left() * _CALL_SHARE), self._cache
        )
        try:
            yield self._inspection
        finally:
            self._inspection = None
            self._cache.save()
