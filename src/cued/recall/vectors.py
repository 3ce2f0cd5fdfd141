"""Vectors, cached by the hash of their text. They are kept apart from the index, so rebuilding that costs little."""

import json
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from cued.notes.index import Index
from cued.notes.store import Store
from cued.recall.lexical import Key
from cued.recall.model import Progress
from cued.workspace.database import open_cache, transaction
from cued.workspace.paths import Workspace

if TYPE_CHECKING:
    from cued.recall.embedding import Model

# A pack repeats the vectors of one folder of notes as one value, which is far quicker to read than a row for each.
_SCHEMA = """
CREATE TABLE vectors(digest, model, vector, PRIMARY KEY(digest, model));
CREATE TABLE packs(folder, model, generation, ids, semantics, vectors, digests, PRIMARY KEY(folder, model))
"""
_BATCH = 32
PASSAGES = "passages"


class Pack(NamedTuple):
    """Passages and their vectors, which stand end to end at a byte a dimension."""

    ids: list[str]
    semantics: list[str]
    vectors: bytes
    waiting: frozenset[Key] = frozenset()  # the passages that have no vector yet


class VectorCache:
    """One model's vectors for one kind of text."""

    def __init__(self, workspace: Workspace, model: "Model", kind: str) -> None:
        self._model = model
        self._database = open_cache(workspace, f"vectors-{kind}", _SCHEMA)

    def vectors(self, texts: Sequence[str]) -> bytes:
        """A text is embedded only the first time that it is seen."""
        from cued.notes.identity import text_digest

        digests = [text_digest(text) for text in texts]
        known = self._known(digests)
        known |= self._added({d: text for d, text in zip(digests, texts, strict=True) if d not in known}, float("inf"))
        return b"".join(known[digest] for digest in digests)

    def packs(self, index: Index, seconds: float, progress: Progress | None = None) -> list[Pack]:
        """The index's passages, by folder. Missing vectors are made first, for at most this long."""
        stop_at = time.monotonic() + seconds
        return [
            self._saved(folder, generation) or self._packed(index, folder, generation, stop_at, progress)
            for folder, generation in index.generations().items()
        ]

    def _saved(self, folder: int, generation: str) -> Pack | None:
        query = "SELECT ids, semantics, vectors FROM packs WHERE folder = ? AND model = ? AND generation = ?"
        row = self._database.execute(query, (folder, self._model.key, generation)).fetchone()
        return Pack(row[0].split(), json.loads(row[1]), row[2]) if row else None

    def _packed(self, index: Index, folder: int, generation: str, stop_at: float, progress: Progress | None) -> Pack:
        passages = index.passages(folder)
        known = self._packed_before(folder)
        known |= self._known([each.digest for each in passages if each.digest not in known])
        # The newest first: they are the likeliest to be asked about.
        missing = list(dict.fromkeys(each.digest for each in reversed(passages) if each.digest not in known))
        for start in range(0, len(missing), _BATCH):
            if time.monotonic() >= stop_at:
                break
            batch = missing[start : start + _BATCH]
            texts = index.passage_texts(batch)
            known |= self._added({digest: texts[digest] for digest in batch if digest in texts}, stop_at)
            if progress:
                progress(start + len(batch), len(missing))
        ready = [each for each in passages if each.digest in known]
        pack = Pack(
            [each.note_id for each in ready],
            [each.semantic for each in ready],
            b"".join([known[each.digest] for each in ready]),
            frozenset((each.note_id, each.semantic) for each in passages if each.digest not in known),
        )
        if not pack.waiting:
            row = (folder, self._model.key, generation, " ".join(pack.ids), json.dumps(pack.semantics), pack.vectors)
            digests = " ".join([each.digest for each in ready])
            self._database.execute("INSERT OR REPLACE INTO packs VALUES (?, ?, ?, ?, ?, ?, ?)", (*row, digests))
        return pack

    def _packed_before(self, folder: int) -> dict[str, bytes]:
        """An outdated pack still has nearly every vector that the next one needs."""
        query = "SELECT digests, vectors FROM packs WHERE folder = ? AND model = ?"
        listed, vectors = self._database.execute(query, (folder, self._model.key)).fetchone() or ("", b"")
        digests = listed.split()
        size = len(vectors) // max(len(digests), 1)
        return {digest: vectors[row * size : (row + 1) * size] for row, digest in enumerate(digests)}

    def _known(self, digests: list[str]) -> dict[str, bytes]:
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
