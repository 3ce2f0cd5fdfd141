"""The decisions that `cued review` offers for each kind of item."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import typer

from cued.cli.author import is_interactive
from cued.cli.common import say, tell
from cued.cli.edit import changes_in_editor
from cued.features.capture import unreviewed
from cued.features.capture.unreviewed import Unreviewed
from cued.features.conclusions.record import passages_of
from cued.features.upkeep.forgetting import forget
from cued.features.upkeep.promoting import as_ordinary, promote, promote_passage
from cued.features.upkeep.reviewing import Item, is_rule, mark_as_read
from cued.notes import lifecycle
from cued.notes.judged import judge_all
from cued.notes.note import KINDS, Author, Note
from cued.notes.originals import drop_original
from cued.notes.store import Store, Stored
from cued.notes.writing import MAX_TEXT_CHARACTERS, record_approval, remember
from cued.workspace.errors import CuedError

_USER = Author("user")


class Choice(NamedTuple):
    label: str
    act: Callable[[], object]


def choices_for(store: Store, item: Item) -> dict[str, Choice]:
    """By key."""
    if item.answer:
        return _for_answer(store, item.answer)
    stored = item.judged_notes[0].stored
    first, *others = item.notes
    if item.why == "conclusion":
        return _for_conclusion(store, stored)
    if item.why == "altered":
        return {
            "u": Choice("undo the change", lambda: lifecycle.reinstate(store, first.id, _USER)),
            "k": Choice("keep the change", lambda: _keep_change(store, item)),
        }
    if others:
        return {
            "1": Choice("keep the first", lambda: _replace(store, others[0], first)),
            "2": Choice("keep the second", lambda: _replace(store, first, others[0])),
            "b": Choice("keep both", lambda: mark_as_read(store, item)),
        }
    return _ways_to_keep(store, item) | {
        "e": Choice("edit", lambda: _edit(store, item)),
        "r": Choice("revoke", lambda: lifecycle.revoke(store, first.id, "the user withdrew it in review", _USER)),
        "f": Choice("forget", lambda: _forget(store, first)),
    }


def _ways_to_keep(store: Store, item: Item) -> dict[str, Choice]:
    judged, note = item.judged_notes[0], item.notes[0]
    if item.why == "stale":
        return {} if judged.state == "missing" else {"c": Choice("confirm", lambda: _confirm(store, item))}
    choices = {"k": Choice("keep", lambda: mark_as_read(store, item))}
    if judged.stored.place != "private":
        is_trusted = judged.stored.trusted and note.guard != "block"
        return choices | ({} if is_trusted else {"a": Choice("approve", lambda: record_approval(store, note))})
    if note.guard == "block":  # which starts to refuse tool calls once it is the user's
        choices["k"] = choices["k"]._replace(label="keep as a caution")
        return choices | {"a": Choice("approve, so that it blocks", lambda: lifecycle.make_users(store, note.id))}
    return (
        {"k": Choice("keep as your rule", lambda: lifecycle.make_users(store, note.id))} if is_rule(note) else choices
    )


def _for_answer(store: Store, answer: Unreviewed) -> dict[str, Choice]:
    bare = answer.as_note()._replace(anchors=(), kind=answer.kind if answer.kind in KINDS else "finding")
    draft = bare._replace(id="draft", anchors=answer.as_note().anchors)

    def settle(note: Note | None) -> None:
        if note:
            remember(store, note._replace(id=""), _USER if is_rule(note) else Author())
        unreviewed.discard(store.workspace, answer)

    return {
        "k": Choice("keep without anchors", lambda: settle(bare)),
        "e": Choice("edit and keep", lambda: settle(draft._replace(**changes_in_editor(store, draft)))),
        "f": Choice("forget", lambda: settle(None)),
    }


def _for_conclusion(store: Store, stored: Stored) -> dict[str, Choice]:
    conclusion = stored.note
    whole, passages = as_ordinary(conclusion), passages_of(conclusion)

    def edit_and_keep() -> None:
        changes = changes_in_editor(store, whole)
        note = whole._replace(**changes)
        promote(store, stored, note._replace(by="user", evidence="user-said") if "text" in changes else note)

    def keep_passage(at: int) -> None:
        say(f"Saved {promote_passage(store, conclusion, passages[at]).id}.")

    choices = {"n": Choice("make it a note", lambda: promote(store, stored, whole))}
    choices = choices if len(whole.text) <= MAX_TEXT_CHARACTERS else {}
    for at in range(min(len(passages), 9)) if len(passages) > 1 else ():
        choices[str(at + 1)] = Choice(f"a note of passage {at + 1}", partial(keep_passage, at))
    return choices | {
        "e": Choice("edit into a note", edit_and_keep),
        "f": Choice("forget", lambda: _forget(store, conclusion)),
    }


def _forget(store: Store, note: Note) -> None:
    if is_interactive() and not typer.confirm("That cannot be undone. Forget it?"):
        raise CuedError("Nothing was changed.")
    for remark in forget(store, store.get(note.id)):
        tell(remark)


def _keep_change(store: Store, item: Item) -> None:
    note = item.notes[0]
    drop_original(store, note.id)
    mark_as_read(store, item)
    if is_rule(note) and not note.revoked and note.guard != "block" and item.judged_notes[0].stored.place == "private":
        lifecycle.make_users(store, note.id)


def _confirm(store: Store, item: Item) -> None:
    lifecycle.confirm(store, item.notes[0].id, _USER)
    mark_as_read(store, item)


def _edit(store: Store, item: Item) -> None:
    old = item.notes[0]
    if not (changes := changes_in_editor(store, old)):
        raise CuedError("Nothing was changed.")
    lifecycle.revise(store, old.id, lambda note: note._replace(**changes), _USER)
    if item.why == "stale":
        lifecycle.confirm(store, old.id, _USER)
    mark_as_read(store, item._replace(judged_notes=tuple(judge_all(store, [store.get(old.id)]))))


def _replace(store: Store, loser: Note, winner: Note) -> None:
    if store.get(winner.id).trusted:
        lifecycle.revise(store, winner.id, lambda note: note._replace(supersedes=(*note.supersedes, loser.id)), _USER)
    else:
        lifecycle.revoke(store, loser.id, f"the user chose {winner.id} instead", _USER)
