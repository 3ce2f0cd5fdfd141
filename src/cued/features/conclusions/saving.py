"""Writing a conclusion: stamping its anchors, replacing the one that it repeats, and keeping to the limit."""

from collections.abc import Callable, Collection, Sequence

from cued.code.anchors import Anchor, Stamp, parse_ref
from cued.features.conclusions.anchoring import Anchored, stems
from cued.features.conclusions.index import ConclusionIndex, Listed, is_same_question, stem_counts
from cued.features.conclusions.record import AnswerPassage, with_passages
from cued.notes.judged import DOUBTFUL, judge
from cued.notes.note import CONCLUSION, Author, Note
from cued.notes.store import Store
from cued.notes.writing import is_declined, remember
from cued.workspace.errors import CuedError, OutOfTimeError

_SAME_ANSWER = 0.5  # of the words of both
_SAME_CODE = 0.5  # of the earlier one's files
_TYPICAL_COST = 5000


def stamped(
    draft: Note,
    passages: Sequence[Anchored],
    stamp: Callable[[Sequence[str]], dict[str, Anchor]],
    changed: Collection[str] = (),
) -> Note | None:
    """The note with each passage whose code could be stamped, or None if there is none.

    The answer says nothing of today's text of a `changed` file. Its blank stamp leaves that `unchecked`.
    """
    refs = sorted({ref for passage in passages for ref in passage.refs})
    found = stamp([str(ref) for ref in refs if ref.path not in changed])
    found |= {path: Anchor(path, (Stamp(),)) for path in changed}
    found |= stamp(list({ref.path for ref in refs if str(ref) not in found} - found.keys()))
    anchors = {ref: anchor for ref in refs if (anchor := found.get(str(ref)) or found.get(ref.path))}
    kept = [
        AnswerPassage(passage.text, tuple(dict.fromkeys(anchors[ref] for ref in passage.refs)))
        for passage in passages
        if all(ref in anchors for ref in passage.refs)
    ]
    return with_passages(draft._replace(kind=CONCLUSION), kept) if kept else None


def save_conclusion(
    store: Store,
    note: Note,
    author: Author,
    limit: int,
    uses: Callable[[list[str]], dict[str, int]],
    revised: Collection[str] = (),
    is_past: bool = False,
) -> Note | None:
    """None if there is nothing new to keep. `revised` holds doubtful ones that the author was just shown."""
    if is_declined(store, note.text):
        return None
    index = ConclusionIndex(store)
    others = index.listed()
    question, paths = set(stem_counts([note.question])[0]), {parse_ref(anchor.ref).path for anchor in note.anchors}
    on_this_code = store.load(other.id for other in others if other.paths <= paths)
    alike = (each for each in on_this_code if _is_same_answer(each.note, note))
    outdated = {*revised, *(each.note.id for each in alike if judge(store, each).state in DOUBTFUL)}
    repeated = [
        other
        for other in others
        if len(other.paths & paths) >= _SAME_CODE * len(other.paths)
        and ((other.id in outdated and other.paths <= paths) or is_same_question(other.question, question))
    ]
    if any(other.created > note.created for other in repeated):
        return None  # an imported answer does not displace a later one
    # Checking an earlier answer takes less reading than finding it did, and spares the next agent no less.
    note = note._replace(cost_tokens=max([note.cost_tokens, *(other.cost for other in repeated)]))
    twins = [each for each in store.load(other.id for other in repeated) if _as_said(each.note) == _as_said(note)]
    # An import meets the answers that the hooks have kept already.
    if any(
        _digests(each.note) == _digests(note) or (is_past and each.note.session == author.session) for each in twins
    ):
        return None
    for twin in twins:  # it has the old stamps, and the store would take the new note for it
        store.delete(twin)
    try:
        saved = remember(store, note, author)
    except OutOfTimeError:
        raise
    except CuedError:
        return None  # past a limit of the note file
    rest = [other for other in others if other not in repeated and other.id != saved.note.id]
    surplus = _least_useful(rest, uses)[: len(rest) + 1 - limit] if len(rest) >= limit else []
    for stored in store.load(other.id for other in repeated + surplus if other.id != saved.note.id):
        store.delete(stored)
    index.sync()
    return saved.note if saved.is_new else None


def _is_same_answer(one: Note, other: Note) -> bool:
    """A question can be put in quite other words, but its answer names the same things."""
    words, others = stems(one.text), stems(other.text)
    return len(words & others) >= _SAME_ANSWER * len(words | others)


def _as_said(note: Note) -> str:
    return note.text.replace("(line ", "(")  # anchoring adds the word where it can


def _digests(note: Note) -> list[tuple[str, list[tuple[str, tuple[str, ...]]]]]:
    return [(anchor.ref, [(stamp.digest, stamp.uses) for stamp in anchor.stamps]) for anchor in note.anchors]


def _least_useful(listed: list[Listed], uses: Callable[[list[str]], dict[str, int]]) -> list[Listed]:
    """By how often each was delivered, how much reading it stands for, and how new it is."""
    used = uses([each.id for each in listed])
    newness = {each.id: at / len(listed) for at, each in enumerate(sorted(listed, key=lambda each: each.created))}
    return sorted(
        listed,
        key=lambda each: min(used.get(each.id, 0), 3) + each.cost / (each.cost + _TYPICAL_COST) + newness[each.id],
    )
