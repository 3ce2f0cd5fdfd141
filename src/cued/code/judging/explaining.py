"""Setting code, and the definitions that it uses, against what they were when it was stamped."""

from collections.abc import Iterator

from cued.code.anchors import DiffLine, Ref, Stamp
from cued.code.judging.checkout import Checkout
from cued.code.judging.differences import Side, compare
from cued.code.judging.history import History, is_commit
from cued.code.judging.snapshots import load_snapshot, may_show
from cued.code.judging.sources import definition, symbols_used
from cued.code.judging.uses import ChangedUse, Uses
from cued.code.judging.version import Piece, Version

_MOST_USES = 6


class Explainer:
    def __init__(self, checkout: Checkout, history: History, uses: Uses, ref: Ref, stamp: Stamp) -> None:
        self._checkout, self._history, self._uses, self._ref, self._stamp = checkout, history, uses, ref, stamp

    def lines(self, old: Side | None, piece: Piece, changed_uses: list[ChangedUse]) -> tuple[DiffLine, ...]:
        """`old` is None if the code itself is the same. Empty unless every part could be compared."""
        version = self._checkout.read(piece.ref.path)
        if not version or not _is_code(version) or not piece.sound or len(changed_uses) > _MOST_USES:
            return ()
        new = self._side(version, piece.ref, piece.first_line, piece.last_line)
        parts = [_compare_changed(old._replace(helper=self._old_helper), new) if old else compare(new, new)]
        in_use = {word.text for word in new.words()}
        for use in changed_uses:
            if (name := use.label.removesuffix("()").rpartition(".")[2]) in in_use:
                parts.append(self._compare_use(use, name))
        return tuple(line for part in parts for line in part) if all(parts) else ()

    def _compare_use(self, use: ChangedUse, name: str) -> list[DiffLine]:
        version = use.now and self._checkout.read_if_possible(use.now.path)
        if not use.now or not version or not _is_code(version):
            return []
        new = self._definition(version, use.now.name, use.label.endswith("()"))
        old = self._stamped(use.now.path, use.now.name, use.label.endswith("()"), use.text)
        return _compare_changed(old, new, name) if old and new else []

    def _old_helper(self, name: str) -> Side | None:
        """Stamps do not say where each use was defined, only which files they were in and the hash of their text."""
        entries = (entry.rpartition("=") for entry in self._stamp.uses)
        for label, _, hashes in entries:
            if label.removesuffix("()").rpartition(".")[2] == name:
                for path in (self._ref.path, *self._stamp.imports[:_MOST_USES]):
                    if found := self._stamped(path, name, label.endswith("()"), hashes.rpartition(".")[2]):
                        return found
        return None

    def _stamped(self, path: str, name: str, is_call: bool, text: str) -> Side | None:
        for version in self._versions_at_stamp(path):
            for qualified in (each for each in version.names if f".{each}".endswith(f".{name}")):
                if (used := definition(version, qualified, is_call, self._ref.symbol, text)) and used.text == text:
                    return self._definition(version, qualified, is_call)
        return None

    def _versions_at_stamp(self, path: str) -> Iterator[Version]:
        """Or that may be. The caller tells by a hash."""
        if self._checkout.is_ignored(path):
            return
        if path == self._ref.path and (snapshot := load_snapshot(self._checkout.workspace, path, self._stamp.file)):
            yield snapshot
        commits = dict.fromkeys(filter(is_commit, (self._stamp.commit, self._history.head.commit)))
        versions = (self._history.version(commit, path) for commit in commits)
        yield from (version for version in versions if version and may_show(version))

    def _definition(self, version: Version, name: str, is_call: bool) -> Side | None:
        if not (symbols := symbols_used(version, name, is_call, self._ref.symbol)):
            return None
        first, last = min(each.first_line for each in symbols), max(each.last_line for each in symbols)
        return self._side(version, Ref(version.path, symbols[0].name), first, last)

    def _side(self, version: Version, ref: Ref, first_line: int, last_line: int) -> Side:
        def helper(name: str) -> Side | None:
            is_current = version.hash == self._checkout.hash_of(version.path)
            used = self._uses.named(version, ref, name) if is_current else None
            home = used and self._checkout.read_if_possible(used.path)
            return self._definition(home, used.name, True) if used and home and _is_code(home) else None

        return Side(version, first_line, last_line, helper)


def _compare_changed(old: Side, new: Side, source: str = "") -> list[DiffLine]:
    """A change that shows in no word, such as a comma or an enumerator's place, cannot be called harmless."""
    is_unseen = [word.text for word in old.words()] == [word.text for word in new.words()]
    return [] if is_unseen else compare(old, new, source)


def _is_code(version: Version) -> bool:
    return bool(may_show(version) and version.parsed and version.parsed.language.is_code)
