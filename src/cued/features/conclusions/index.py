"""The disposable index of conclusions. They are kept out of that of the notes, whose floor rises with its size."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing

from cued.code.anchors import parse_ref
from cued.features.conclusions import FOLDER
from cued.notes.note import CONCLUSION, Note
from cued.notes.store import Store
from cued.workspace.database import open_cache, transaction
from cued.workspace.files import signatures
from cued.workspace.lean import json, sqlite3
from cued.workspace.terms import STOP_WORDS, terms
from cued.workspace.text import well_formed
from cued.workspace.tuples import NamedTuple

_SCHEMA = """
CREATE TABLE conclusions(id PRIMARY KEY, signature, question, paths, cost, created, model, vector);
CREATE TABLE weights(stem, id, weight, PRIMARY KEY(stem, id)) WITHOUT ROWID;
CREATE INDEX weights_by_id ON weights(id)
"""
_QUESTION_COUNTS = 2  # times as much as the answer
_SECONDS_NEEDED = 0.5  # of a hook's time, to take in another batch
_SAME_QUESTION = 0.6  # of the words of both
_BATCH = 20


class Listed(NamedTuple):
    id: str
    question: set[str]  # its stems
    paths: set[str]
    cost: int  # tokens that were read for it
    created: str


class Holder(NamedTuple):
    """A conclusion that holds a stem."""

    id: str
    weight: float


class ConclusionIndex:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._database = open_cache(store.workspace, FOLDER, _SCHEMA)
        self._database.execute("PRAGMA secure_delete = ON")
        self.sync()

    def sync(self) -> None:
        files = signatures(self._store.workspace.in_store(FOLDER), ".md")
        on_disk = {name[: -len(".md")]: mark for name, mark in files.items() if name.isascii()}
        known = dict(self._database.execute("SELECT id, signature FROM conclusions"))
        ids = [each for each in known.keys() | on_disk.keys() if known.get(each) != on_disk.get(each)]
        for start in range(0, len(ids), _BATCH):
            if start and self._store.workspace.time_left() < _SECONDS_NEEDED:
                break
            batch = ids[start : start + _BATCH]
            notes = [each.note for each in self._store.load(batch) if each.note.kind == CONCLUSION]
            with transaction(self._database):
                for table in ("conclusions", "weights"):
                    self._database.executemany(f"DELETE FROM {table} WHERE id = ?", zip(batch))
                for note in (note for note in notes if note.id in on_disk):
                    self._add(note, on_disk[note.id])

    def listed(self) -> list[Listed]:
        rows = self._database.execute("SELECT id, question, paths, cost, created FROM conclusions")
        return [Listed(row[0], set(row[1].split()), set(json.loads(row[2])), *row[3:]) for row in rows]

    def count(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM conclusions").fetchone()[0])

    def holders(self, stems: Iterable[str]) -> dict[str, list[Holder]]:
        query = "SELECT id, weight FROM weights WHERE stem = ?"
        return {stem: list(map(Holder._make, self._database.execute(query, (stem,)))) for stem in stems}

    def vector(self, note_id: str, model: str) -> bytes:
        query = "SELECT vector FROM conclusions WHERE id = ? AND model = ?"
        return bytes((self._database.execute(query, (note_id, model)).fetchone() or (b"",))[0])

    def keep_vector(self, note_id: str, model: str, vector: bytes) -> None:
        self._database.execute("UPDATE conclusions SET model = ?, vector = ? WHERE id = ?", (model, vector, note_id))

    def _add(self, note: Note, signature: str) -> None:
        paths = sorted({parse_ref(anchor.ref).path for anchor in note.anchors})
        asked, answered = stem_counts([note.question, " ".join([note.text, *(each.ref for each in note.anchors)])])
        weights = weights_of(answered + Counter({stem: _QUESTION_COUNTS * count for stem, count in asked.items()}))
        row = (note.id, signature, " ".join(asked), json.dumps(paths), note.cost_tokens, note.created)
        self._database.execute("INSERT INTO conclusions VALUES (?, ?, ?, ?, ?, ?, '', x'')", row)
        rows = [(stem, note.id, weight) for stem, weight in weights.items()]
        self._database.executemany("INSERT INTO weights VALUES (?, ?, ?)", rows)


def is_same_question(one: set[str], other: set[str]) -> bool:
    return len(one & other) >= _SAME_QUESTION * len(one | other) and len(one | other) > 1


def weights_of(counts: Counter[str]) -> dict[str, float]:
    """A stem's weight grows slowly with its count, and the squares add up to 1."""
    weights = {stem: 1 + math.log(count) for stem, count in counts.items()}
    length = math.hypot(*weights.values())
    return {stem: weight / length for stem, weight in weights.items()}


def stem_counts(texts: Sequence[str]) -> list[Counter[str]]:
    """How often each text holds each stem. SQLite is asked, because it has a stemmer."""
    found: list[Counter[str]] = [Counter() for _ in texts]
    words = (" ".join(term for term in terms(well_formed(text)) if term not in STOP_WORDS) for text in texts)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE texts USING fts5(words, tokenize = 'porter unicode61')")
        database.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(texts, instance)")
        database.executemany("INSERT INTO texts(rowid, words) VALUES (?, ?)", enumerate(words))
        for stem, number, count in database.execute("SELECT term, doc, count(*) FROM stems GROUP BY 1, 2"):
            found[number][stem] = count
    return found
