"""Vectors, cached by the hash of their text. They are kept apart from the index, so rebuilding that costs little."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from cued.delivery.embedding import Model, np
from cued.delivery.lexical import Key
from cued.delivery.model import Progress
from cued.notes.index import Index
from cued.workspace.database import open_cache, transaction
from cued.workspace.paths import Workspace

if TYPE_CHECKING:
    from numpy.typing import NDArray

_SCHEMA = """
CREATE TABLE vectors(digest PRIMARY KEY, vector);
CREATE TABLE packs(root PRIMARY KEY, generation, ids, semantics, vectors)
"""
_BATCH = 32
_BLOCK = 256  # rows that are widened to floats at a time, which then stay in the processor's cache
_SHARE_OF_TIME = 0.25  # of what a hook has left


class Matrix(NamedTuple):
    """The passages that have a vector."""

    ids: list[str]
    semantics: list[str]
    rows: "NDArray[np.int8]"
    waiting: frozenset[Key] = frozenset()  # the passages that have none yet

    def key(self, row: int) -> Key:
        return self.ids[row], self.semantics[row]

    def rows_of(self, note_id: str) -> list[int]:
        return [row for row, each in enumerate(self.ids) if each == note_id]

    def cosine(self, row: int, vector: "NDArray[np.float32]") -> float:
        return float(unit(self.rows[row : row + 1])[0] @ vector)

    def cosines(self, vector: "NDArray[np.float32]") -> "NDArray[np.float32]":
        found = np.empty(len(self.rows), np.float32)
        for start in range(0, len(self.rows), _BLOCK):
            found[start : start + _BLOCK] = unit(self.rows[start : start + _BLOCK]) @ vector
        return found

    def close_pairs(self, least: float) -> Iterator[tuple[Key, Key]]:
        rows = unit(self.rows)
        for start in range(0, len(rows), _BLOCK):
            for first, second in np.argwhere(np.triu(rows[start : start + _BLOCK] @ rows[start:].T >= least, 1)):
                yield self.key(start + first), self.key(start + second)


class VectorCache:
    """One model's vectors for one kind of text, such as `notes`."""

    def __init__(self, workspace: Workspace, model: Model, kind: str) -> None:
        self.workspace = workspace
        self.model = model
        self.database = open_cache(workspace, f"vectors-{kind}-{model.key}", _SCHEMA)

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        """Like `Model.embed`, but a text is embedded only the first time that it is seen."""
        from cued.notes.identity import text_digest

        digests = [text_digest(text) for text in texts]
        known = self._known(digests)
        known |= self._added({d: text for d, text in zip(digests, texts, strict=True) if d not in known})
        return unit(_rows(b"".join(known[digest] for digest in digests), len(digests)))

    def matrix(self, index: Index, progress: Progress | None = None) -> Matrix:
        """The index's passages. Missing vectors are made first, in a hook for only a share of its time."""
        generation = index.generation()
        query = "SELECT ids, semantics, vectors FROM packs WHERE root = ? AND generation = ?"
        if pack := self.database.execute(query, (self.workspace.root, generation)).fetchone():
            ids = pack[0].split()
            return Matrix(ids, json.loads(pack[1]), _rows(pack[2], len(ids)))
        passages = index.passages()
        known = dict(self.database.execute("SELECT digest, vector FROM vectors"))
        # The newest first: they are the likeliest to be asked about.
        missing = list(dict.fromkeys(each.digest for each in reversed(passages) if each.digest not in known))
        stop_at = time.monotonic() + self.workspace.time_left() * _SHARE_OF_TIME
        for start in range(0, len(missing), _BATCH):
            if time.monotonic() >= stop_at:
                break
            known |= self._added(index.passage_texts(missing[start : start + _BATCH]), stop_at)
            if progress:
                progress(min(start + _BATCH, len(missing)), len(missing))
        ready = [each for each in passages if each.digest in known]
        waiting = frozenset((each.note_id, each.semantic) for each in passages if each.digest not in known)
        ids, semantics = [each.note_id for each in ready], [each.semantic for each in ready]
        vectors = b"".join([known[each.digest] for each in ready])
        if not waiting:
            pack = (self.workspace.root, generation, " ".join(ids), json.dumps(semantics), vectors)
            self.database.execute("INSERT OR REPLACE INTO packs VALUES (?, ?, ?, ?, ?)", pack)
        return Matrix(ids, semantics, _rows(vectors, len(ids)), waiting)

    def drop_unused(self, index: Index) -> None:
        """A vector tells something of its text, so it goes when no worktree has that text any more."""
        digests = {digest for (digest,) in self.database.execute("SELECT digest FROM vectors")}
        if unused := digests - index.passage_texts(digests).keys():
            self.database.execute("PRAGMA secure_delete = ON")
            with transaction(self.database):
                self.database.executemany("DELETE FROM vectors WHERE digest = ?", [(digest,) for digest in unused])
                self.database.execute("DELETE FROM packs")

    def _known(self, digests: list[str]) -> dict[str, bytes]:
        query = "SELECT digest, vector FROM vectors WHERE digest IN (SELECT value FROM json_each(?))"
        return dict(self.database.execute(query, (json.dumps(digests),)))

    def _added(self, texts: Mapping[str, str], stop_at: float = float("inf")) -> dict[str, bytes]:
        added = {}
        for digest, text in texts.items():
            vector = self.model.embed([text])[0]
            added[digest] = np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8).tobytes()
            if time.monotonic() >= stop_at:
                break
        if added:
            with transaction(self.database):
                self.database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", added.items())
        return added


def unit(rows: "NDArray[np.int8]") -> "NDArray[np.float32]":
    wide = rows.astype(np.float32)
    wide /= np.sqrt(np.einsum("ij,ij->i", wide, wide))[:, None]
    return wide


def _rows(packed: bytes, count: int) -> "NDArray[np.int8]":
    return np.frombuffer(packed, np.int8).reshape(count, len(packed) // max(count, 1))
