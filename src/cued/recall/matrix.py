"""The vectors of a store's passages, and the arithmetic on them."""

import struct
from collections.abc import Iterator
from itertools import islice

from cued.notes.index import NotePassage
from cued.notes.store import Store
from cued.recall.arithmetic import Vector, unpacked
from cued.recall.embedding import Model
from cued.recall.lexical import Key
from cued.recall.model import Progress
from cued.recall.signs import by_agreement, signs
from cued.recall.vectors import PASSAGES, VectorCache

_BLOCK = 256  # rows that are compared with all others at a time
_SHARE_OF_TIME = 0.25  # of what a hook has left
_LONGEST_SILENCE = 3.0  # seconds, for a command that shows no progress
_COMPARED = 400  # passages whose whole vectors are compared, once the signs have picked them
_MOST_UNPACKED = 100
_KEY = struct.Struct("<I")


class Matrix:
    """Unless it must be `complete`, it waits only briefly for missing vectors, and lists the rest as `waiting`.

    The signs of the vectors narrow any store to a few hundred.
    """

    def __init__(self, store: Store, model: Model, complete: bool = False, progress: Progress | None = None) -> None:
        left = store.workspace.time_left()
        seconds = left if complete else min(left * _SHARE_OF_TIME, _LONGEST_SILENCE)
        self._index, self._cache = store.index, VectorCache(store.workspace, model, PASSAGES)
        self._keys, self._signs = (b"", b"") if complete else self._cache.pack(store.index)
        newer = store.index.passages_after(int.from_bytes(self._keys[-_KEY.size :], "little"))
        # The newest first: they are the likeliest to be asked about.
        known = self._cache.within(store.index, [each.digest for each in reversed(newer)], seconds, progress)
        ready = [each for each in newer if each.digest in known]
        self.waiting = frozenset((each.note_id, each.semantic) for each in newer if each.digest not in known)
        self._keys += b"".join([_KEY.pack(each.key) for each in ready])
        self._signs += b"".join([signs(known[each.digest]) for each in ready])
        if not self.waiting and (complete or len(ready) > _MOST_UNPACKED):
            self._cache.keep_pack(store.index, self._keys, self._signs)

    def near(self, vector: Vector, note_id: str = "") -> dict[Key, Vector]:
        """The passages that may be nearest to a direction, and those of `note_id`, with their vectors at any length."""
        nearest = islice(by_agreement(self._signs, signs(bytes(each > 0 for each in vector))), _COMPARED)
        passages = self._index.passages_with(_KEY.unpack_from(self._keys, at * _KEY.size)[0] for at in nearest)
        own = self._index.passages_of(note_id) if note_id else []
        return {key: unpacked(packed) for key, packed in self._packed_vectors([*passages, *own]).items()}

    def close_pairs(self, least_cosine: float) -> Iterator[tuple[Key, Key]]:
        import numpy as np  # no hook asks for this

        passages = self._index.passages_with(key for (key,) in _KEY.iter_unpack(self._keys))
        if not (found := self._packed_vectors(passages)):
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
