"""What cued said and held back."""

from collections import Counter
from collections.abc import Sequence

from cued.features.report.sources import HOOK_KINDS
from cued.notes.copies import is_copy
from cued.notes.judged import DOUBTFUL, WITHDRAWN, JudgedNote
from cued.notes.note import CONCLUSION, KINDS
from cued.session.journal import Delivery, Entry

_DIALOGUE = ("ask", "answer")


class Deliveries:
    """Takes the journal's entries."""

    def __init__(self, notes: Sequence[JudgedNote]) -> None:
        self.hooks = 0
        self.tokens_injected = 0
        self.caveats = 0
        self.notes_captured = 0
        self.by_note: Counter[str] = Counter()
        self.tokens_by_note: Counter[str] = Counter()
        self.suppressed: Counter[str] = Counter()  # notes, by reason
        self.others: Counter[str] = Counter()  # brief, failure, guard, ask and answer
        self.calls: Counter[str] = Counter()  # deliberate uses, by command
        self._notes = {judged.stored.note.id: judged for judged in notes}
        self._guarded: Counter[str] = Counter()

    def add(self, entry: Entry) -> None:
        if entry.kind == "call":
            self.calls[entry.text] += 1
        self.hooks += entry.kind in HOOK_KINDS
        self.tokens_injected += entry.injected_tokens
        self.notes_captured += len(entry.captured)
        for delivery in entry.deliveries:
            topic, _, rest = delivery.key.partition(":")
            if is_note(delivery):
                self._add_note(delivery)
            elif not delivery.suppressed:
                self.others[topic] += 1
                if topic == "guard":
                    self._guarded[rest] += 1

    def times_fired(self, note_id: str) -> int:
        return self.by_note[note_id] + self._guarded[note_id]

    def never_fired(self) -> list[str]:
        """Written notes that are still in force, and that no hook delivered in the time covered.

        A copy of an instruction file's passage is left out, since it is meant to be silent where that file is loaded.
        """
        own = (each for each in self._notes.values() if not is_copy(each.stored))
        live = (each.stored.note for each in own if each.state not in WITHDRAWN)
        return [note.id for note in live if note.kind in KINDS and not self.times_fired(note.id)]

    def conclusions_delivered(self) -> int:
        """Of those that are still kept."""
        return sum(self.by_note[key] for key, each in self._notes.items() if each.stored.note.kind == CONCLUSION)

    def _add_note(self, delivery: Delivery) -> None:
        if delivery.suppressed:
            self.suppressed[delivery.suppressed] += 1
            return
        self.by_note[delivery.key] += 1
        self.tokens_by_note[delivery.key] += delivery.tokens
        self.caveats += has_caveat(delivery)


def is_note(delivery: Delivery) -> bool:
    return ":" not in delivery.key and delivery.key not in _DIALOGUE


def has_caveat(delivery: Delivery) -> bool:
    return any(word in (*DOUBTFUL, *WITHDRAWN, "contradicted") for word in delivery.state.split())
