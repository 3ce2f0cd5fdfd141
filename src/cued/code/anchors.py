"""What a note is tied to, and the verdict on it."""

from typing import NamedTuple


class Ref(NamedTuple):
    """`path`, `path::Qualified.name` or `path:88-141`, with the path from the root of the checkout."""

    path: str
    symbol: str = ""
    first_line: int = 0
    last_line: int = 0

    def __str__(self) -> str:
        if self.symbol:
            return f"{self.path}::{self.symbol}"
        return f"{self.path}:{self.first_line}-{self.last_line}" if self.first_line else self.path


def parse_ref(text: str) -> Ref:
    path, _, symbol = text.strip().partition("::")
    if symbol:
        return Ref(path, symbol)
    before, _, lines = path.rpartition(":")
    first, _, last = lines.partition("-")
    if before and first.isdecimal() and (last or first).isdecimal():
        return Ref(before, "", int(first), int(last or first))
    return Ref(path)


class Stamp(NamedTuple):
    """The anchored code as it was when a note was written or confirmed.

    The note file stores every field, so each is a str, an int or a tuple of str, and has a default.
    """

    scheme: str = ""
    digest: str = ""
    date: str = ""
    commit: str = ""
    branch: str = ""


class Anchor(NamedTuple):
    ref: str
    stamps: tuple[Stamp, ...] = ()  # oldest first; none in a note that was written by hand


class Verdict(NamedTuple):
    ref: str
    state: str
    now: str = ""  # the current ref; empty when the code is not here
    line: int = 0  # where it starts now
    last_line: int = 0
    digest: str = ""  # of the code as it is now
    detail: str = ""  # a phrase on why, such as "calls parse, which changed"
    diff: str = ""  # a few -old and +new lines


# From best to worst. A note takes the worst state of its anchors.
STATES = ("fresh", "moved", "unchecked", "suspect", "changed", "missing", "other-branch")
