"""The vectors of a store's passages, and the arithmetic on them."""

import heapq
import struct
from collections.abc import Iterator

from cued.notes.index import NotePassage
from cued.notes.store import Store
from cued.recall.arithmetic import Vector, signs, unpacked
from cued.recall.embedding import Model
from cued.recall.lexical import Key
from cued.recall.model import Progress
from cued.recall.vectors import PASSAGES, VectorCache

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
        keys, self._signs = (b"", b"") if complete else self._cache.pack(store.index)
        newer = store.index.passages_after(int.from_bytes(keys[-4:], "little"))
        # The newest first: they are the likeliest to be asked about.
        known = self._cache.within(store.index, [each.digest for each in reversed(newer)], seconds, progress)
        ready = [each for each in newer if each.digest in known]
        self.waiting = frozenset((each.note_id, each.semantic) for each in newer if each.digest not in known)
        keys += struct.pack(f"<{len(ready)}I", *(each.key for each in ready))
        self._signs += b"".join([signs(known[each.digest]) for each in ready])
        if not self.waiting and (complete or len(ready) > _MOST_UNPACKED):
            self._cache.keep_pack(store.index, keys, self._signs)
        self._keys = struct.unpack(f"<{len(keys) // 4}I", keys)

    def near(self, vector: Vector, note_id: str = "") -> dict[Key, Vector]:
        """The passages that may be nearest to a direction, and those of `note_id`, with their vectors at any length."""
        wanted = signs(bytes(each > 0 for each in vector))
        bits, as_number = int.from_bytes(wanted), int.from_bytes
        rows = struct.iter_unpack(f"{len(wanted)}s", self._signs)
        differing = [(as_number(row) ^ bits).bit_count() for (row,) in rows]
        nearest = heapq.nsmallest(_COMPARED, range(len(differing)), key=differing.__getitem__)
        passages = self._index.passages_with(self._keys[at] for at in nearest)
        own = self._index.passages_of(note_id) if note_id else []
        return {key: unpacked(packed) for key, packed in self._packed_vectors([*passages, *own]).items()}

    def close_pairs(self, least_cosine: float) -> Iterator[tuple[Key, Key]]:
        import numpy as np  # no hook asks for this

        if not (found := self._packed_vectors(self._index.passages_with(self._keys))):
            return
        keys = list(found)
        rows = np.frombuffer(b"".join(found.values()), np.int8).reshape(len(keys), -1).astype(np.float32)
        rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
        for start in range(0, len(rows), _BLOCK):
            close = rows[start : start + _BLOCK] @ rows[start:].T >= least_cosine
            for first, second in np.argwhere(np.triu(close, 1)):
                yield keys[start + first], keys[start + second]

    def _packed_vectors(self, passages: list[NotePassage]) -> dict[Key, bytes]:
        known = self._cache.known([each.digest for each in passages])
        return {(each.note_id, each.semantic): known[each.digest] for each in passages if each.digest in known}
