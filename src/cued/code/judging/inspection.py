"""The work of one call or batch, in which each file is looked at once and each remembered verdict is tested."""

from functools import cache, cached_property

from cued.code.anchors import Anchor, Verdict, parse_ref
from cued.code.judging.cache import VerdictCache, key_of
from cued.code.judging.listing import mark
from cued.workspace.config import load_config
from cued.workspace.lean.typing import TYPE_CHECKING
from cued.workspace.paths import Workspace
from cued.workspace.privacy import is_ignored

if TYPE_CHECKING:
    from cued.code.judging.details import Details
    from cued.code.judging.judge import Judge


class Inspection:
    def __init__(self, workspace: Workspace, verdicts: VerdictCache) -> None:
        self.workspace = workspace
        self.cache = verdicts
        self.mark = cache(lambda path: mark(workspace, path))
        self._verdicts: dict[tuple[str, int], Verdict] = {}
        self._config = load_config(workspace)
        self._has_watched = False

    @cached_property
    def judge(self) -> "Judge":
        from cued.code.judging.judge import Judge

        return Judge(self.workspace, self.cache)

    @cached_property
    def details(self) -> "Details":
        from cued.code.judging.details import Details

        return Details(self.judge, self.cache)

    def verdict(self, anchor: Anchor) -> Verdict:
        key = key_of(anchor)
        if key not in self._verdicts:
            is_hidden = self._config.ignored_paths and is_ignored(self._config, parse_ref(anchor.ref).path)
            entry = None if is_hidden else self.cache.get(key)
            if entry and entry.search_words is not None and self._may_have_turned_up():
                self.watch(None)
                entry = self.cache.get(key)
            if not entry or not self.holds(entry.signatures):
                entry = self.judge.judge(anchor, entry.verdict.now if entry else "")
                self.cache.put(key, entry)
            self._verdicts[key] = entry.verdict
        return self._verdicts[key]

    def holds(self, signatures: dict[str, str]) -> bool:
        return all(self.mark(path) == signature for path, signature in signatures.items())

    def watch(self, edited: list[str] | None) -> None:
        """Doubt the verdicts on lost code that these edits, or given None any, may have brought back."""
        from cued.code.judging.watching import expire_lost

        if edited is not None or not self._has_watched:
            self._has_watched |= edited is None
            expire_lost(self.judge.checkout, self.cache, edited)

    def _may_have_turned_up(self) -> bool:
        """Asking git is dear, so hooks do it once after each prompt, and see the agent's own edits as they happen."""
        is_hook = self.workspace.deadline != float("inf")
        return not self._has_watched and (not is_hook or "unwatched" in self.cache.marks("round"))
