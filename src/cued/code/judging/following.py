"""Keeping track of where anchored code lives, so that cues fire at its new place.

A round goes through the anchored paths and looks for the code of each one that has changed. A prompt takes one step
of a round, at a fixed cost. Reading a file that changed after the last round takes a whole one, that file first.
"""

import time
from collections.abc import Callable, Sequence

from cued.code.anchors import AnchorSource, parse_ref
from cued.code.judging.cache import Followed, key_of
from cued.code.judging.inspection import Inspection

PATHS_PER_STEP = 250
_SPARE_SECONDS = 0.03  # of a hook's processor time, for code that nobody is waiting for
_SPARE_SHARE = 0.3  # and of the time that it has left
_CLOCK_LAG_NS = 20_000_000  # a file's times come from a coarser clock than ours


class Follower:
    def __init__(self, inspection: Inspection, source: AnchorSource) -> None:
        self._inspection, self._cache, self._source = inspection, inspection.cache, source
        self._started = str(time.time_ns() - _CLOCK_LAG_NS)

    def take_step(self) -> None:
        """After something that may have changed any file. It starts no process unless an anchored file has changed."""
        is_hook = self._inspection.workspace.deadline != float("inf")
        state, has_lost = self._cache.marks("round"), bool(self._cache.lost(limit=1))
        if has_lost and not is_hook:
            self._inspection.watch(None)
        elif has_lost and "unwatched" not in state:
            self._cache.set_mark("round", "unwatched", "")
            self._cache.save()
        after = state.get("after", "") if is_hook else ""
        anchored = self._source.anchored_paths(after, PATHS_PER_STEP if is_hook else -1)
        last = max(anchored) if is_hook and len(anchored) == PATHS_PER_STEP else None
        if not self._follow_in_spare_time(self._due(anchored, after, last), anchored):
            return
        started = state.get("started", "0") if after else self._started
        self._cache.set_mark("round", "after", last or "")
        self._cache.set_mark("round", "started", started)
        # Lost code may be in any file that has changed, and only git could tell which those are.
        if last is None and not (has_lost and is_hook):
            self._cache.set_mark("round", "settled", max(started, state.get("settled", "")))

    def follow_edits(self, edited: list[str]) -> None:
        if self._cache.lost(limit=1):
            self._inspection.watch(edited)
        for path in dict.fromkeys([*edited, *self._cache.origins(edited)]):
            self._follow(path)

    def follow_into(self, paths: Sequence[str]) -> None:
        """Find the anchored code that these files have gained."""
        if self._cache.lost(limit=1):
            self._inspection.watch(None)
        anchored = self._source.anchored_paths()
        due = self._due(anchored, "", None)
        # A file that is in its place and was never looked at is no more likely to have lost code than any other.
        likely = [path for path, was_followed in due.items() if was_followed or self._is_absent(path)]
        for path in paths if likely else ():
            if version := self._inspection.judge.checkout.read_if_possible(path):
                from cued.code.judging.moves import may_hold, shared_tail

                for origin in sorted(likely, key=lambda each: -shared_tail(each, path)):
                    self._inspection.workspace.check_time("following moved code")
                    for anchor in self._source.anchors_in(origin):
                        if may_hold(version, anchor) and not self._inspection.judge.is_in_place(anchor):
                            self._inspection.verdict(anchor)
        if self._follow_in_spare_time(due, anchored):
            self._cache.set_mark("round", "settled", self._started)

    def _due(self, anchored: dict[str, str], after: str, last: str | None) -> dict[str, bool]:
        """The paths whose code may have moved, the likeliest first, each with whether it was ever followed."""
        followed, mark = self._cache.followed(after, last), self._inspection.mark
        for path in followed.keys() - anchored.keys():
            self._cache.drop_path(path)
        due = [
            path
            for path, notes in anchored.items()
            if not (was := followed.get(path)) or was.notes != notes or not self._inspection.holds(was.signatures)
        ]
        due.sort(key=lambda path: (self._is_absent(path), _changed_at(mark(path))), reverse=True)
        return {path: path in followed for path in due}

    def _follow_in_spare_time(self, due: dict[str, bool], anchored: dict[str, str]) -> bool:
        """Whether it got through them all."""
        is_over = _spare_time(self._inspection.workspace.time_left())
        for count, path in enumerate(due):
            if (count and is_over()) or (places := self._follow(path, is_over)) is None:
                return False
            if count:  # it may have been cut short only because others came before it
                self._inspection.workspace.check_time("following moved code")
            self._cache.set_followed(path, Followed(anchored[path], {at: self._inspection.mark(at) for at in places}))
        return True

    def _follow(self, path: str, is_over: Callable[[], bool] = lambda: False) -> set[str] | None:
        """The path and the files that its code has moved to, or None if there is more to do.

        Each call gets somewhere: an anchor that fails with all the time to itself is left to `cued check`.
        """
        anchors = {key_of(anchor): anchor for anchor in self._source.anchors_in(path) if anchor.stamps}
        judged, places, has_judged = self._cache.judged_in(path), {path}, False
        self._cache.drop(judged.keys() - anchors.keys())
        for key, anchor in anchors.items():
            entry = self._cache.get(key) if key in judged else None
            verdict = entry.verdict if entry and self._inspection.holds(entry.signatures) else None
            if not verdict and (judged.get(key) or not self._inspection.judge.is_in_place(anchor)):
                if has_judged and is_over():
                    return None
                verdict, has_judged = self._inspection.verdict(anchor), True
            if verdict and verdict.now:
                places.add(parse_ref(verdict.now).path)
        return places

    def _is_absent(self, path: str) -> bool:
        return self._inspection.mark(path) == "absent"


def _spare_time(left: float) -> Callable[[], bool]:
    """Counted in processor time, so that a busy machine gets as far as an idle one, if the deadline allows."""
    if left == float("inf"):
        return lambda: False
    processor, wall = time.thread_time() + _SPARE_SECONDS, time.monotonic() + left * _SPARE_SHARE
    return lambda: time.thread_time() > processor or time.monotonic() > wall


def _changed_at(signature: str) -> str:
    """Sorts by time. The signature of a file that is changing right now has none, and counts as the latest."""
    return signature.split(":")[1] if ":" in signature else "~"
