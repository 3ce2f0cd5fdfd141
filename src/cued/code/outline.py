"""What one source file defines, calls and imports."""

from cued.workspace.tuples import NamedTuple


class Symbol(NamedTuple):
    """A definition, a key of a data file or a heading. Overloads of a name are one symbol."""

    name: str  # qualified with dots
    kind: str  # function, method, constructor, class, type, constant, key or heading
    first_line: int  # including decorators and attributes
    last_line: int
    line: int  # of the name
    signature: str  # the head of the definition, on one line
    spans: tuple[tuple[int, int], ...]  # first and last line of each overload


class Reference(NamedTuple):
    """A use of a name, outside annotations."""

    name: str
    receiver: str  # what stands before the dot, such as `self` or `os.path`; "?" for an expression; else empty
    line: int
    within: str  # the innermost symbol; empty at the top level
    is_call: bool


class Import(NamedTuple):
    module: str  # as written
    name: str  # what is taken from it; empty for the module itself, "*" for everything
    alias: str  # the name that it has in this file
    line: int


class Outline(NamedTuple):
    symbols: tuple[Symbol, ...]
    references: tuple[Reference, ...]
    imports: tuple[Import, ...]


class Token(NamedTuple):
    """A meaningful token in its normal spelling, or OPEN or CLOSE, which carry precedence and indentation."""

    text: str
    line: int
    last_line: int


OPEN, CLOSE = "\x02", "\x03"


class Fingerprint(NamedTuple):
    digest: str
    shape: str  # the digest with the symbol's own name blanked, which a rename leaves alone
    size: int  # in tokens
    sound: bool  # False where errors or conflicts touch the code; the digest is then of its exact text
