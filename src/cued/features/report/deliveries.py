"""What cued said and held back, and an estimate of what that was worth."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from cued.features.report.sources import HOOK_KINDS
from cued.notes.note import KINDS, Note
from cued.notes.standing import DOUBTFUL, WITHDRAWN, Standing
from cued.session.journal import Delivery, Entry

_DIALOGUE = ("ask", "answer")


class Estimate(NamedTuple):
    """Supposes that each note spared its reader the discovery behind it, so it is more likely high than low."""

    discoveries: int
    calls: int
    tokens: int
    net_tokens: int  # less all that cued injected


class Deliveries:
    """Takes the journal's entries."""

    def __init__(self, notes: Sequence[Standing]) -> None:
        self.hooks = 0
        self.tokens_injected = 0
        self.caveats = 0
        self.notes_captured = 0
        self.by_note: Counter[str] = Counter()
        self.suppressed: Counter[str] = Counter()  # notes, by reason
        self.others: Counter[str] = Counter()  # brief, failure, guard, ask and answer
        self.calls: Counter[str] = Counter()  # deliberate uses, by command
        self._notes = {standing.stored.note.id: standing for standing in notes}
        self._guarded: Counter[str] = Counter()
        self._spared: dict[tuple[str, str], tuple[int, int]] = {}  # tokens and calls, by reading and writing session

    def add(self, entry: Entry) -> None:
        if entry.kind == "call":
            self.calls[entry.text] += 1
        self.hooks += entry.kind in HOOK_KINDS
        self.tokens_injected += entry.injected_tokens
        self.notes_captured += len(entry.captured)
        for delivery in entry.deliveries:
            topic, _, rest = delivery.key.partition(":")
            if is_note(delivery):
                self._add_note(entry.session, delivery)
            elif not delivery.suppressed:
                self.others[topic] += 1
                if topic == "guard":
                    self._guarded[rest] += 1

    def times_fired(self, note_id: str) -> int:
        return self.by_note[note_id] + self._guarded[note_id]

    def never_fired(self) -> list[str]:
        """Written notes that are still in force, and that no hook delivered in the time covered."""
        live = (each.stored.note for each in self._notes.values() if each.state not in WITHDRAWN)
        return [note.id for note in live if note.kind in KINDS and not self.times_fired(note.id)]

    def estimate(self) -> Estimate:
        calls = sum(calls for _, calls in self._spared.values())
        tokens = sum(tokens for tokens, _ in self._spared.values())
        return Estimate(len(self._spared), calls, tokens, tokens - self.tokens_injected)

    def _add_note(self, session: str, delivery: Delivery) -> None:
        if delivery.suppressed:
            self.suppressed[delivery.suppressed] += 1
            return
        self.by_note[delivery.key] += 1
        if has_caveat(delivery):
            self.caveats += 1
        elif (standing := self._notes.get(delivery.key)) and _spares_work(note := standing.stored.note, session):
            # One session's notes, trails and episodes record overlapping work, so only the dearest counts.
            pair = (session, note.session)
            self._spared[pair] = max(self._spared.get(pair, (0, 0)), (note.cost_tokens, note.cost_calls))


def is_note(delivery: Delivery) -> bool:
    return ":" not in delivery.key and delivery.key not in _DIALOGUE


def has_caveat(delivery: Delivery) -> bool:
    return any(word in (*DOUBTFUL, *WITHDRAWN, "contradicted") for word in delivery.state.split())


def _spares_work(note: Note, session: str) -> bool:
    return bool(note.cost_calls or note.cost_tokens) and note.session != session
