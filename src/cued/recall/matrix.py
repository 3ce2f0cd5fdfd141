"""The vectors of a store's passages, and the arithmetic on them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from cued.notes.index import NotePassage
from cued.notes.store import Store
from cued.recall.embedding import Model, np
from cued.recall.lexical import Key
from cued.recall.model import Progress
from cued.recall.vectors import PASSAGES, VectorCache

if TYPE_CHECKING:
    from numpy.typing import NDArray

_BLOCK = 256  # rows that are compared with all others at a time
_SHARE_OF_TIME = 0.25  # of what a hook has left
_LONGEST_SILENCE = 3.0  # seconds, for a command that shows no progress
_COMPARED = 400  # passages whose whole vectors are compared, once the signs have picked them
_MOST_UNPACKED = 100


class Matrix:
    """Unless it must be `complete`, it waits only briefly for missing vectors, and lists the rest as `waiting`.

    Two vectors that point the same way agree in most of their signs, so the signs narrow any store to a few hundred.
    """

    def __init__(self, store: Store, model: Model, complete: bool = False, progress: Progress | None = None) -> None:
        left = store.workspace.time_left()
        seconds = left if complete else min(left * _SHARE_OF_TIME, _LONGEST_SILENCE)
        self._index, self._cache = store.index, VectorCache(store.workspace, model, PASSAGES)
        keys, signs = (b"", b"") if complete else self._cache.pack(store.index)
        newer = store.index.passages_after(int.from_bytes(keys[-4:], "little"))
        # The newest first: they are the likeliest to be asked about.
        known = self._cache.within(store.index, [each.digest for each in reversed(newer)], seconds, progress)
        ready = [each for each in newer if each.digest in known]
        self.waiting = frozenset((each.note_id, each.semantic) for each in newer if each.digest not in known)
        if ready:
            keys += np.array([each.key for each in ready], "<u4").tobytes()
            signs += _signs(unpacked(b"".join([known[each.digest] for each in ready]), len(ready))).tobytes()
        if not self.waiting and (complete or len(ready) > _MOST_UNPACKED):
            self._cache.keep_pack(store.index, keys, signs)
        self._keys, self._signs = np.frombuffer(keys, "<u4"), np.frombuffer(signs, np.uint64)

    def near(self, vector: "NDArray[np.float32]", note_id: str = "") -> tuple[list[Key], "NDArray[np.float32]"]:
        """The passages that may be nearest to a direction, and those of `note_id`, with their vectors of length 1."""
        keys = self._keys
        if len(keys) > _COMPARED:
            differing = np.bitwise_count(self._signs.reshape(len(keys), -1) ^ _signs(vector[None, :]))
            keys = keys[
                np.argpartition(differing.astype(np.uint16) @ np.ones(differing.shape[1], np.uint16), _COMPARED)
            ]
        own = self._index.passages_of(note_id) if note_id else []
        return self._with_vectors([*self._index.passages_with(keys[:_COMPARED].tolist()), *own], len(vector))

    def close_pairs(self, least_cosine: float) -> Iterator[tuple[Key, Key]]:
        keys, rows = self._with_vectors(self._index.passages_with(self._keys.tolist()), 1)
        for start in range(0, len(rows), _BLOCK):
            close = rows[start : start + _BLOCK] @ rows[start:].T >= least_cosine
            for first, second in np.argwhere(np.triu(close, 1)):
                yield keys[start + first], keys[start + second]

    def _with_vectors(self, passages: list[NotePassage], size: int) -> tuple[list[Key], "NDArray[np.float32]"]:
        known = self._cache.known([each.digest for each in passages])
        found = {(each.note_id, each.semantic): known[each.digest] for each in passages if each.digest in known}
        rows = unit(unpacked(b"".join(found.values()), len(found))) if found else np.empty((0, size), np.float32)
        return list(found), rows


def _signs(rows: "NDArray[np.int8] | NDArray[np.float32]") -> "NDArray[np.uint64]":
    bits = np.zeros((len(rows), -(-rows.shape[1] // 64) * 64), np.bool_)
    bits[:, : rows.shape[1]] = rows > 0
    return np.packbits(bits, axis=1).view(np.uint64)


def unpacked(vectors: bytes, count: int) -> "NDArray[np.int8]":
    return np.frombuffer(vectors, np.int8).reshape(count, len(vectors) // max(count, 1))


def unit(rows: "NDArray[np.int8]") -> "NDArray[np.float32]":
    wide = rows.astype(np.float32)
    wide /= _lengths(wide)[:, None]
    return wide


def _lengths(rows: "NDArray[np.float32]") -> "NDArray[np.float32]":
    lengths: NDArray[np.float32] = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return lengths
