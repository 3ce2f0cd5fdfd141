"""The question that cued asks, and the form of the answer."""

from collections.abc import Sequence

from cued.notes.judged import DOUBTFUL
from cued.notes.store import Store
from cued.recall.asked import about
from cued.workspace.text import one_line

_MOST_PLACES = 8
_MOST_RELATED = 4
_RELATED_CHARACTERS = 110

WHAT = (
    "What did this work show that the code does not make obvious and that a later session would have to find out "
    "again? And did the user give a standing instruction or a correction?"
)
EXAMPLE_CLAIM = "one self-contained claim"
ABOUT_A_RULE = "if this prompt sets a rule or a correction that should hold in later sessions too"
EXAMPLE_RULE = "the rule, complete in itself"
FORM = f"""<cued-notes>
note: {EXAMPLE_CLAIM}
anchor: path or path::Symbol (optional, may repeat)
kind: finding, gotcha, decision or directive (optional)
check: a command that would confirm it (optional)
quote: the user's exact words (optional)
</cued-notes>
Start each note with its own `note:` line. "Nothing" is a fine answer: <cued-notes>nothing</cued-notes>"""

_WAYS = {
    "stop": 'Answer with this block in your reply, which needs no tool, or run `cued remember "CLAIM" --anchor REF`:',
    "mid-turn": (
        "Answer with this block in the text before your next tool call, then carry on with the task. "
        "If no tool call remains, skip this: it does not belong in the final answer."
    ),
    "compaction": "Put the answer in this block, inside the summary, at its end:",
}


def rule_question(is_attended: bool) -> str:
    """It rides with the prompt, so it costs no turn. Headless, a program may read the final answer."""
    where = "in your reply" if is_attended else "before your next tool call, never in the final answer"
    return (
        f"Project memory (cued): {ABOUT_A_RULE}, write this block {where}. If not, ignore this.\n"
        f"<cued-notes>\nnote: {EXAMPLE_RULE}\nquote: the user's exact words\n</cued-notes>"
    )


def question(store: Store, visited: Sequence[str], route: str) -> str:
    places = visited[:_MOST_PLACES]
    # A doubtful note is left out: here it would lack its caveat, and it may well need saying anew.
    related = [
        f"[{note.id}] {one_line(note.text)[:_RELATED_CHARACTERS]}".replace("<", "‹")  # noqa: RUF001
        for judged in about(store, places, limit=_MOST_RELATED)
        if judged.stored.trusted and judged.state not in DOUBTFUL and (note := judged.stored.note)
    ]
    lines = [f"This project keeps a memory between sessions (cued). {WHAT}", *context_lines(places, related)]
    return "\n".join([*lines, _WAYS[route], FORM])


def context_lines(places: Sequence[str], related: Sequence[str] = ()) -> list[str]:
    lines = [f"Places visited: {one_line(', '.join(places))}"] if places else []
    return [*lines, f"Already saved, so not to be repeated: {'; '.join(related)}"] if related else lines
