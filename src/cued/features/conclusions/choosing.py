"""What to say of the conclusions that resemble a question."""

from collections.abc import Collection, Iterator, Mapping

from cued.code.anchors import Stamp, parse_ref
from cued.features.conclusions import PROSE, WRITTEN_HERE
from cued.features.conclusions.index import ConclusionIndex
from cued.features.conclusions.matching import DELEGATION, FIRST_PROMPT, Likeness, Occasion, Query
from cued.features.conclusions.record import AnswerPassage, passages_of
from cued.features.conclusions.rendering import UNCHANGED, Excerpt, excerpt_of, judge_passages, pointer_to
from cued.notes.judged import JudgedNote
from cued.notes.store import Store, Stored
from cued.workspace.config import Config
from cued.workspace.text import count_tokens
from cued.workspace.tuples import NamedTuple

_FRAME_TOKENS = 20  # for the heading
_CLEARLY_ABOVE = 0.1  # of the floor
_MORE_FOR_PROSE = 0.2
_SHARE_FOR_A_NEAR_MATCH = 0.7  # of the budget
_FEWEST_TOKENS = 90
_SHORT_ANSWER_TOKENS = 700
_MOST_JUDGED = 10  # passages; judging each reads files
_BEST_FEW = 3
_LINES_OF_A_DIFF = 6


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
    for likeness in query.nearest(store, config, occasion, query.worth_a_look(store)):
        is_clear = likeness.score >= occasion.floor + _CLEARLY_ABOVE
        is_wanted = likeness.fires(occasion) and (is_clear or not covered) and room >= _FEWEST_TOKENS
        may_point = not covered and (occasion is DELEGATION or (occasion is FIRST_PROMPT and is_clear))
        for stored in store.load([likeness.id] * is_wanted):
            paths = {parse_ref(anchor.ref).path for anchor in stored.note.anchors}
            if covered and len(paths & covered) * 2 >= len(paths):
                continue
            if not _is_close_enough(likeness, occasion, paths) or not query.leaves_room_for(stored.note, paths):
                continue
            if delivered.get(likeness.id) == WRITTEN_HERE:
                covered |= paths
            elif (excerpt := _excerpt(store, stored, query, room, is_clear, in_view, may_point)).text:
                covered |= paths
                if delivered.get(likeness.id) != excerpt.state and (is_clear or excerpt.state != "missing"):
                    room -= count_tokens(excerpt.text)
                    yield Offer(likeness, excerpt)


def _is_close_enough(likeness: Likeness, occasion: Occasion, paths: Collection[str]) -> bool:
    """A report on plans and documents shares its words with all the work that follows them, and spares none of it."""
    is_on_prose = all(path.lower().endswith(PROSE) for path in paths)
    return not is_on_prose or occasion is FIRST_PROMPT or likeness.score >= occasion.floor + _MORE_FOR_PROSE


def _excerpt(
    store: Store, stored: Stored, query: Query, room: int, is_clear: bool, in_view: Collection[str], may_point: bool
) -> Excerpt:
    """A short answer comes whatever has become of its code. Of a long report, what was rewritten is only pointed to."""
    passages = passages_of(stored.note)
    is_short = count_tokens(stored.note.text) <= _SHORT_ANSWER_TOKENS
    ranked = [at for at in query.ranked(passages, keep_all=is_short) if _is_news(passages[at], in_view)]
    if is_short and (checkable := [at for at in ranked if _can_be_checked(passages[at])]):
        return excerpt_of(store, stored, passages, checkable, room)

    def is_usable(at: int) -> bool:
        judged = judge_passages(store, stored, [passages[at]])
        return judged.state in UNCHANGED or (_can_be_checked(passages[at]) and _is_slightly_changed(judged))

    best = ranked[:_BEST_FEW]
    # Where the best passages are gone, what is left is beside the point.
    if best and (is_usable(best[0]) or (best[1:] and all(map(is_usable, best[1:])))):
        usable = list(filter(is_usable, ranked[:_MOST_JUDGED]))
        return excerpt_of(store, stored, passages, usable, room if is_clear else int(room * _SHARE_FOR_A_NEAR_MATCH))
    if not (may_point and best):
        return Excerpt()
    return pointer_to(store, stored, [passages[at] for at in best], lambda path: path in in_view or query.names(path))


def _is_slightly_changed(judged: JudgedNote) -> bool:
    """Whether the change seems unrelated, or a short diff tells all of it."""
    doubtful = [verdict for verdict in judged.verdicts if verdict.state not in UNCHANGED]
    changed = {line for verdict in doubtful for line in verdict.lines if line.sign != " "}
    return judged.caveat == "quiet" or (all(each.lines for each in doubtful) and len(changed) <= _LINES_OF_A_DIFF)


def _can_be_checked(passage: AnswerPassage) -> bool:
    """A blank stamp stands for a file that had changed before the conclusion was written. No diff could follow."""
    return all(anchor.stamps != (Stamp(),) for anchor in passage.anchors)


def _is_news(passage: AnswerPassage, in_view: Collection[str]) -> bool:
    return not passage.anchors or any(parse_ref(anchor.ref).path not in in_view for anchor in passage.anchors)
