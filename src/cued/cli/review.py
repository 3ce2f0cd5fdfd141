"""`cued review`."""

import sys
from collections.abc import Callable
from typing import NamedTuple

import typer

from cued.cli.author import is_interactive, require_user
from cued.cli.common import Json, notes_here, say, say_json, tell
from cued.cli.edit import changes_in_editor
from cued.cli.note_views import say_note
from cued.features.capture import unreviewed
from cued.features.upkeep.forgetting import forget
from cued.features.upkeep.reviewing import Item, mark_as_read, waiting_items
from cued.notes import lifecycle
from cued.notes.note import KINDS, Author, Note
from cued.notes.standing import WITHDRAWN, judge_all
from cued.notes.store import Store
from cued.notes.writing import record_approval, remember
from cued.recall.asked import summary
from cued.workspace.config import load_config
from cued.workspace.errors import CuedError
from cued.workspace.text import counted, one_line

_USER = Author("user")
_TITLES = {
    "stale": "This note may no longer be true.",
    "conflict": "These two repeat or dispute each other. The better evidence is first.",
    "unreviewed": "Nobody has read this note yet.",
    "answer": "An agent's answer could not be saved.",
}


class _Choice(NamedTuple):
    label: str
    act: Callable[[], object]


def command(as_json: Json = False) -> None:
    """Walk through stale, conflicting and unreviewed notes, with one key for each decision.

    `--json` lists them and decides nothing. Example: `cued review`
    """
    store = notes_here()
    items = waiting_items(store, load_config(store.workspace))
    if as_json:
        say_json([_as_json(item) for item in items])
        return
    require_user("reviewing notes, other than with --json,")
    decided = 0
    for number, item in enumerate(items, 1):
        # An earlier decision may have changed or removed its notes.
        standings = judge_all(store, [each for note in item.notes for each in store.load([note.id])])
        if sum(standing.state not in WITHDRAWN for standing in standings) < len(item.standings):
            continue
        say(f"\n{number} of {len(items)}. {_TITLES[item.why]}\n")
        key = _decide(store, item._replace(standings=tuple(standings)))
        if key == "q":
            break
        decided += key != "s"
    say(f"\n{counted(decided, 'decision')} made." if items else "Nothing to review.")


def _decide(store: Store, item: Item) -> str:
    for position, standing in enumerate(item.standings):
        say(f"({position + 1})" if len(item.standings) > 1 else "", end=" " * (len(item.standings) > 1))
        say_note(standing)
        say()
    if answer := item.answer:
        say(f"{answer.text}\n\n  anchors     {', '.join(answer.anchors)}\n  problem     {one_line(answer.problem)}\n")
    choices = _choices(store, item)
    while True:
        say("  ".join([*(f"[{key}] {choice.label}" for key, choice in choices.items()), "[s] skip", "[q] quit"]))
        key = _next_key({*choices, "s", "q"})
        try:
            if key in choices:
                choices[key].act()
                say(f"Done: {choices[key].label}.")
        except CuedError as error:
            tell(str(error))
        else:
            return key


def _choices(store: Store, item: Item) -> dict[str, _Choice]:
    if answer := item.answer:
        bare = answer.as_note()._replace(anchors=(), kind=answer.kind if answer.kind in KINDS else "finding")

        def settle(note: Note | None) -> None:
            if note:
                remember(store, note._replace(id=""), Author())
            unreviewed.discard(store.workspace, answer)

        draft = bare._replace(id="draft", anchors=answer.as_note().anchors)
        return {
            "k": _Choice("keep without anchors", lambda: settle(bare)),
            "e": _Choice("edit and keep", lambda: settle(draft._replace(**changes_in_editor(store, draft)))),
            "f": _Choice("forget", lambda: settle(None)),
        }
    first, *others = item.notes
    if others:
        return {
            "1": _Choice("keep the first", lambda: _replace(store, others[0], first)),
            "2": _Choice("keep the second", lambda: _replace(store, first, others[0])),
            "b": _Choice("keep both", lambda: mark_as_read(store, item)),
        }
    if item.why == "stale":
        is_gone = item.standings[0].state == "missing"
        choices = {} if is_gone else {"c": _Choice("confirm", lambda: _confirm(store, item))}
    else:
        choices = {"k": _Choice("keep", lambda: mark_as_read(store, item))}
    if item.why != "stale" and (first.guard == "block" or not item.standings[0].stored.trusted):
        choices["a"] = _Choice("approve", lambda: record_approval(store, first))
    return choices | {
        "e": _Choice("edit", lambda: _edit(store, item)),
        "r": _Choice("revoke", lambda: lifecycle.revoke(store, first.id, "the user withdrew it in review", _USER)),
        "f": _Choice("forget", lambda: _forget(store, first)),
    }


def _forget(store: Store, note: Note) -> None:
    if is_interactive() and not typer.confirm("That cannot be undone. Forget it?"):
        raise CuedError("Nothing was changed.")
    for remark in forget(store, store.get(note.id)):
        tell(remark)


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
    mark_as_read(store, item._replace(standings=tuple(judge_all(store, [store.get(old.id)]))))


def _replace(store: Store, loser: Note, winner: Note) -> None:
    if store.get(winner.id).trusted:
        lifecycle.revise(store, winner.id, lambda note: note._replace(supersedes=(*note.supersedes, loser.id)), _USER)
    else:
        lifecycle.revoke(store, loser.id, f"the user chose {winner.id} instead", _USER)


def _next_key(keys: set[str]) -> str:
    """From a pipe, keys are read in order, and its end is a quit."""
    while (key := (typer.getchar() if is_interactive() else sys.stdin.read(1) or "q").lower()) not in keys:
        pass
    return key


def _as_json(item: Item) -> dict[str, object]:
    answer = item.answer._asdict() if item.answer else None
    return {"why": item.why, "notes": [summary(standing) for standing in item.standings], "answer": answer}
