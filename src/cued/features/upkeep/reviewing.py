"""What waits for a person's decision: stale notes, conflicts, and what nobody has read yet."""

import os
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from cued.features.capture import unreviewed
from cued.features.capture.unreviewed import Unreviewed
from cued.notes.copies import is_copy
from cued.notes.identity import content_digest
from cued.notes.judged import WITHDRAWN, JudgedNote, judge, judge_all
from cued.notes.note import CONCLUSION, EVIDENCE, Note
from cued.notes.originals import changed_by_agents, original_of
from cued.notes.store import Store, Stored
from cued.recall.duplicates import near_duplicate_pairs
from cued.recall.ranking import are_rivals
from cued.recall.staleness import needs_review
from cued.workspace.config import Config
from cued.workspace.files import append_line, read_text

_MOST_COMPARED = 200  # notes on one anchor


class Item(NamedTuple):
    why: str  # altered, stale, conflict, unreviewed, answer, conclusion or asked
    judged_notes: tuple[JudgedNote, ...] = ()  # in a conflict two, the better evidence first
    answer: Unreviewed | None = None

    @property
    def notes(self) -> list[Note]:
        return [judged.stored.note for judged in self.judged_notes]


def waiting_items(store: Store, config: Config) -> list[Item]:
    """Conclusions are not among them: they come by the dozen, and look after themselves."""
    altered = [Item("altered", (each,)) for each in judge_all(store, store.load(changed_by_agents(store)))]
    live = {each.stored.note.id: each for each in judge_all(store, store.all()) if each.state not in WITHDRAWN}
    for item in altered:
        live.pop(item.notes[0].id, None)
    stale = [Item("stale", (each,)) for each in live.values() if needs_review(each)]
    items = [Item("conflict", pair) for pair in _conflicts(store, config, live)]
    items += [Item("unreviewed", (each,)) for each in live.values() if _is_unread(each) and not needs_review(each)]
    path = _marks_file(store)
    marks = set(read_text(path).split()) if os.path.isfile(path) else set()
    answers = [Item("answer", answer=answer) for answer in unreviewed.waiting(store.workspace)]
    return [*altered, *stale, *(item for item in items if _mark(item) not in marks), *answers]


def conclusion_items(store: Store) -> list[Item]:
    return [Item("conclusion", (each,)) for each in judge_all(store, store.all([CONCLUSION])[::-1])]


def item_for(store: Store, stored: Stored) -> Item:
    judged = judge(store, stored)
    if stored.note.kind == CONCLUSION:
        return Item("conclusion", (judged,))
    is_altered = original_of(store, stored.note.id)
    return Item("altered" if is_altered else "stale" if needs_review(judged) else "asked", (judged,))


def is_rule(note: Note) -> bool:
    """It tells an agent what to do, or stands for the user's words. A finding stays its finder's claim."""
    return note.kind == "directive" or bool(note.guard or note.quote)


def mark_as_read(store: Store, item: Item) -> None:
    """Until the content changes, the item does not come up again."""
    store.workspace.set_up()
    append_line(_marks_file(store), _mark(item))


def _is_unread(judged: JudgedNote) -> bool:
    stored, note = judged.stored, judged.stored.note
    if not stored.trusted:
        return bool(note.guard or note.verify or note.kind == "directive")
    return note.by == "agent" and note.evidence != "unknown" and not stored.approved


def _conflicts(store: Store, config: Config, live: dict[str, JudgedNote]) -> Iterator[tuple[JudgedNote, ...]]:
    by_anchor: dict[str, list[Note]] = defaultdict(list)
    for judged in live.values():
        for anchor in judged.stored.note.anchors:
            by_anchor[anchor.ref].append(judged.stored.note)
    pairs = set(near_duplicate_pairs(store, config))
    for notes in by_anchor.values():
        rivals = (pair for pair in combinations(notes[-_MOST_COMPARED:], 2) if are_rivals(*pair))
        pairs.update((min(one.id, other.id), max(one.id, other.id)) for one, other in rivals)
    for pair in sorted(pairs):
        # Between two copies of instruction files, only an edit to a file settles anything.
        if live.keys() >= set(pair) and not all(is_copy(live[key].stored) for key in pair):
            yield tuple(sorted((live[key] for key in pair), key=lambda each: EVIDENCE.index(each.evidence)))


def _mark(item: Item) -> str:
    return "+".join(sorted(map(content_digest, item.notes)))


def _marks_file(store: Store) -> str:
    return store.workspace.in_store("reviewed")
