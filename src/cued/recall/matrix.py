"""The vectors of a store's passages, and the arithmetic on them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from cued.notes.store import Store
from cued.recall.embedding import Model, np
from cued.recall.lexical import Key
from cued.recall.model import Progress
from cued.recall.vectors import PASSAGES, VectorCache

if TYPE_CHECKING:
    from numpy.typing import NDArray

_BLOCK = 256  # rows that are widened to floats at a time, which then stay in the processor's cache
_SHARE_OF_TIME = 0.25  # of what a hook has left
_LONGEST_SILENCE = 3.0  # seconds, for a command that shows no progress


class Matrix:
    """Unless it must be `complete`, it waits only briefly for missing vectors, and lists the rest as `waiting`."""

    def __init__(self, store: Store, model: Model, complete: bool = False, progress: Progress | None = None) -> None:
        left = store.workspace.time_left()
        seconds = left if complete else min(left * _SHARE_OF_TIME, _LONGEST_SILENCE)
        packs = VectorCache(store.workspace, model, PASSAGES).packs(store.index, seconds, progress)
        self.waiting = frozenset[Key]().union(*(pack.waiting for pack in packs))
        self._ids = [note_id for pack in packs for note_id in pack.ids]
        self._semantics = [semantic for pack in packs for semantic in pack.semantics]
        self._blocks = [
            rows[start : start + _BLOCK]
            for rows in (unpacked(pack.vectors, len(pack.ids)) for pack in packs)
            for start in range(0, len(rows), _BLOCK)
        ]

    def key(self, row: int) -> Key:
        return self._ids[row], self._semantics[row]

    def rows_of(self, note_id: str) -> list[int]:
        return [row for row, each in enumerate(self._ids) if each == note_id]

    def vector(self, row: int) -> "NDArray[np.float32]":
        for block in self._blocks:
            if row < len(block):
                return np.ravel(unit(block[row : row + 1]))
            row -= len(block)
        raise IndexError(row)

    def products(self, vector: "NDArray[np.float32]") -> "NDArray[np.float32]":
        """With each row. For a vector of length 1 these are cosines."""
        found = [np.empty(0, np.float32)]
        for block in self._blocks:
            wide = block.astype(np.float32)
            found.append(wide @ vector / _lengths(wide))
        return np.concatenate(found)

    def close_pairs(self, least_cosine: float) -> Iterator[tuple[Key, Key]]:
        if not self._blocks:
            return
        rows = unit(np.concatenate(self._blocks))
        for start in range(0, len(rows), _BLOCK):
            close = rows[start : start + _BLOCK] @ rows[start:].T >= least_cosine
            for first, second in np.argwhere(np.triu(close, 1)):
                yield self.key(start + first), self.key(start + second)


def unpacked(vectors: bytes, count: int) -> "NDArray[np.int8]":
    return np.frombuffer(vectors, np.int8).reshape(count, len(vectors) // max(count, 1))


def unit(rows: "NDArray[np.int8]") -> "NDArray[np.float32]":
    wide = rows.astype(np.float32)
    wide /= _lengths(wide)[:, None]
    return wide


def _lengths(rows: "NDArray[np.float32]") -> "NDArray[np.float32]":
    lengths: NDArray[np.float32] = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return lengths
