"""The code as it was stamped, from a snapshot or from git: for diffs, and for stamps of another scheme."""

from collections.abc import Iterator
from itertools import islice

from cued.code.anchors import Ref, Stamp
from cued.code.judging.history import History, is_commit
from cued.code.judging.pieces import describe, same_lines, stamped_lines, untouched
from cued.code.judging.snapshots import load_snapshot, may_show
from cued.code.judging.uses import without_digests
from cued.code.judging.version import PLAIN, Version, current_scheme

_LATER_COMMITS_TRIED = 8


def old_code(history: History, ref: Ref, stamp: Stamp) -> tuple[Version, int, int] | None:
    """The stamped version of the file, with or without its secrets, and the first and last line of the code."""
    if snapshot := load_snapshot(history.workspace, ref.path, stamp.file):
        return snapshot, *stamped_lines(stamp)
    for version in _committed(history, ref, stamp):
        if may_show(version) and (place := _place_in(version, ref, stamp)):
            return version, *place
    return None


def old_lines(history: History, ref: Ref, stamp: Stamp) -> list[str] | None:
    return old[0].between(*old[1:]) if (old := old_code(history, ref, stamp)) else None


def is_foreign(ref: Ref, stamp: Stamp) -> bool:
    return stamp.scheme not in (PLAIN, current_scheme(ref.path))


def in_current_scheme(history: History, ref: Ref, stamp: Stamp, now: Version | None) -> Stamp | None:
    """The stamp that today's scheme would have made, if the very same text is at hand anywhere."""
    if now and untouched(now, ref, stamp):
        return stamp._replace(uses=without_digests(stamp.uses))

    def versions() -> Iterator[Version | None]:
        yield load_snapshot(history.workspace, ref.path, stamp.file)
        yield from _committed(history, ref, stamp)
        yield now

    for version in versions():
        if version and (place := _place_in(version, ref, stamp)):
            described = describe(version, ref._replace(first_line=place[0], last_line=place[1]) if ref[2] else ref)
            if described:
                new = described[1]
                uses = without_digests(stamp.uses)
                return stamp._replace(
                    scheme=new.scheme, digest=new.digest, kind=new.kind, shape=new.shape, context=new.context, uses=uses
                )
    return None


def _committed(history: History, ref: Ref, stamp: Stamp) -> Iterator[Version]:
    if is_commit(stamp.commit) and (version := history.version(stamp.commit, ref.path)):
        yield version
    commits = history.versions_since(stamp, ref.path)
    # Uncommitted code is usually in the next commit; code from a squashed branch, in a recent one.
    for commit in islice(reversed(commits) if history.is_merged(stamp.commit) else commits, _LATER_COMMITS_TRIED):
        if version := history.version(commit, ref.path):
            yield version


def _place_in(version: Version, ref: Ref, stamp: Stamp) -> tuple[int, int] | None:
    """The lines of this version that are the stamped code."""
    first, last = stamped_lines(stamp)
    if version.hash == stamp.file:
        return first, last
    if ref.symbol:
        piece = version.symbol(ref.symbol)
        is_same = piece and (piece.digest == stamp.digest or version.text_hash(*piece[2:4]) == stamp.text)
        return piece[2:4] if piece and is_same else None
    if not ref.first_line:
        return (1, len(version.lines)) if version.whole(stamp.scheme == PLAIN).digest == stamp.digest else None
    return same_lines(version, stamp)
