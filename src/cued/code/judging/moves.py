"""Where code has gone. A look-alike that was there already is not it, and a tie is never broken by a guess."""

import os
from collections.abc import Iterator

from cued.code.anchors import Anchor, Ref, Stamp, parse_ref
from cued.code.judging.checkout import Checkout
from cued.code.judging.history import History, is_commit
from cued.code.judging.pieces import SLIGHT, digest_in, neighbours
from cued.code.judging.version import CONTAINERS, PLAIN, Piece, Version
from cued.code.outline import Symbol
from cued.workspace.errors import OutOfTimeError
from cued.workspace.text import common_start

MORE = "*"
_UNLISTED = "**"  # not even those in its own file were looked for
_MOST_TWINS = 16
_MOST_FILES_AT_STAMPING = 12
_TINY = 11  # tokens; a symbol this small has been renamed only if it keeps its place


def search_words(ref: Ref, stamp: Stamp) -> tuple[str, ...]:
    """Words that any other file must hold for the code to be there. A slight symbol must keep its name."""
    if ref.symbol and (stamp.context or not stamp.words):
        return (ref.name, *stamp.words)
    return stamp.words


def may_hold(version: Version, anchor: Anchor) -> bool:
    """Whether it is worth asking if the anchored code has moved to this file."""
    ref = parse_ref(anchor.ref)
    if shared_tail(ref.path, version.path) or any(stamp.file == version.hash for stamp in anchor.stamps):
        return True
    searches = filter(None, [*(search_words(ref, stamp) for stamp in anchor.stamps), (ref.name,) * bool(ref.symbol)])
    return any(all(word in version.text for word in words) for words in searches)


def shared_tail(path: str, other: str) -> int:
    """How many names two paths have in common, from the file's own upwards."""
    return common_start(path.split("/")[::-1], other.split("/")[::-1])


def find_twins(checkout: Checkout, piece: Piece, stamp: Stamp, quick: bool) -> tuple[str, ...]:
    """What could later be mistaken for the piece. Those in its own file come first, without the path."""
    if quick and stamp.commit and not stamp.uncommitted:
        return (MORE, _UNLISTED)
    ref = piece.ref
    version = checkout.read(ref.path)
    # A twin repeats every telling word, so one that occurs nowhere else in the file rules them all out.
    own = "\n".join(version.between(piece.first_line, piece.last_line)) if version else ""
    may_repeat = ref.symbol and version and all(version.text.count(word) > own.count(word) for word in stamp.words)
    try:
        alike = _alike_in(version, ref, stamp) if may_repeat else []
    except OutOfTimeError:
        return (MORE, _UNLISTED)
    twins = [str(other.ref._replace(path="")) for other in alike]
    twins = [twin for twin in twins if twin != f"::{ref.symbol}"]
    try:
        if stamp.commit and (quick or checkout.is_large):
            return (*twins[:_MOST_TWINS], MORE)
        others = [path for path in checkout.holding(search_words(ref, stamp), ref.path) if path != ref.path]
        if (ref.symbol or stamp.words) and len(others) > _MOST_FILES_AT_STAMPING:
            return (*twins[:_MOST_TWINS], MORE)
        twins += dict.fromkeys(_place(other.ref) for other in _alike(checkout, others, ref, stamp))
    except OutOfTimeError:
        return (*twins[:_MOST_TWINS], MORE)
    return (*twins[:_MOST_TWINS], MORE) if len(twins) > _MOST_TWINS else tuple(twins)


def find_moved(checkout: Checkout, history: History, ref: Ref, stamp: Stamp, last_seen: Ref | None) -> list[Piece]:
    """The same code under another ref: one piece, several that tie, or none."""
    if last_seen:
        alike = _alike(checkout, [last_seen.path], ref, stamp)
        if len(still := [piece for piece in alike if piece.ref.symbol == last_seen.symbol]) == 1:
            return still
    others = [path for path in checkout.newly_holding(search_words(ref, stamp), ref.path, stamp) if path != ref.path]
    paths = [ref.path] * bool(ref.symbol) + others
    found = list(_alike(checkout, paths, ref, stamp))
    twins = {parse_ref(ref.path + twin if twin.startswith("::") else twin) for twin in stamp.twins if twin.strip(MORE)}
    gone = twins - {parse_ref(_place(piece.ref)) for piece in found}
    found = [piece for piece in found if parse_ref(_place(piece.ref)) not in twins]
    found = [piece for piece in found if _is_plausible(checkout, ref, stamp, piece)]
    if MORE in stamp.twins:
        found = [piece for piece in found if _is_new_and_close(history, ref, stamp, piece.ref)]
    if found and (commit := history.last_held(stamp, ref.path, digest_in(ref, stamp))):
        found = [
            piece for piece in found if not _stood_beside(history.version(commit, piece.ref.path), ref, stamp, piece)
        ]
    # A twin that has also gone explains a candidate that is at least as close to it.
    gone = {twin for twin in gone if not _is_there(checkout, twin)}
    if gone and (renamed := _in_renamed_file(checkout, history, ref, stamp, found, gone)):
        return renamed
    ours = [p for p in found if all(_closeness(ref, p.ref) > _closeness(twin, p.ref) for twin in gone)]
    best = max((_closeness(ref, piece.ref)[:2] for piece in ours), default=None)
    return [piece for piece in ours if _closeness(ref, piece.ref)[:2] == best]


def _in_renamed_file(
    checkout: Checkout, history: History, ref: Ref, stamp: Stamp, found: list[Piece], twins: set[Ref]
) -> list[Piece]:
    """The very file that held a symbol tells it from its twins, unless one of them was in a copy of that file."""
    copies = [p for p in found if p.ref.symbol == ref.symbol and checkout.hash_of(p.ref.path) == stamp.file]
    if not copies or not is_commit(stamp.commit):
        return []
    files = [history.version(stamp.commit, twin.path) for twin in twins if twin.path != ref.path]
    return copies if all(file and file.hash != stamp.file for file in files) else []


def _stood_beside(earlier: Version | None, ref: Ref, stamp: Stamp, piece: Piece) -> bool:
    """A look-alike that came after the stamp, but while the code was still in its place, is a twin too."""
    return any(other.ref.symbol == piece.ref.symbol for other in _alike_in(earlier, ref, stamp))


def _alike(checkout: Checkout, paths: list[str], ref: Ref, stamp: Stamp) -> Iterator[Piece]:
    for path in paths:
        checkout.workspace.check_time("searching for moved code")
        signatures = dict(checkout.signatures)
        is_worth_reading = ref.symbol or stamp.words or _is_namesake_or_copy(checkout, path, ref, stamp)
        pieces = _alike_in(checkout.read_if_possible(path), ref, stamp) if is_worth_reading else []
        if not pieces:
            checkout.signatures = signatures
        yield from pieces


def _is_namesake_or_copy(checkout: Checkout, path: str, ref: Ref, stamp: Stamp) -> bool:
    """With no words to search by, these are all the files that can be found without parsing every one."""
    return os.path.basename(path) == os.path.basename(ref.path) or checkout.hash_of(path) == stamp.file


def _alike_in(version: Version | None, ref: Ref, stamp: Stamp) -> list[Piece]:
    if version is None:
        return []
    if ref.first_line:
        from cued.code.judging.ranges import copies_in, is_readable

        return copies_in(version, stamp) if is_readable(stamp) else []
    if not ref.symbol:
        piece = version.whole(stamp.scheme == PLAIN)
        return [piece] if piece.digest == stamp.digest or version.hash == stamp.file else []
    # Fingerprints are the dear part, so anything that can be ruled out without one is.
    keeps_name = version.path != ref.path and ref.name in search_words(ref, stamp)
    symbols = [each for each in version.symbols if (each.kind in CONTAINERS) == (stamp.kind in CONTAINERS)]
    symbols = [each for each in symbols if not keeps_name or each.name.rpartition(".")[2] == ref.name]
    pieces = []
    for symbol in (each for each in symbols if _holds(version, each, stamp.words)):
        version.workspace.check_time("searching for moved code")
        pieces.append(version.renamed(symbol.name, ref.name))
    return [piece for piece in pieces if piece and (piece.shape == stamp.shape or piece.digest == stamp.digest)]


def _holds(version: Version, symbol: Symbol, words: tuple[str, ...]) -> bool:
    text = "\n".join(version.between(symbol.first_line, symbol.last_line))
    return all(word in text for word in words)


def _is_plausible(checkout: Checkout, ref: Ref, stamp: Stamp, piece: Piece) -> bool:
    """Slight code needs more evidence than being the same."""
    now = piece.ref
    if not ref.symbol:
        is_slight = piece.size < SLIGHT // 4 and checkout.hash_of(now.path) != stamp.file
        if is_slight or not piece.size:
            return os.path.basename(now.path) == os.path.basename(ref.path)
        return not ref.first_line or piece.size >= SLIGHT or checkout.read(ref.path) is None
    version = checkout.read(now.path)
    if len(stamp.context) != 3 or now.symbol == ref.symbol or version is None:
        return True
    container, before, after = neighbours(version, now)
    if now.container == ref.container:
        return piece.size > _TINY or before == stamp.context[1] or after == stamp.context[2]
    old_file = checkout.read(ref.path)
    if not ref.container or (old_file and old_file.defined(ref.container)):
        return piece.size > _TINY and now.name == ref.name
    is_same_container = container == stamp.context[0] or (before, after) == stamp.context[1:]
    return is_same_container or (now.name == ref.name and piece.size > _TINY)


def _is_new_and_close(history: History, ref: Ref, stamp: Stamp, now: Ref) -> bool:
    """Where the twins were too many to list, git must show that the candidate is not one of them."""
    keeps_name = now.symbol == ref.symbol if ref.symbol else os.path.basename(now.path) == os.path.basename(ref.path)
    if now.path == ref.path and len(stamp.twins) <= _MOST_TWINS and _UNLISTED not in stamp.twins:
        return True
    return (keeps_name or now.path == ref.path or not stamp.context) and history.was_absent(stamp.commit, now)


def _is_there(checkout: Checkout, ref: Ref) -> bool:
    version = checkout.read_if_possible(ref.path)
    return bool(version and (not ref.symbol or version.defined(ref.symbol)))


def _place(ref: Ref) -> str:
    return str(Ref(ref.path, ref.symbol))


def _closeness(old: Ref, new: Ref) -> tuple[int, ...]:
    return (
        old.symbol == new.symbol,
        old.name == new.name,
        shared_tail(old.path, new.path),
        old.container == new.container,
    )
