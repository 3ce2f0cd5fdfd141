"""Code that has both moved and changed. It is never called the same, so a likeness is evidence enough."""

import os
from collections.abc import Iterator

from cued.code.anchors import Ref, Stamp
from cued.code.judging.checkout import Checkout
from cued.code.judging.diffs import likeness
from cued.code.judging.history import History
from cued.code.judging.past import old_lines
from cued.code.judging.pieces import find
from cued.code.judging.version import PLAIN, Piece

_MOST_FILES = 12
_LEAST_LIKENESS = 0.6


def find_successor(checkout: Checkout, history: History, ref: Ref, stamp: Stamp, last_seen: Ref | None) -> Piece | None:
    """What stands where the code was last seen, or else the one piece that is new, of the same name and much alike."""
    if last_seen and (piece := find(checkout.read(last_seen.path), last_seen, stamp)):
        return piece
    is_range_or_slight = bool(stamp.context)
    if is_range_or_slight or not (old := old_lines(history, ref, stamp)):
        return None
    alike = [
        piece
        for piece, lines in _candidates(checkout, ref, stamp)
        if likeness(old, lines) >= _LEAST_LIKENESS
        and not (piece.digest == stamp.digest or piece.shape == stamp.shape != "")
        and history.was_absent(stamp.commit, piece.ref)
    ]
    return alike[0] if len(alike) == 1 else None


def _candidates(checkout: Checkout, ref: Ref, stamp: Stamp) -> Iterator[tuple[Piece, list[str]]]:
    words = (ref.name,) if ref.symbol else stamp.words
    paths = checkout.newly_holding(words, ref.path, stamp) if words else []
    if not ref.symbol:
        paths = [*paths, *(path for path in checkout.files if os.path.basename(path) == os.path.basename(ref.path))]
    for path in dict.fromkeys(paths) if len(paths) <= _MOST_FILES else [ref.path]:
        if not (version := checkout.read_if_possible(path)):
            continue
        if not ref.symbol:
            pieces: list[Piece | None] = [version.whole(stamp.scheme == PLAIN)]
        elif path == ref.path:  # here it may have changed class; elsewhere that is more likely a namesake
            pieces = [version.symbol(name) for name in version.names if name.rpartition(".")[2] == ref.name]
        else:
            pieces = [version.symbol(ref.symbol)]
        yield from ((piece, version.between(piece.first_line, piece.last_line)) for piece in pieces if piece)
