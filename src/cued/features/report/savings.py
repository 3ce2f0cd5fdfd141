"""The reading that notes were seen to stand in for. A delivery alone is no evidence, since most go unused."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from cued.code.anchors import parse_ref
from cued.features.report.turns import ReportedTurn
from cued.notes.note import Note


class Saving(NamedTuple):
    discoveries: int  # answers that drew on a note
    calls: int
    tokens: int
    net_tokens: int  # less all that cued injected


class Effort(NamedTuple):
    calls: int
    tokens: int


class Savings:
    """Takes turns as they end."""

    def __init__(self, notes: Mapping[str, Note]) -> None:
        self.uses: Counter[str] = Counter()  # by note
        self._notes = notes
        self._answers = 0
        self._calls: Counter[str] = Counter()  # these two are by the session that did the finding
        self._tokens: Counter[str] = Counter()

    def add(self, turn: ReportedTurn) -> None:
        sound = (self._notes[key] for key, is_sound in turn.notes.items() if is_sound and key in self._notes)
        used = [note for note in sound if note.session != turn.session and _draws_on(turn, note)]
        self.uses.update(note.id for note in used)
        # Notes on one subject record overlapping work, so only the dearest counts.
        dearest = max(used, key=lambda note: note.cost_tokens, default=None)
        if dearest and dearest.cost_tokens > turn.tokens:
            self._answers += 1
            self._calls[dearest.session] += max(dearest.cost_calls - turn.calls, 0)
            self._tokens[dearest.session] += dearest.cost_tokens - turn.tokens

    def total(self, spent: Mapping[str, Effort], injected: int) -> Saving:
        """No session's findings are credited with more than it spent, and all of them with no more than all did."""
        whole = Effort(sum(each.calls for each in spent.values()), sum(each.tokens for each in spent.values()))
        calls = sum(min(count, spent.get(session, whole).calls) for session, count in self._calls.items())
        tokens = sum(min(count, spent.get(session, whole).tokens) for session, count in self._tokens.items())
        tokens = min(tokens, whole.tokens)
        return Saving(self._answers, min(calls, whole.calls), tokens, tokens - injected)


def _draws_on(turn: ReportedTurn, note: Note) -> bool:
    """The answer names code of the note's that the agent had not opened, and that the question did not name."""
    return any(_has_word(turn.answer, name) and not _has_word(turn.question, name) for name in _unopened(turn, note))


def _unopened(turn: ReportedTurn, note: Note) -> Iterator[str]:
    opened_names = {os.path.basename(path) for path in turn.opened}
    for ref in (parse_ref(anchor.ref) for anchor in note.anchors):
        if ref.path in turn.opened:
            continue
        name, symbol = os.path.basename(ref.path), ref.symbol.rpartition(".")[2]
        yield ref.path if name in opened_names else name
        if symbol:
            # A symbol such as `retry` is also an ordinary word.
            is_word = symbol.isalpha() and symbol[1:] == symbol[1:].lower()
            yield from (f"`{symbol}`", f"{symbol}()") if is_word else (symbol,)


def _has_word(text: str, word: str) -> bool:
    return word in text and re.search(rf"(?<![\w-]){re.escape(word)}(?!\w)", text) is not None
