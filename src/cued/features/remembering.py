"""`/cued:remember TEXT`, typed in a client: the words become a note as they are, with no model in between."""

from cued.recall.situation import Said, Situation
from cued.workspace.errors import CuedError
from cued.workspace.opting import REMEMBER, words_to_remember
from cued.workspace.text import one_line

_FOR_THE_MODEL = "The user's message was a command to cued, which has carried it out. Only pass on its answer:"


def observe(situation: Situation) -> Said:
    words = words_to_remember(situation.event)
    if words is None:
        return Said()
    try:
        answer, saved = _save(situation, words)
    except CuedError as error:
        answer, saved = f"Nothing was saved: {error}.", ()
    return Said(ask=f"{_FOR_THE_MODEL} {one_line(answer)}", notice=f"cued: {answer}", saved=saved)


def _save(situation: Situation, words: str) -> tuple[str, tuple[str, ...]]:
    from cued.notes.note import Author, Note
    from cued.notes.saving import save

    if not words:
        raise CuedError(f"put the note after the command, as in `/{REMEMBER} Deploy only from main`")
    event = situation.event
    saved = save(situation.store, situation.config, Note(words), Author("user", event.client, event.session))
    return " ".join([*[f"Saved {saved.note.id}."] * saved.is_new, *saved.remarks]), (saved.note.id,) * saved.is_new
