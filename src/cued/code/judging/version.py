"""One version of a file, from the work tree, git or a snapshot, and the pieces of it that anchors name."""

from collections.abc import Iterable
from functools import cached_property, lru_cache

from cued.code.anchors import Ref
from cued.code.languages import language_of
from cued.code.outline import Outline, Symbol
from cued.workspace.errors import OutOfTimeError
from cued.workspace.lean.hashlib import blake2b
from cued.workspace.lean.typing import TYPE_CHECKING
from cued.workspace.paths import Workspace
from cued.workspace.tuples import NamedTuple

if TYPE_CHECKING:
    from cued.code.syntax import Parsed

PLAIN = "text/1"  # the scheme for what no grammar reads: lines, without blank ones and trailing spaces
CONTAINERS = ("class", "type")
LARGEST_PARSED_WHOLE = 300_000  # bytes; a larger file is usually generated, and is compared as text
_PARSED_BYTES_PER_SECOND = 500_000  # a parse cannot be interrupted, so it starts only if it can end in time


class Piece(NamedTuple):
    ref: Ref
    digest: str
    first_line: int
    last_line: int
    shape: str = ""
    size: int = 0  # in tokens
    sound: bool = True


def digest_of(parts: Iterable[str], length: int = 16) -> str:
    return blake2b("\0".join(parts).encode("utf-8", "backslashreplace"), digest_size=length // 2).hexdigest()


def current_scheme(path: str) -> str:
    from cued.code.syntax import scheme_of

    language = language_of(path)
    return scheme_of(language) if language else PLAIN


@lru_cache(maxsize=8)
def _parse(path: str, data: bytes) -> "Parsed | None":
    """One hook looks at a file several times: for moves, and then for each note."""
    from cued.code.syntax import parse

    return parse(path, data)


class Version:
    def __init__(self, workspace: Workspace, path: str, data: bytes) -> None:
        self.workspace = workspace
        self.path = path
        self.is_binary = b"\0" in data
        self.data = data if self.is_binary else data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
        self._defined: dict[str, Symbol | None] = {}
        self._symbols: dict[str, Piece | None] = {}

    @cached_property
    def hash(self) -> str:
        return blake2b(self.data, digest_size=8).hexdigest()

    @cached_property
    def text(self) -> str:
        return "" if self.is_binary else self.data.decode("utf-8", "backslashreplace")

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n") if self.text else []

    @cached_property
    def parsed(self) -> "Parsed | None":
        if language_of(self.path) is None:
            return None
        if len(self.data) > self.workspace.time_left() * _PARSED_BYTES_PER_SECOND:
            raise OutOfTimeError(f"there is no time to parse {self.path}; run `cued check`")
        return _parse(self.path, self.data)

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        return self.parsed.symbols() if self.parsed else ()

    @cached_property
    def names(self) -> dict[str, tuple[int, int]]:
        """The first and last line of every symbol."""
        return {each.name: (each.first_line, each.last_line) for each in self.symbols}

    @cached_property
    def outline(self) -> Outline:
        return self.parsed.outline() if self.parsed else Outline((), (), ())

    def between(self, first_line: int, last_line: int) -> list[str]:
        return self.lines[max(first_line - 1, 0) : last_line]

    def text_hash(self, first_line: int, last_line: int) -> str:
        return digest_of(self.between(first_line, last_line), 12)

    def symbol(self, name: str) -> Piece | None:
        if name not in self._symbols:
            self._symbols[name] = self._find(name)
        return self._symbols[name]

    def renamed(self, name: str, formerly: str) -> Piece | None:
        """The symbol, with the shape that it would have had under its former name."""
        piece = self.symbol(name)
        if not piece or piece.ref.name == formerly or formerly not in "\n".join(self.between(*piece[2:4])):
            return piece
        found = self.parsed and self.parsed.fingerprint(name, formerly)
        return piece._replace(shape=found.shape) if found else None

    def defined(self, name: str) -> Symbol | None:
        """Where a symbol is, which costs far less than its fingerprint."""
        if name not in self._defined:
            self._defined[name] = self.parsed.symbol(name) if self.parsed else None
        return self._defined[name]

    def kind_of(self, name: str) -> str:
        return symbol.kind if (symbol := self.defined(name)) else ""

    def deciding_text(self, name: str) -> str:
        """The hash of a symbol's lines, if the same lines must give the same digest.

        That is not so beside an error, or for a value that may come from outside them, as in an enumeration.
        """
        symbol = self.defined(name)
        if not symbol or symbol.kind in ("constant", "key") or not (self.parsed and self.parsed.is_delimited):
            return ""
        return self.text_hash(symbol.first_line, symbol.last_line)

    def whole(self, plain: bool) -> Piece:
        return self._whole_text if plain else self._whole_syntax

    @cached_property
    def _whole_text(self) -> Piece:
        kept = [line.rstrip() for line in self.lines if line.strip()]
        digest = self.hash if self.is_binary else digest_of(kept)
        return Piece(Ref(self.path), digest, 1, len(self.lines), size=len(self.data.strip()) // 4)

    @cached_property
    def _whole_syntax(self) -> Piece:
        if not self.parsed:
            return self._whole_text
        found = self.parsed.file_fingerprint()
        return Piece(Ref(self.path), found.digest, 1, len(self.lines), "", found.size, found.sound)

    def _find(self, name: str) -> Piece | None:
        symbol = self.defined(name)
        found = symbol and self.parsed and self.parsed.fingerprint(name)
        if not symbol or not found:
            return None
        first, last = symbol.first_line, symbol.last_line
        return Piece(Ref(self.path, name), found.digest, first, last, found.shape, found.size, found.sound)
