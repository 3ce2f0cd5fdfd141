"""What a command tells a person beyond the verdict. It takes searches of the history, so no hook asks for it."""

from cued.code.anchors import Anchor, Stamp, Verdict, parse_ref
from cued.code.judging.cache import VerdictCache, key_of
from cued.code.judging.diffs import unified_diff
from cued.code.judging.judge import MOST_STAMPS, Judge, joined
from cued.code.judging.past import in_current_scheme, is_foreign, old_lines
from cued.code.judging.pieces import digest_in, stamped_lines
from cued.code.judging.snapshots import may_show
from cued.workspace.errors import CuedError


class Details:
    def __init__(self, judge: Judge, cache: VerdictCache) -> None:
        self._checkout, self._history, self._cache = judge.checkout, judge.history, cache

    def dated(self, anchor: Anchor, verdict: Verdict) -> Verdict:
        """With the commit that changed or removed the code."""
        ref = parse_ref(anchor.ref)
        is_removed = verdict.state == "missing" and verdict.detail.endswith("removed")
        is_changed_in_place = verdict.state == "changed" and parse_ref(verdict.now)[:2] == ref[:2]
        if not (is_removed or is_changed_in_place) or not (stamp := self._compared_stamp(anchor)):
            return verdict
        question, moment = f"when {key_of(anchor)}", f"{self._history.head} {verdict.digest}"
        if (when := self._cache.answer(ref.path, question, moment)) is None:
            try:
                when = self._history.when_changed(stamp, ref.path, digest_in(ref, stamp))
            except CuedError:  # a slow git costs the date, and not the verdict
                return verdict
            self._cache.put_answer(ref.path, question, moment, when)
        detail = f"{verdict.detail} {when}" if is_removed else joined(when and f"changed {when}", verdict.detail)
        return verdict._replace(detail=detail.strip())

    def _compared_stamp(self, anchor: Anchor) -> Stamp | None:
        """The stamp that changed code is set against: the latest of this branch, or else the latest of all."""
        ref = parse_ref(anchor.ref)
        stamps = [stamp for stamp in anchor.stamps[::-1][:MOST_STAMPS] if stamp.digest]
        stamp = next((each for each in stamps if each.branch == self._history.head.branch), next(iter(stamps), None))
        if stamp and is_foreign(ref, stamp):
            return in_current_scheme(self._history, ref, stamp, self._checkout.read_if_possible(ref.path))
        return stamp

    def holds_on_its_branch(self, anchor: Anchor) -> bool:
        ref = parse_ref(anchor.ref)
        stamps = [
            stamp for stamp in anchor.stamps[-MOST_STAMPS:] if stamp.branch not in ("", self._history.head.branch)
        ]
        versions = ((stamp, self._history.at_tip(stamp.branch, ref.path)) for stamp in stamps)
        return any(digest_in(ref, stamp)(version) == stamp.digest for stamp, version in versions if version)

    def full_diff(self, anchor: Anchor, verdict: Verdict) -> str:
        ref, stamp = parse_ref(anchor.ref), self._compared_stamp(anchor)
        if not stamp or verdict.state not in ("changed", "missing") or self._checkout.is_ignored(ref.path):
            return ""
        version = self._checkout.read_if_possible(parse_ref(verdict.now).path) if verdict.now else None
        old = old_lines(self._history, ref, stamp) if not version or may_show(version) else None
        new = version.between(verdict.line, verdict.last_line) if version else []
        return unified_diff(old, new, ref.path, stamped_lines(stamp)[0], verdict.line) if old else ""
