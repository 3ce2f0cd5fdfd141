"""`/cued:remember TEXT`, typed in a client: the words become a note as they are, with no model in between."""

import os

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
    from cued.code.anchors import Anchor
    from cued.code.mentions import find_mentions
    from cued.notes.note import Author, Cue, Note
    from cued.notes.saving import save
    from cued.recall.duplicates import with_lookalikes

    if not words:
        raise CuedError(f"put the note after the command, as in `/{REMEMBER} Deploy only from main`")
    event = situation.event
    # A file that the words name brings the note back. Only a symbol is narrow enough to be its anchor as well.
    refs = [ref for mention in find_mentions(words) if (ref := mention.ref).path and _exists(situation, ref.path)]
    anchors = tuple(dict.fromkeys(Anchor(str(ref)) for ref in refs if ref.symbol))
    cues = tuple(dict.fromkeys(Cue(path=ref.path) for ref in refs if not ref.symbol))
    draft = Note(words, anchors=anchors, cues=cues and (Cue(), *cues))
    saved = save(situation.store, situation.config, draft, Author("user", event.client, event.session))
    saved = with_lookalikes(situation.store, situation.config, saved)
    return " ".join([*[f"Saved {saved.note.id}."] * saved.is_new, *saved.remarks]), (saved.note.id,) * saved.is_new


def _exists(situation: Situation, path: str) -> bool:
    workspace = situation.workspace
    return workspace.relative(path) == path and os.path.isfile(os.path.join(workspace.root, path))
