"""What a note is tied to, and the verdict on it."""

from collections.abc import Sequence
from functools import lru_cache

from cued.workspace.lean.typing import Protocol
from cued.workspace.tuples import NamedTuple


class Ref(NamedTuple):
    """`path`, `path::Qualified.name` or `path:88-141`, with the path from the root of the checkout."""

    path: str
    symbol: str = ""
    first_line: int = 0
    last_line: int = 0

    @property
    def name(self) -> str:
        """The symbol without its qualifiers."""
        return self.symbol.rpartition(".")[2]

    @property
    def container(self) -> str:
        return self.symbol.rpartition(".")[0]

    def __str__(self) -> str:
        if self.symbol:
            return f"{self.path}::{self.symbol}"
        return f"{self.path}:{self.first_line}-{self.last_line}" if self.first_line else self.path


@lru_cache(maxsize=1024)  # each step of a delivery asks again
def parse_ref(text: str) -> Ref:
    path, _, symbol = text.strip().partition("::")
    if symbol:
        return Ref(path, symbol)
    before, _, lines = path.rpartition(":")
    first, _, last = lines.partition("-")
    if before and len(lines) < 20 and first.isdecimal() and (last or first).isdecimal() and (first + last).strip("0"):
        return Ref(before, "", int(first), int(last or first))
    return Ref(path)


class Stamp(NamedTuple):
    """The anchored code as it was when a note was written or confirmed.

    The note file stores every field, so each is a str, an int or a tuple of str, and has a default.
    """

    scheme: str = ""  # how `digest`, `shape` and `uses` were made
    digest: str = ""
    date: str = ""
    commit: str = ""
    branch: str = ""
    uncommitted: int = 0  # 1 if `commit` does not hold this code
    lines: str = ""  # where it stood, such as "88-141"
    text: str = ""  # a hash of those lines, which needs no parser
    file: str = ""  # the same for the whole file
    basis: str = ""  # and for the ref, the file and `imports` together
    kind: str = ""  # of a symbol
    shape: str = ""  # the digest without the name; for a range, its length and checksum
    context: tuple[str, ...] = ()  # hashes of its surroundings, where the code alone is too little to go by
    words: tuple[str, ...] = ()  # a few of its identifiers, to search for it by
    twins: tuple[str, ...] = ()  # look-alikes that were there already; "*" stands for more
    uses: tuple[str, ...] = ()  # "name=hashes" for each definition that its body uses
    imports: tuple[str, ...] = ()  # the other files that those are in


class Anchor(NamedTuple):
    ref: str
    stamps: tuple[Stamp, ...] = ()  # oldest first; none in a note that was written by hand


class AnchorSource(Protocol):
    """All the anchors that notes have, by the path in their refs."""

    def anchored_paths(self, after: str = "", limit: int = -1) -> dict[str, str]:
        """The first paths past `after`, in order, each with a value that changes when a note is anchored there."""

    def anchors_in(self, path: str) -> list[Anchor]: ...

    def stamped_among(self, file_hashes: Sequence[str]) -> set[str]:
        """Those of these versions of files on which a note of any worktree was stamped."""


class DiffLine(NamedTuple):
    sign: str  # "-", "+", or " " for a line that is in both versions
    text: str  # redacted
    words: str = ""  # those that differ in a way that can alter behaviour
    source: str = ""  # the definition that it is in, if that is one which the anchored code uses


class Verdict(NamedTuple):
    ref: str
    state: str
    now: str = ""  # the current ref; empty when the code is not here
    line: int = 0  # where it starts now
    last_line: int = 0
    digest: str = ""  # of the code as it is now
    detail: str = ""  # a phrase on why, such as "calls parse, which changed"
    diff: str = ""  # a few -old and +new lines
    lines: tuple[DiffLine, ...] = ()  # the old code against the new, where that is known in full


# From best to worst. A note takes the worst state of its anchors.
STATES = ("fresh", "moved", "unchecked", "suspect", "changed", "missing", "other-branch")
