"""Vectors, cached by the hash of their text. They are kept apart from the index, so rebuilding that costs little."""

import time
from collections.abc import Mapping, Sequence
from contextlib import closing

from cued.notes.index import Index
from cued.notes.store import Store
from cued.recall.model import Progress
from cued.workspace.database import open_cache, transaction
from cued.workspace.lean import json
from cued.workspace.lean.typing import TYPE_CHECKING
from cued.workspace.paths import Workspace

if TYPE_CHECKING:
    from cued.recall.embedding import Model

# A pack has the sign of each dimension of every passage's vector, as one value, which is quick to read and to compare.
_SCHEMA = """
CREATE TABLE vectors(digest, model, vector, PRIMARY KEY(digest, model)) WITHOUT ROWID;
CREATE TABLE packs(model PRIMARY KEY, identity, keys, signs)
"""
_BATCH = 32
PASSAGES = "passages"


class VectorCache:
    """One model's vectors for one kind of text."""

    def __init__(self, workspace: Workspace, model: "Model", kind: str) -> None:
        self._model = model
        self._database = open_cache(workspace, f"vectors-{kind}", _SCHEMA)

    def vectors(self, texts: Sequence[str]) -> list[bytes]:
        """A text is embedded only the first time that it is seen."""
        from cued.notes.identity import text_digest

        digests = [text_digest(text) for text in texts]
        known = self.known(digests)
        known |= self._added({d: text for d, text in zip(digests, texts, strict=True) if d not in known}, float("inf"))
        return [known[digest] for digest in digests]

    def within(self, index: Index, digests: list[str], seconds: float, progress: Progress | None) -> dict[str, bytes]:
        """The vectors of these passages. Missing ones are made, in this order, for at most this long."""
        stop_at = time.monotonic() + seconds
        known = self.known(digests)
        missing = list(dict.fromkeys(digest for digest in digests if digest not in known))
        for start in range(0, len(missing), _BATCH):
            if time.monotonic() >= stop_at:
                break
            batch = missing[start : start + _BATCH]
            texts = index.passage_texts(batch)
            known |= self._added({digest: texts[digest] for digest in batch if digest in texts}, stop_at)
            if progress:
                progress(start + len(batch), len(missing))
        return known

    def pack(self, index: Index) -> tuple[bytes, bytes]:
        """The keys and the signs, if they were packed from this very index."""
        query = "SELECT keys, signs FROM packs WHERE model = ? AND identity = ?"
        keys, signs = self._database.execute(query, (self._model.key, index.identity)).fetchone() or (b"", b"")
        return keys, signs

    def keep_pack(self, index: Index, keys: bytes, signs: bytes) -> None:
        self._database.execute("REPLACE INTO packs VALUES (?, ?, ?, ?)", (self._model.key, index.identity, keys, signs))

    def known(self, digests: list[str]) -> dict[str, bytes]:
        query = "SELECT digest, vector FROM vectors WHERE digest IN (SELECT value FROM json_each(?)) AND model = ?"
        return dict(self._database.execute(query, (json.dumps(digests), self._model.key)))

    def _added(self, texts: Mapping[str, str], stop_at: float) -> dict[str, bytes]:
        added = {}
        for digest, text in texts.items():
            added[digest] = self._model.packed(text)
            if time.monotonic() >= stop_at:
                break
        if added:
            rows = [(digest, self._model.key, vector) for digest, vector in added.items()]
            with transaction(self._database):
                self._database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
        return added


def drop_unused_vectors(store: Store) -> None:
    """A vector tells something of its text, so it goes when no worktree has that text any more. Needs no model."""
    with closing(open_cache(store.workspace, f"vectors-{PASSAGES}", _SCHEMA)) as database:
        digests = {digest for (digest,) in database.execute("SELECT digest FROM vectors")}
        if unused := digests - store.index.passage_texts(digests).keys():
            with transaction(database):
                database.executemany("DELETE FROM vectors WHERE digest = ?", [(digest,) for digest in unused])
                database.execute("DELETE FROM packs")
            database.execute("VACUUM")  # free pages still hold earlier packs
