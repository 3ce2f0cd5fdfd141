"""An answer's text: fresh results, then the notes that apply, all within one budget."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from cued.notes.judged import JudgedNote
from cued.recall.asked import summary
from cued.recall.packing import Packer
from cued.recall.render import render_note
from cued.recall.situation import Block
from cued.workspace.text import count_tokens, one_line

_REMARK_TOKENS = 20  # kept back for each line that says what was left out
_SHARE_FOR_NOTES = 0.5


class SearchAnswer(NamedTuple):
    text: str  # within the budget
    facts: dict[str, Any]

    def as_json(self) -> dict[str, Any]:
        return self.facts


class Page:
    """Notes are fitted first, into at most half of the budget, so that they and the results both have room."""

    def __init__(self, budget: int, notes: Sequence[JudgedNote] = ()) -> None:
        self._notes = notes
        self._memory = _memory(notes, int(budget * _SHARE_FOR_NOTES))
        self._lines: list[str] = []
        self.room = budget - count_tokens(self._memory) - _REMARK_TOKENS

    def add(self, text: str) -> bool:
        """Whole or not at all."""
        fits = count_tokens(text) < self.room
        if fits:
            self._lines.append(text)
            self.room -= count_tokens(f"{text}\n")
        return fits

    def add_list(self, heading: str, lines: Sequence[str], share: float = 1.0) -> None:
        """As many lines as fit in a share of the room that is left, and the number of the others."""
        floor = self.room * (1 - share)
        if not lines or (heading and not self.add(heading)):
            return
        for shown, line in enumerate(map(one_line, lines)):
            if self.room - count_tokens(line) < floor or not self.add(f"  {line}" if heading else line):
                self._lines.append(f"({len(lines) - shown:,} more left out for space)")
                self.room -= count_tokens(f"{self._lines[-1]}\n")
                return

    def answer(self, **facts: object) -> SearchAnswer:
        text = "\n\n".join(filter(None, ["\n".join(self._lines), self._memory]))
        notes = [summary(each) | {"places": _places(each)} for each in self._notes]
        return SearchAnswer(text, {**facts, "notes": notes})


def _memory(notes: Sequence[JudgedNote], budget: int) -> str:
    packer = Packer(budget, None)
    for judged in notes:
        text = whole if packer.fits(whole := render_note(judged)) else render_note(judged, brief=True)
        packer.offer(Block(judged.stored.note.id, text), is_note=True)
    return packer.packed().text


def _places(judged: JudgedNote) -> list[dict[str, object]]:
    return [{"ref": verdict.now, "line": verdict.line} for verdict in judged.verdicts if verdict.now]
