"""The work of one call or batch, in which each file is looked at once and each remembered verdict is tested."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from cued.code.anchors import Anchor, Verdict
from cued.code.judging.cache import VerdictCache, key_of
from cued.code.judging.listing import mark
from cued.workspace.paths import Workspace

if TYPE_CHECKING:
    from cued.code.judging.judge import Judge


class Look:
    def __init__(self, workspace: Workspace, verdicts: VerdictCache) -> None:
        self.workspace = workspace
        self.cache = verdicts
        self.mark = cache(lambda path: mark(workspace, path))
        self._verdicts: dict[tuple[str, int], Verdict] = {}
        # A hook leaves it to `refresh_moves` to ask git where lost code may have turned up.
        self._has_watched = workspace.deadline != float("inf")

    @cached_property
    def judge(self) -> "Judge":
        from cued.code.judging.judge import Judge

        return Judge(self.workspace, self.cache)

    def verdict(self, anchor: Anchor) -> Verdict:
        key = key_of(anchor)
        if key not in self._verdicts:
            entry = self.cache.get(key)
            if entry and entry.needles is not None and not self._has_watched:
                self.watch(None)
                entry = self.cache.get(key)
            if not entry or not self.holds(entry.rests):
                entry = self.judge.judge(anchor, entry.verdict.now if entry else "")
                self.cache.put(key, entry)
            self._verdicts[key] = entry.verdict
        return self._verdicts[key]

    def holds(self, rests: dict[str, str]) -> bool:
        return all(self.mark(path) == signature for path, signature in rests.items())

    def watch(self, edited: Sequence[str] | None) -> None:
        """Doubt the verdicts on lost code that these edits, or given None any, may have brought back."""
        from cued.code.judging.watching import expire_lost

        self._has_watched = True
        expire_lost(self.workspace, self.cache, edited)
