"""The order in which notes are worth their tokens: by the work that each is expected to save."""

import contextlib
import os
from collections.abc import Sequence

from cued.code.anchors import Verdict, parse_ref
from cued.notes.note import AUTOMATIC_KINDS, Note
from cued.notes.store import Stored
from cued.session.ledger import Ledger
from cued.workspace.activity import Read

_EVIDENCE = {"user-said": 1.0, "validated": 0.95, "observed": 0.85, "agent-claimed": 0.7, "unknown": 0.6}
_CONTRADICTED = 0.4
_KIND = {"gotcha": 1.15, "decision": 1.05, "reference": 0.9}
_IN_VIEW = 1.3
_DOUBTED, _MOST_DOUBTS = 0.75, 6
# The discovery cost, and the number of uses, at which half of the bonus for each is earned.
_TYPICAL_TOKENS, _TYPICAL_USES = 5000, 2
_TOKENS_PER_CALL = 500


def worth(stored: Stored, evidence: str, relevance: float, uses: int = 0, doubts: int = 0) -> tuple[int, float, str]:
    """A sort key, higher first. Deliveries are no sign of use, or the first note to fire would win for ever.

    `doubts` is 0 unless the note has a loud caveat; then it is 1, and 1 more for each session that has had it so.
    """
    note = stored.note
    confirmations = max((len(anchor.stamps) - 1 for anchor in note.anchors), default=0)
    cost = note.cost_tokens or note.cost_calls * _TOKENS_PER_CALL
    value = (
        relevance
        * _EVIDENCE.get(evidence, _CONTRADICTED)
        * _KIND.get(note.kind, 1)
        * (1 + 0.3 * _saturating(cost, _TYPICAL_TOKENS))
        * (1 + 0.3 * _saturating(uses + max(confirmations, 0), _TYPICAL_USES))
        * _DOUBTED ** min(max(doubts - uses, min(doubts, 1)), _MOST_DOUBTS)
    )
    return _tier(stored), round(value, 4), note.created


def doubts_of(ledger: Ledger, notes: Sequence[Stored]) -> dict[str, int]:
    """How many sessions have had each note with a loud caveat since it was last confirmed or edited."""
    times, counts = ledger.doubts([stored.note.id for stored in notes]), {}
    for stored in notes:
        if stored.note.id in times:
            with contextlib.suppress(OSError):
                written = os.path.getmtime(stored.path)
                counts[stored.note.id] = sum(time > written for time in times[stored.note.id])
    return counts


def claimed_evidence(stored: Stored) -> str:
    """The label that can be had before a note is judged."""
    return stored.note.evidence if stored.trusted else "unknown"


def in_view_bonus(note: Note, reads: Sequence[Read]) -> float:
    """A note on the very lines that were read, going by where they last stood, comes before the rest of the file's."""
    if not any(read.first_line > 1 or read.last_line for read in reads):
        return 1.0
    places = [
        parse_ref(f"{parse_ref(anchor.ref).path}:{anchor.stamps[-1].lines}") for anchor in note.anchors if anchor.stamps
    ]
    in_view = any(
        place.path == read.path
        and read.first_line <= place.last_line
        and (read.last_line is None or place.first_line <= read.last_line)
        for read in reads
        for place in places
    )
    return _IN_VIEW if in_view else 1.0


def is_in_view(verdicts: Sequence[Verdict], reads: Sequence[Read]) -> bool:
    """Whether these reads showed all of a note's code."""
    return all(
        any(
            read.path == parse_ref(verdict.now).path
            and read.first_line <= max(verdict.line, 1)
            and (read.last_line is None or 0 < verdict.last_line <= read.last_line)
            for read in reads
        )
        for verdict in verdicts
    )


def are_rivals(one: Note, other: Note) -> bool:
    """Two wordings about the same code that are close enough to be a repeat or a disagreement."""
    if one.id == other.id or not {anchor.ref for anchor in one.anchors} & {anchor.ref for anchor in other.anchors}:
        return False
    words, others = ({word.strip(".,;:`") for word in note.text.lower().split()} for note in (one, other))
    return 2 * len(words & others) >= len(words | others)


def _tier(stored: Stored) -> int:
    note = stored.note
    if note.revoked or note.kind in AUTOMATIC_KINDS:
        return 0
    return 1 + stored.trusted if note.guard or note.kind == "directive" else 1


def _saturating(amount: int, half: int) -> float:
    return amount / (amount + half)
