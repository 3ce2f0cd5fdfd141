"""Describing the code that a ref names, and finding it again, for all three kinds of ref."""

import re
from collections.abc import Callable

from cued.code.anchors import Ref, Stamp
from cued.code.judging.checkout import Checkout
from cued.code.judging.version import LARGEST_PARSED_WHOLE, PLAIN, Piece, Version, digest_of
from cued.workspace.errors import CuedError

SLIGHT = 20  # tokens; less code than this is often the same by chance
_WORDS_KEPT = 3


def describe(version: Version, ref: Ref, quick: bool = False) -> tuple[Piece, Stamp] | None:
    """The piece at `ref`, and as much of its stamp as one file can give. None if there is nothing there.

    With `quick` a whole file is not parsed, so a comment or a formatter changes it; nor is the class around a symbol.
    """
    context: tuple[str, ...] = ()
    if ref.symbol:
        plain, piece = False, version.symbol(ref.symbol)
        context = neighbours(version, ref, quick) if piece and piece.size < SLIGHT else ()
    elif ref.first_line:
        plain, piece, context = _describe_range(version, ref)
    else:
        plain = quick or len(version.data) > LARGEST_PARSED_WHOLE or not version.parsed
        piece = version.whole(plain)
    if piece is None:
        return None
    return piece, Stamp(
        scheme=version.parsed.scheme if not plain and version.parsed else PLAIN,
        digest=piece.digest,
        lines=f"{piece.first_line}-{piece.last_line}",
        text=version.text_hash(piece.first_line, piece.last_line),
        file=version.hash,
        kind=version.kind_of(ref.symbol) if ref.symbol else "",
        shape=piece.shape,
        context=context,
    )


def find(version: Version | None, ref: Ref, stamp: Stamp) -> Piece | None:
    """What stands for the stamped code in this version of its file, whether the same or not."""
    if version is None:
        return None
    if ref.symbol:
        if not version.parsed:
            raise CuedError(f"{ref.path} is binary or too large to parse")
        return untouched(version, ref, stamp) or version.symbol(ref.symbol)
    if not ref.first_line:
        return version.whole(stamp.scheme == PLAIN)
    from cued.code.judging.ranges import find_range, has_twins, is_readable

    if not is_readable(stamp):
        raise CuedError("its stamp is damaged; `cued confirm` stamps it again")
    piece = find_range(version, stamp)
    if (piece and piece.digest == stamp.digest) or stamp.scheme == PLAIN or not version.parsed or version.parsed.sound:
        return piece
    # After an error a grammar may misread lines that nobody touched. But a twin of theirs must not stand in for them.
    if has_twins(stamp) or not (place := same_lines(version, stamp)):
        return piece
    return Piece(Ref(version.path, "", *place), stamp.digest, *place, sound=version.parsed.is_sound(*place))


def same_lines(version: Version, stamp: Stamp) -> tuple[int, int] | None:
    """The one place that has the very text of the stamped lines."""
    first, last = stamped_lines(stamp)
    starts = []
    for start in range(1, len(version.lines) - (last - first) + 1):
        version.workspace.check_time("looking for the stamped lines")
        if version.text_hash(start, start + last - first) == stamp.text:
            starts.append(start)
    return (starts[0], starts[0] + last - first) if len(starts) == 1 else None


def untouched(version: Version, ref: Ref, stamp: Stamp) -> Piece | None:
    """The stamped symbol if its very text is still there, which spares reading its tokens."""
    symbol = version.defined(ref.symbol) if ref.symbol and stamp.text else None
    if not symbol or version.deciding_text(ref.symbol) != stamp.text:
        return None
    return Piece(Ref(version.path, ref.symbol), stamp.digest, symbol.first_line, symbol.last_line, stamp.shape)


def basis_of(checkout: Checkout, ref: Ref, stamp: Stamp) -> str:
    """While this is the same, so is everything that the verdict depends on, and nothing needs parsing."""
    return digest_of([str(ref), *map(checkout.hash_of, (ref.path, *stamp.imports))])


def digest_in(ref: Ref, stamp: Stamp) -> Callable[[Version | None], str]:
    return lambda version: piece.digest if (piece := find(version, ref, stamp)) else ""


def stamped_lines(stamp: Stamp) -> tuple[int, int]:
    numbers = re.fullmatch(r"([0-9]{1,9})-([0-9]{1,9})", stamp.lines)
    return (int(numbers[1]), int(numbers[2])) if numbers else (0, 0)


def neighbours(version: Version, ref: Ref, quick: bool = False) -> tuple[str, ...]:
    """The shape of the symbol around this one, and hashes of the names before and after it."""
    container = version.symbol(ref.container) if ref.container and not quick else None
    siblings = [name.rpartition(".")[2] for name in version.names if name.rpartition(".")[0] == ref.container]
    at = siblings.index(ref.name) if ref.name in siblings else 0
    before, after = siblings[max(at - 1, 0) : at], siblings[at + 1 : at + 2]
    return container.shape[:8] if container else "?" * quick, digest_of(before, 4), digest_of(after, 4)


def telling_words(version: Version, piece: Piece) -> tuple[str, ...]:
    """The longest names in a piece, other than its own. Never a literal, which might be a secret."""
    parsed = version.parsed if len(version.data) <= LARGEST_PARSED_WHOLE or piece.ref.symbol else None
    if not parsed or not parsed.language.is_code:
        return ()
    names = {each.name for each in parsed.references(piece.first_line, piece.last_line)}
    names -= set(piece.ref.symbol.split("."))
    fitting = [name for name in names if 3 < len(name) <= 40 and name.isidentifier()]
    return tuple(sorted(fitting, key=lambda name: (-len(name), name))[:_WORDS_KEPT])


def _describe_range(version: Version, ref: Ref) -> tuple[bool, Piece | None, tuple[str, ...]]:
    from cued.code.judging.ranges import describe_range, stream_of

    parsed = version.parsed if len(version.data) <= LARGEST_PARSED_WHOLE else None
    # A range of nothing but comments is about those comments.
    for plain in (False, True) if parsed else (True,):
        stream = stream_of(version, plain)
        if run := stream.on_lines(ref.first_line, ref.last_line):
            piece = stream.piece(run)
            if parsed and not plain and not parsed.sound and (piece.first_line < ref[2] or piece.last_line > ref[3]):
                continue  # the grammar has taken code for one long string
            return plain, piece, describe_range(stream, run)
    return True, None, ()
