"""Turning a conclusion, or one of its passages, into an ordinary note that can be edited and shared."""

from cued.features.conclusions.record import AnswerPassage
from cued.notes.note import Author, Cue, Note
from cued.notes.store import Store, Stored
from cued.notes.writing import prepare, remember, write_new
from cued.workspace.database import locked
from cued.workspace.privacy import refuse_when_off


def as_ordinary(conclusion: Note, passage: AnswerPassage | None = None) -> Note:
    """It keeps its stamps, so code that changed since the answer still shows as changed."""
    cues = (Cue(), Cue(semantic=conclusion.question[:300])) if conclusion.question else ()
    note = conclusion._replace(kind="finding", cues=cues, question="", passages=())
    return note._replace(text=passage.text, anchors=passage.anchors) if passage else note


def promote(store: Store, conclusion: Stored, note: Note) -> None:
    """The note takes the conclusion's place and id."""
    refuse_when_off()
    note, _ = prepare(store, note._replace(id=conclusion.note.id))
    with locked(store.workspace, "notes"):
        store.reindex([write_new(store, note)])
        store.delete(conclusion)


def promote_passage(store: Store, conclusion: Note, passage: AnswerPassage) -> Note:
    """The conclusion stays, for its other passages."""
    author = Author("agent", conclusion.client, conclusion.session)
    return remember(store, as_ordinary(conclusion, passage)._replace(id=""), author).note
