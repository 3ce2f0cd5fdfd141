"""The verdict on an anchor, from the files as they are now."""

import os
import re

from cued.code.anchors import STATES, Anchor, Ref, Stamp, Verdict, parse_ref
from cued.code.judging.cache import STALE, CachedVerdict, VerdictCache
from cued.code.judging.checkout import Checkout
from cued.code.judging.history import History
from cued.code.judging.past import in_current_scheme, is_foreign, old_code
from cued.code.judging.pieces import basis_of, digest_in, find, stamped_lines
from cued.code.judging.snapshots import may_show, save_snapshot
from cued.code.judging.uses import ChangedUse, Uses
from cued.code.judging.version import PLAIN, Piece, Version
from cued.workspace.errors import CuedError, OutOfTimeError
from cued.workspace.paths import Workspace
from cued.workspace.text import one_line

MOST_STAMPS = 20


class Judge:
    """It sees each file once, so it serves one call or one batch of calls."""

    def __init__(self, workspace: Workspace, cache: VerdictCache) -> None:
        self._cache = cache
        self.checkout = Checkout(workspace)
        self.history = History(workspace)
        self.uses = Uses(self.checkout, self.history, cache)
        self._search_words: str | None = None

    def judge(self, anchor: Anchor, last_seen: str = "") -> CachedVerdict:
        """`last_seen` is the `now` of the previous verdict, by which code that moved and then changed is known."""
        ref, seen = parse_ref(anchor.ref), parse_ref(last_seen)
        self.checkout.signatures, self._search_words = {}, None
        try:
            verdict = self._verdict(ref, anchor.stamps, seen if seen.path and seen[:2] != ref[:2] else None)
        except (CuedError, OSError) as error:
            detail = "there was no time to check it; run `cued check`" if isinstance(error, OutOfTimeError) else error
            return CachedVerdict(Verdict(anchor.ref, "unchecked", last_seen, detail=one_line(str(detail))), STALE)
        verdict = verdict._replace(ref=anchor.ref, detail=one_line(verdict.detail))
        return CachedVerdict(verdict, self.checkout.signatures, self._search_words)

    def is_in_place(self, anchor: Anchor) -> bool:
        """Whether the code, changed or not, is still where the ref says. Much cheaper than a verdict."""
        ref = parse_ref(anchor.ref)
        try:
            version = self.checkout.read(ref.path)
            if version is None or not (ref.symbol or ref.first_line):
                return version is not None
            if any(stamp.file == version.hash for stamp in anchor.stamps):
                return True
            if ref.symbol:
                return self._defines(version, ref.symbol)
            return any(find(version, ref, stamp) for stamp in anchor.stamps[::-1])
        except CuedError:
            return False

    def _defines(self, version: Version, symbol: str) -> bool:
        """Remembered by content, which spares a parse each time that another note is anchored in the file."""
        question = f"has {symbol}"
        if (answer := self._cache.answer(version.path, question, version.hash)) is None:
            answer = "yes" if version.defined(symbol) else ""
            self._cache.put_answer(version.path, question, version.hash, answer)
        return bool(answer)

    def _verdict(self, ref: Ref, stamps: tuple[Stamp, ...], last_seen: Ref | None) -> Verdict:
        newest_first = [stamp for stamp in stamps[::-1][:MOST_STAMPS] if stamp.digest]
        if not newest_first:
            return self._unstamped(ref)
        version = self.checkout.read(ref.path)
        for stamp in newest_first:
            if version and stamp.file == version.hash and stamp.basis == basis_of(self.checkout, ref, stamp):
                if stamp.uncommitted:  # perhaps stamped in a sandbox, and git does not have this text
                    save_snapshot(self.checkout.workspace, version)
                return Verdict("", "fresh", str(ref), *stamped_lines(stamp), stamp.digest)
        renewed = [in_current_scheme(self.history, ref, s, version) if is_foreign(ref, s) else s for s in newest_first]
        usable = [stamp for stamp in renewed if stamp]
        found = [(stamp, find(version, ref, stamp)) for stamp in usable]
        if same := [self._same(ref, stamp, piece) for stamp, piece in found if piece and piece.digest == stamp.digest]:
            return min(same, key=lambda verdict: STATES.index(verdict.state))
        if len(usable) < len(newest_first) and version and (not ref.symbol or version.defined(ref.symbol)):
            why = "another version of cued stamped it, and the text has changed since; `cued confirm` stamps it again"
            return Verdict("", "unchecked", str(ref), detail=why)
        if not any(piece for _, piece in found):
            return self._absent(ref, usable or newest_first, last_seen)
        return self._differing(ref, [(stamp, piece) for stamp, piece in found if piece])

    def _unstamped(self, ref: Ref) -> Verdict:
        from cued.code.judging.stamping import resolve

        why = "it has no stamp; `cued confirm` makes one"
        found = self.checkout.read(ref.path)
        self._refuse_if_unseen(ref)
        try:
            version, ref = resolve(self.checkout, ref)
        except OutOfTimeError:
            raise
        except CuedError as error:
            is_gone = not found or (found.parsed and found.parsed.sound and ref.name not in found.text)
            is_folder = os.path.isdir(os.path.join(self.checkout.workspace.root, ref.path))
            return Verdict("", "missing" if is_gone and not is_folder else "unchecked", detail=str(error))
        symbol = version.defined(ref.symbol) if ref.symbol else None
        return Verdict("", "unchecked", str(ref), *(symbol[2:4] if symbol else ref[2:]), detail=why)

    def _refuse_if_unseen(self, ref: Ref) -> None:
        """Code that cued could not look for is not missing."""
        if self.checkout.read(ref.path) is None and (why := self.history.why_not_checked_out(ref.path)):
            raise CuedError(why)

    def _same(self, ref: Ref, stamp: Stamp, piece: Piece) -> Verdict:
        version = self.checkout.read(piece.ref.path)
        if ref.first_line and not piece.sound and version and re.search(r"(?m)^<{7} ", version.text):
            return _at(piece, "unchecked", "it is inside a merge conflict")
        state, why, changed_uses = self.uses.compare(version, piece.ref, stamp) if version else ("fresh", "", [])
        if piece.ref[:2] != ref[:2]:
            state, why = "moved" if state == "fresh" else state, joined(f"moved from {ref}", why)
        verdict = _at(piece, state, why)
        return self._explained(verdict, ref, stamp, piece, None, changed_uses) if changed_uses else verdict

    def _absent(self, ref: Ref, stamps: list[Stamp], last_seen: Ref | None) -> Verdict:
        from cued.code.judging.moves import find_moved, search_words
        from cued.code.judging.successors import find_successor

        self._refuse_if_unseen(ref)
        moves = [(stamp, find_moved(self.checkout, self.history, ref, stamp, last_seen)) for stamp in stamps]
        if followed := [self._same(ref, stamp, pieces[0]) for stamp, pieces in moves if len(pieces) == 1]:
            return min(followed, key=lambda verdict: STATES.index(verdict.state))
        self._search_words = " ".join(set.intersection(*(set(search_words(ref, stamp)) for stamp in stamps)))
        if self.history.is_refused:
            raise CuedError(
                "git cannot read this repository, so moved code cannot be found; see what `git status` says"
            )
        self._depend_on_git(*(stamp.branch for stamp in stamps))
        if tied := next((pieces for _, pieces in moves if pieces), None):
            places = " and ".join(str(piece.ref) for piece in tied[:4]) + " and more" * (len(tied) > 4)
            return Verdict("", "missing", detail=f"the same code is now at {places}; anchor the note to the right one")
        for place in filter(None, (ref, last_seen)):
            version = self.checkout.read(place.path)
            if version and _may_be_unreadable(version, place, stamps[0].kind):
                return Verdict("", "unchecked", str(place), detail=f"{place.path} has a syntax error or a conflict")
        if branch := self._other_branch(ref, [(stamp, "") for stamp in stamps]):
            return branch
        if piece := find_successor(self.checkout, self.history, ref, stamps[0], last_seen):
            return self._changed(ref, stamps[0], piece, f"moved from {ref}, and changed")
        if unseen := self.history.outside_sparse_checkout(search_words(ref, stamps[0]), ref.path):
            raise CuedError(f"it may have moved to {unseen}, which is outside the sparse checkout")
        what = "removed" if self.checkout.read(ref.path) else "its file was removed"
        return Verdict("", "missing", detail=what)

    def _differing(self, ref: Ref, found: list[tuple[Stamp, Piece]]) -> Verdict:
        self._depend_on_git(*(stamp.branch for stamp, _ in found))
        stamp, piece = next((pair for pair in found if pair[0].branch == self.history.head.branch), found[0])
        broken = "" if piece.sound else "it has a syntax error or a conflict"
        try:
            if branch := self._other_branch(ref, [(stamp, piece.digest) for stamp, piece in found]):
                return branch
            return self._changed(ref, stamp, piece, broken)
        except OutOfTimeError:  # a slow git costs the details, and not the verdict
            self.checkout.signatures |= STALE
            return _at(piece, "changed", broken)

    def _changed(self, ref: Ref, stamp: Stamp, piece: Piece, why: str) -> Verdict:
        from cued.code.judging.diffs import short_diff

        version = self.checkout.read(piece.ref.path)
        if not version or not may_show(version) or not (old := old_code(self.history, ref, stamp)):
            return _at(piece, "changed", why)
        if ref.symbol and _is_only_parsed_differently(old[0], ref, version, piece.ref):
            return self._same(ref, stamp, piece._replace(digest=stamp.digest))
        new = version.between(piece.first_line, piece.last_line)
        diff = short_diff(old[0].between(*old[1:]), new, piece.ref.path, stamp.scheme != PLAIN)
        verdict = _at(piece, "changed", why)._replace(diff=diff)
        if stamp.scheme == PLAIN or piece.ref[:2] != ref[:2]:
            return verdict
        return self._explained(verdict, ref, stamp, piece, old, self.uses.compare(version, piece.ref, stamp)[2])

    def _explained(
        self,
        verdict: Verdict,
        ref: Ref,
        stamp: Stamp,
        piece: Piece,
        old: tuple[Version, int, int] | None,
        changed_uses: list[ChangedUse],
    ) -> Verdict:
        from cued.code.judging.differences import Side
        from cued.code.judging.explaining import Explainer

        explainer = Explainer(self.checkout, self.history, self.uses, ref, stamp)
        try:
            return verdict._replace(lines=explainer.lines(old and Side(*old), piece, changed_uses))
        except OutOfTimeError:  # the caveat is loud until there is time
            self.checkout.signatures |= STALE
            return verdict

    def _other_branch(self, ref: Ref, stamps: list[tuple[Stamp, str]]) -> Verdict | None:
        branches = []
        for stamp, digest_now in stamps:
            branches.append(self.history.other_branch(stamp, ref.path, digest_in(ref, stamp), digest_now))
            if not branches[-1]:
                return None
        self._depend_on_git(*branches)
        return Verdict("", "other-branch", detail=f"written on {branches[0]}, which is not merged here")

    def _depend_on_git(self, *branches: str) -> None:
        for path in self.history.files_of_git(*branches):
            self.checkout.depend_on(path)


def _at(piece: Piece, state: str, detail: str) -> Verdict:
    return Verdict("", state, str(piece.ref), piece.first_line, piece.last_line, piece.digest, detail)


def joined(*phrases: str) -> str:
    return "; ".join(filter(None, phrases))


def _is_only_parsed_differently(old: Version, ref: Ref, new: Version, now: Ref) -> bool:
    """Where a scan stands in for the grammar, an edit elsewhere in the file may decide which of them reads a symbol."""
    if not old.parsed or not new.parsed or not (new.parsed.language.has_macros or new.parsed.language.heads):
        return False
    return new.kind_of(now.symbol) != "constant" and old.parsed.spelling(ref.symbol) == new.parsed.spelling(now.symbol)


def _may_be_unreadable(version: Version, ref: Ref, kind: str) -> bool:
    if not ref.symbol or ref.name not in version.text or not version.parsed:
        return False
    return not (version.parsed.sound if kind in ("constant", "type") else version.parsed.is_delimited)
