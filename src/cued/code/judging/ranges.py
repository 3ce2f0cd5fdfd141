"""Line ranges, which follow their content: a run of tokens, or of lines where no grammar reads them."""

from binascii import crc32
from bisect import bisect_left, bisect_right
from functools import cached_property, lru_cache
from itertools import accumulate

from cued.code.anchors import Ref, Stamp
from cued.code.judging.version import PLAIN, Piece, Version, digest_of
from cued.code.outline import CLOSE, OPEN, Token
from cued.workspace.tuples import NamedTuple

_NEAR, _FAR = 8, 40  # tokens of context; a line counts as _NEAR // 2 of them
_MASK = 0xFFFFFFFF
_WEIGHTS = (2, 2, 1, 1, 4, 1)  # of the first fields of Surroundings


class Surroundings(NamedTuple):
    """Checksums of what stands around a run, and what sets it apart from identical runs in its file."""

    before: int
    after: int
    far_before: int
    far_after: int
    within: int  # the symbol around it
    depth: int  # in levels of indentation
    rank: int = 0  # among the identical runs
    copies: int = 1
    rivalry: int = 0  # the greatest likeness of any of those to it

    def likeness(self, other: "Surroundings") -> int:
        return sum(weight for weight, ours, theirs in zip(_WEIGHTS, self, other, strict=False) if ours == theirs)


class Stream:
    """A file as a sequence in which runs are found by a rolling checksum."""

    def __init__(self, version: Version, plain: bool) -> None:
        self.version = version
        self.parsed = None if plain else version.parsed
        if self.parsed:
            self.all = self.parsed.tokens()
        else:
            self.all = [Token(line.rstrip(), at, at) for at, line in enumerate(version.lines, 1) if line.strip()]
        # Runs are made of words; the marks of nesting between them count only in the digest.
        self.places = [at for at, token in enumerate(self.all) if token.text not in (OPEN, CLOSE)]
        self.words = [self.all[at] for at in self.places]
        self.sums = [0, *accumulate(crc32(word.text.encode("utf-8", "replace")) for word in self.words)]
        language = self.parsed and self.parsed.language
        self.nests_by_indentation = bool(language and (language.is_indented or language.name == "yaml"))
        self.near, self.far = (_NEAR, _FAR) if self.parsed else (2, 10)

    def on_lines(self, first_line: int, last_line: int) -> range:
        start = bisect_left(self.words, first_line, key=lambda word: word.last_line)
        return range(start, bisect_right(self.words, last_line, key=lambda word: word.line))

    def piece(self, run: range) -> Piece:
        first, last = self.words[run.start].line, self.words[run.stop - 1].last_line
        tokens = self.all[self.places[run.start] : self.places[run.stop - 1] + 1]
        sound = self.parsed.is_sound(first, last) if self.parsed else not self._in_conflict(first)
        shape = f"{len(run)}:{self._sum(run.start, run.stop):x}"
        ref = Ref(self.version.path, "", first, last)
        return Piece(ref, digest_of(token.text for token in tokens), first, last, shape, len(run), sound)

    def copies(self, shape: str, digest: str) -> list[range]:
        length, _, checksum = shape.partition(":")
        runs = [range(at, at + int(length)) for at in self._windows(int(length), int(checksum, 16))]
        return [run for run in runs if run and self.piece(run).digest == digest]

    def surroundings(self, run: range) -> Surroundings:
        start, stop, line = run.start, run.stop, self.words[run.start].line
        around = [name for name, (first, last) in self._symbols.items() if first <= line <= last]
        return Surroundings(
            self._sum(start - self.near, start),
            self._sum(stop, stop + self.near),
            self._sum(start - self.far, start),
            self._sum(stop, stop + self.far),
            crc32(max(around, key=len, default="").encode("utf-8", "replace")),
            self._depths[line],
        )

    def is_whole_lines(self, run: range) -> bool:
        return run == self.on_lines(self.words[run.start].line, self.words[run.stop - 1].last_line)

    def gap(self, around: Surroundings, length: int) -> range | None:
        """What now stands between the old neighbours of a run, if they can still be told."""
        starts = self._after(around.far_before, self.far) or self._after(around.before, self.near)
        stops = self._before(around.far_after, self.far) or self._before(around.after, self.near)
        gaps = [range(start, stops[at]) for start in starts if (at := bisect_left(stops, start)) < len(stops)]
        if gaps and len(best := min(gaps, key=lambda gap: abs(len(gap) - length))) <= 4 * length + self.far * 4:
            return best
        if len(starts) == 1:
            return range(starts[0], min(starts[0] + length, len(self.words)))
        return range(max(stops[0] - length, 0), stops[0]) if len(stops) == 1 else None

    def _after(self, checksum: int, width: int) -> list[int]:
        near_start = [at for at in range(min(width, len(self.sums))) if self._sum(0, at) == checksum]
        return near_start + [at + width for at in self._windows(width, checksum)]

    def _before(self, checksum: int, width: int) -> list[int]:
        end = len(self.words)
        near_end = [at for at in range(max(end - width + 1, 0), end + 1) if self._sum(at, end) == checksum]
        return self._windows(width, checksum) + near_end

    def _windows(self, width: int, checksum: int) -> list[int]:
        pairs = zip(self.sums, self.sums[width:], strict=False)
        return [at for at, (low, high) in enumerate(pairs) if (high - low) & _MASK == checksum]

    def _sum(self, start: int, stop: int) -> int:
        return (self.sums[min(stop, len(self.words))] - self.sums[max(start, 0)]) & _MASK

    def _in_conflict(self, line: int) -> bool:
        markers = (word for word in self.words if word.line <= line and word.text.startswith(("<" * 7, ">" * 7)))
        return [">", *(marker.text for marker in markers)][-1].startswith("<")

    @cached_property
    def _symbols(self) -> dict[str, tuple[int, int]]:
        return self.version.names if self.parsed else {}

    @cached_property
    def _depths(self) -> dict[int, int]:
        """By line. Levels, unlike columns, stay as they are when a formatter changes their width."""
        depths: dict[int, int] = {}
        widths: list[int] = []
        reached = 0
        for word in self.words:
            if word.line > reached:
                text = "".join(self.version.between(word.line, word.line)).expandtabs()
                width = len(text) - len(text.lstrip())
                widths = [*widths[: bisect_left(widths, width)], width]
            depths[word.line], reached = len(widths), word.last_line
        return depths


@lru_cache(maxsize=8)
def stream_of(version: Version, plain: bool) -> Stream:
    return Stream(version, plain)


def describe_range(stream: Stream, run: range) -> tuple[str, ...]:
    """The `context` of a stamp."""
    piece, ours = stream.piece(run), stream.surroundings(run)
    copies = [copy for copy in stream.copies(piece.shape, piece.digest) if copy == run or stream.is_whole_lines(copy)]
    rivalry = max((ours.likeness(stream.surroundings(copy)) for copy in copies if copy != run), default=0)
    return tuple(f"{number:x}" for number in ours._replace(rank=copies.index(run), copies=len(copies), rivalry=rivalry))


def is_readable(stamp: Stamp) -> bool:
    """Whether a stamp, which anyone may have edited, describes a range."""
    length, _, checksum = stamp.shape.partition(":")
    numbers = [checksum, *stamp.context]
    is_hex = all(0 < len(number) <= 9 and not number.strip("0123456789abcdef") for number in numbers)
    return length.isdecimal() and len(length) < 9 and is_hex and len(stamp.context) == len(Surroundings._fields)


def has_twins(stamp: Stamp) -> bool:
    """Whether its file had the same code elsewhere."""
    return int(stamp.context[Surroundings._fields.index("copies")], 16) > 1


def find_range(version: Version, stamp: Stamp) -> Piece | None:
    """The stamped lines in their own file, or what has replaced them. None if they are gone or cannot be told."""
    stream = stream_of(version, stamp.scheme == PLAIN)
    was = Surroundings(*(int(number, 16) for number in stamp.context))
    gap = stream.gap(was, int(stamp.shape.partition(":")[0]))
    run = _pick(stream, was, stream.copies(stamp.shape, stamp.digest), gap)
    if run is None:
        piece = stream.piece(gap) if gap else None
        # Its twin may have slid into the place of a deleted run.
        return None if piece and piece.digest == stamp.digest else piece
    piece, now = stream.piece(run), stream.surroundings(run)
    is_shifted = now[:2] == was[:2] and now.depth != was.depth and stream.is_whole_lines(run)
    if is_shifted and stream.nests_by_indentation:  # into or out of a block
        return piece._replace(digest=digest_of([piece.digest, str(now.depth)]))
    return piece


def copies_in(version: Version, stamp: Stamp) -> list[Piece]:
    stream = stream_of(version, stamp.scheme == PLAIN)
    return [stream.piece(run) for run in stream.copies(stamp.shape, stamp.digest) if stream.is_whole_lines(run)]


def _pick(stream: Stream, was: Surroundings, copies: list[range], gap: range | None) -> range | None:
    # Part of a line is the same code only if a formatter joined it to its old neighbours.
    around = {run: stream.surroundings(run) for run in copies}
    runs = [run for run in copies if stream.is_whole_lines(run) or around[run][:2] == was[:2]]
    likeness = {run: was.likeness(around[run]) for run in runs}
    best = [run for run in runs if likeness[run] == max(likeness.values())]
    if not best:
        return None
    if was.copies > 1:
        # With a copy gone, the one that is left may only have slid next to the neighbours of ours.
        now = around[best[0]]
        is_sure = len(runs) >= was.copies or now.within == was.within != 0 or now[:2] == was[:2]
        if len(best) == 1 and likeness[best[0]] > was.rivalry and is_sure:
            return best[0]
        return runs[was.rank] if len(runs) == was.copies > was.rank and runs[was.rank] in best else None
    if len(best) > 1:
        return next((run for run in best if gap and run.start in gap), None)
    has_left = around[best[0]].before != was.before and around[best[0]].after != was.after
    was_replaced = gap and best[0].start not in gap and stream.surroundings(gap)[:2] == was[:2]
    return None if has_left and was_replaced else best[0]
