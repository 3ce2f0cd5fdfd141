"""What to say of the conclusions that resemble a question."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from cued.code.anchors import parse_ref
from cued.features.conclusions import WRITTEN_HERE
from cued.features.conclusions.index import ConclusionIndex
from cued.features.conclusions.matching import Likeness, Occasion, Query
from cued.features.conclusions.record import AnswerPassage, passages_of
from cued.features.conclusions.rendering import Excerpt, excerpt_of
from cued.notes.store import Store
from cued.workspace.config import Config
from cued.workspace.text import count_tokens

_FRAME_TOKENS = 60  # the heading, and what the packer keeps free
_CLEARLY_ABOVE = 0.1  # of the floor
_SHARE_FOR_A_NEAR_MATCH = 0.7  # of the budget
_FEWEST_TOKENS = 90


class Offer(NamedTuple):
    likeness: Likeness
    excerpt: Excerpt


def offers(
    store: Store,
    config: Config,
    question: str,
    occasion: Occasion,
    delivered: Mapping[str, str] | None = None,
    in_view: Collection[str] = (),
) -> Iterator[Offer]:
    """The best conclusion, and a second on other code if that is clearly asked for too.

    `delivered` holds the state in which the window has each, and `in_view` the files that it has whole.
    """
    delivered = delivered or {}
    query = Query(ConclusionIndex(store), question)
    room = config.event_budget - _FRAME_TOKENS
    covered: set[str] = set()
    for likeness in query.nearest(store, config, occasion, query.by_words()):
        is_clear = likeness.score >= occasion.floor + _CLEARLY_ABOVE
        if not likeness.fires(occasion) or (covered and not is_clear) or room < _FEWEST_TOKENS:
            continue
        for stored in store.load([likeness.id]):
            passages = passages_of(stored.note)
            paths = {parse_ref(anchor.ref).path for anchor in stored.note.anchors}
            if len(paths & covered) * 2 >= len(paths):
                continue
            if delivered.get(likeness.id) == WRITTEN_HERE:
                covered |= paths
                continue
            budget = room if is_clear else int(room * _SHARE_FOR_A_NEAR_MATCH)
            ranked = query.ranked([each.text for each in passages], keep_all=count_tokens(stored.note.text) < budget)
            excerpt = excerpt_of(
                store, stored, passages, [at for at in ranked if _is_news(passages[at], in_view)], budget
            )
            if excerpt.text:
                covered |= paths
                if delivered.get(likeness.id) != excerpt.state:
                    room -= count_tokens(excerpt.text)
                    yield Offer(likeness, excerpt)


def _is_news(passage: AnswerPassage, in_view: Collection[str]) -> bool:
    return not passage.anchors or any(parse_ref(anchor.ref).path not in in_view for anchor in passage.anchors)
