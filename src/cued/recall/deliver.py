"""From the occurrences of an event to the text that the model reads."""

from collections.abc import Sequence

from cued.notes.note import CONCLUSION
from cued.recall.candidates import Candidate, candidates
from cued.recall.matching import Occurrence
from cued.recall.occurrences import occurrences_of
from cued.recall.situation import Block, Packed, Situation

_MOST_REJUDGED = 40


def deliver(situation: Situation, blocks: Sequence[Block]) -> Packed:
    event = situation.event
    if not event.accepts_context or event.kind in ("stop", "subagent-stop", "summary", "session-end"):
        return Packed()
    occurrences = occurrences_of(situation)
    ledger = None if event.kind == "pre-compaction" else situation.ledger  # a summariser's text leaves the window
    seen = ledger.delivered() if ledger else {}
    found = {each.stored.note.id: each for each in _uncued(situation, occurrences, seen)}
    found.update((each.stored.note.id, each) for each in candidates(situation.store, occurrences))
    if not found and not blocks:
        return Packed()
    from cued.recall.choosing import pack

    return pack(situation, list(found.values()), blocks, seen, ledger)


def _uncued(situation: Situation, occurrences: Sequence[Occurrence], seen: dict[str, str]) -> list[Candidate]:
    """Notes that are due though no cue holds: those that a compaction took away, and those that an edit outdated."""
    store, ledger, activity = situation.store, situation.ledger, situation.activity
    if any(occurrence.event == "post-compaction" for occurrence in occurrences):
        earlier = [each for each in store.load(ledger.delivered(ledger.window - 1)) if each.note.kind != CONCLUSION]
        return [Candidate(stored, 0.5, "it was in the window before this compaction") for stored in earlier]
    if situation.event.kind == "prompt" or situation.has_edited:
        is_known = activity.edits and not activity.edits_unknown_files
        affected = seen.keys() & store.index.triggered("relies", activity.edits) if is_known else seen
        ids = [*store.index.triggered("anchor", activity.edits), *list(affected)[:_MOST_REJUDGED]]
        outdated = [stored for stored in store.load(ids) if stored.note.kind != CONCLUSION]
        return [Candidate(stored, 0.8, "its state has changed", only_if_news=True) for stored in outdated]
    return []
