"""How a conclusion's passages stand in its note: as paragraphs, each with the numbers of the anchors it rests on."""

from collections.abc import Sequence

from cued.code.anchors import Anchor
from cued.notes.identity import text_digest
from cued.notes.note import Note
from cued.workspace.tuples import NamedTuple

_BETWEEN = "\n\n"


class AnswerPassage(NamedTuple):
    text: str
    anchors: tuple[Anchor, ...]


def with_passages(note: Note, passages: Sequence[AnswerPassage]) -> Note:
    anchors = {anchor.ref: anchor for passage in passages for anchor in passage.anchors}
    numbers = {ref: str(number) for number, ref in enumerate(anchors, 1)}
    return note._replace(
        text=_BETWEEN.join(passage.text for passage in passages),
        anchors=tuple(anchors.values()),
        passages=tuple(
            " ".join([_mark(passage.text, len(anchors)), *(numbers[anchor.ref] for anchor in passage.anchors)])
            for passage in passages
        ),
    )


def passages_of(note: Note) -> list[AnswerPassage]:
    """A paragraph that someone has edited rests on all of the anchors, and so does every one if those were edited."""
    numbered = {str(number): anchor for number, anchor in enumerate(note.anchors, 1)}
    listed = {mark: numbers for mark, *numbers in (entry.split(" ") for entry in note.passages)}
    found = []
    for text in filter(str.strip, note.text.split(_BETWEEN)):
        numbers = listed.get(_mark(text, len(note.anchors)), [])
        is_known = numbers and all(number in numbered for number in numbers)
        found.append(AnswerPassage(text, tuple(map(numbered.__getitem__, numbers)) if is_known else note.anchors))
    return found


def _mark(text: str, anchor_count: int) -> str:
    return text_digest(f"{anchor_count} {text}")[:8]
