"""Conclusions for someone who asked: why one would be offered or not, and which bear on a question."""

import os

from cued.features.conclusions import FOLDER
from cued.features.conclusions.choosing import offers
from cued.features.conclusions.index import ConclusionIndex
from cued.features.conclusions.matching import DELEGATION, FIRST_PROMPT, FOLLOW_UP, Likeness, Query
from cued.notes.judged import JudgedNote
from cued.notes.store import Store
from cued.recall.explaining import Explanation
from cued.workspace.config import Config


def offered_for(store: Store, config: Config, question: str) -> dict[str, str]:
    """What a session that began with this question would be told, by the id of each conclusion."""
    if not config.conclusion_limit or not os.path.isdir(store.workspace.in_store(FOLDER)):
        return {}
    with store.checker.batch():
        return {each.likeness.id: each.excerpt.text for each in offers(store, config, question, FIRST_PROMPT)}


def explain_conclusion(store: Store, config: Config, judged: JudgedNote, prompt: str) -> Explanation:
    note_id = judged.stored.note.id
    if not prompt:
        return Explanation(False, "a conclusion comes only with a similar prompt or delegation", [])
    if not config.conclusion_limit:
        return Explanation(False, "the setting `conclusion_limit` is 0", [])
    query = Query(ConclusionIndex(store), prompt)
    own = [each for each in query.by_words() if each.id == note_id]
    likeness = next(iter(query.nearest(store, config, FIRST_PROMPT, own)), Likeness(note_id, 0, 0))
    floors = ", ".join(f"{each.floor:.2f} for {each.name}" for each in (FIRST_PROMPT, FOLLOW_UP, DELEGATION))
    reason = f"by {likeness.by} it scores {likeness.score:.2f}, against a floor of {floors}"
    if note_id in offered_for(store, config, prompt):
        return Explanation(True, reason, [])
    if likeness.fires(FIRST_PROMPT):
        return Explanation(False, f"{reason}, but another fits better, or it is withdrawn or on another branch", [])
    return Explanation(False, reason + ", but shares too few words" * (likeness.score >= FIRST_PROMPT.floor), [])
