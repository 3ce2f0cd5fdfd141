"""`cued review`."""

import sys
from typing import Annotated

import typer

from cued.cli.author import is_interactive, require_user
from cued.cli.common import Json, note_ids, notes_here, say, say_json, tell
from cued.cli.diff_view import full_diffs, say_diffs
from cued.cli.note_views import describe_cue, say_note
from cued.cli.review_choices import choices_for
from cued.features.conclusions.record import passages_of
from cued.features.upkeep.reviewing import Item, conclusion_items, item_for, waiting_items
from cued.notes.cues import effective_cues
from cued.notes.judged import WITHDRAWN, JudgedNote, dated, judge_all
from cued.notes.note import CONCLUSION
from cued.notes.originals import original_of
from cued.notes.store import Store
from cued.recall.asked import summary
from cued.workspace.config import load_config
from cued.workspace.errors import CuedError
from cued.workspace.text import counted, one_line

_DIFF_LINES = 40
_TITLES = {
    "altered": "An agent changed or withdrew this note of yours.",
    "stale": "This note may no longer be true.",
    "conflict": "These two repeat or dispute each other. The better evidence is first.",
    "unreviewed": "Nobody has read this note yet.",
    "asked": "You asked for this note.",
    "answer": "An agent's answer could not be saved.",
    "conclusion": "An agent concluded this. As an ordinary note it is kept for good, and can be shared.",
}


def command(
    wanted_ids: Annotated[
        list[str] | None,
        typer.Argument(metavar="ID", help="Only these notes or conclusions.", autocompletion=note_ids),
    ] = None,
    conclusions: Annotated[
        bool, typer.Option("--conclusions", help="Go through the conclusions instead, newest first.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Walk through stale, conflicting and unreviewed notes, with one key for each decision.

    `--json` lists them and decides nothing. Example: `cued review`
    """
    store = notes_here()
    if wanted_ids:
        items = [item_for(store, store.get(wanted)) for wanted in wanted_ids]
    else:
        items = conclusion_items(store) if conclusions else waiting_items(store, load_config(store.workspace))
    if as_json:
        say_json([_as_json(item) for item in items])
        return
    require_user("reviewing notes, other than with --json,")
    decided = _walk_through(store, items)
    say(f"\n{counted(decided, 'decision')} made." if items else "Nothing to review.")
    if not (wanted_ids or conclusions) and (kept := len(store.index.triggered("kind", [CONCLUSION]))):
        say(f"`cued review --conclusions` shows {counted(kept, 'conclusion')}, any of which you can make a note.")


def _walk_through(store: Store, items: list[Item]) -> int:
    """Returns how many were decided."""
    decided = 0
    for number, item in enumerate(items, 1):
        # An earlier decision may have changed or removed its notes.
        judged_notes = judge_all(store, [each for note in item.notes for each in store.load([note.id])])
        withdrawn = [sum(each.state in WITHDRAWN for each in both) for both in (judged_notes, item.judged_notes)]
        if len(judged_notes) < len(item.judged_notes) or withdrawn[0] > withdrawn[1]:
            continue
        say(f"\n{number} of {len(items)}. {_TITLES[item.why]}\n")
        key = _decide(store, item._replace(judged_notes=tuple(judged_notes)))
        if key == "q":
            break
        decided += key != "s"
    return decided


def _decide(store: Store, item: Item) -> str:
    diffs: dict[str, list[str]] = {}
    for position, judged in enumerate(item.judged_notes):
        say(f"({position + 1})" if len(item.judged_notes) > 1 else "", end=" " * (len(item.judged_notes) > 1))
        _show(store, judged, item.why)
        diffs |= full_diffs(store, judged)
    is_cut = say_diffs(diffs, _DIFF_LINES)
    if answer := item.answer:
        say(f"{answer.text}\n\n  anchors     {', '.join(answer.anchors)}\n  problem     {one_line(answer.problem)}")
    choices = choices_for(store, item)
    labels = {key: choice.label for key, choice in choices.items()} | ({"d": "whole diff"} if is_cut else {})
    labels |= {"s": "skip", "q": "quit"}
    while True:
        say("\n" + "  ".join(f"[{key}] {label}" for key, label in labels.items()))
        if (key := _next_key(set(labels))) == "d":
            say_diffs(diffs)
            continue
        try:
            if key in choices:
                choices[key].act()
                say(f"Done: {choices[key].label}.")
        except CuedError as error:
            tell(str(error))
        else:
            return key


def _show(store: Store, judged: JudgedNote, why: str) -> None:
    """Without its short diffs, which the whole ones replace."""
    judged = dated(store, judged)
    say_note(judged._replace(verdicts=tuple(verdict._replace(diff="") for verdict in judged.verdicts)))
    note = judged.stored.note
    if why == "conclusion" and len(passages := passages_of(note)) > 1:
        say("\n".join(["", *(f"  ({at}) {one_line(each.text)[:70]}" for at, each in enumerate(passages[:9], 1))]))
    if why == "altered" and (original := original_of(store, note.id)):
        say(f"\n  Your version, a {original.kind}:\n\n{original.text}\n")
        for cue in effective_cues(original):
            say(f"  fired on    {one_line(describe_cue(cue))}")


def _next_key(keys: set[str]) -> str:
    """From a pipe, keys are read in order, and its end is a quit."""
    while (key := (typer.getchar() if is_interactive() else sys.stdin.read(1) or "q").lower()) not in keys:
        pass
    return key


def _as_json(item: Item) -> dict[str, object]:
    answer = item.answer._asdict() if item.answer else None
    return {"why": item.why, "notes": [summary(judged) for judged in item.judged_notes], "answer": answer}
