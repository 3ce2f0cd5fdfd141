"""Each session's totals, and a timeline of the latest ones."""

from collections import OrderedDict
from dataclasses import dataclass, field
from typing import NamedTuple

from cued.features.report.deliveries import is_note
from cued.features.report.history import Lookup
from cued.features.report.sources import HOOK_KINDS
from cued.features.report.tally import Tally
from cued.session.journal import Delivery, Entry
from cued.workspace.redaction import excerpt

MOST_TIMELINES = 20
MOST_MARKS = 150
_LONGEST_LABEL = 200
_LANDMARKS = ("prompt", "post-compaction", "subagent-start", "call")
_EVENT_LABELS = {
    "session-start": "Session started",
    "post-compaction": "Context compacted",
    "pre-compaction": "Before a compaction",
    "summary": "Summary written",
    "subagent-start": "Subagent started",
    "subagent-stop": "Subagent finished",
    "stop": "Turn ended",
    "session-end": "Session ended",
}


class Mark(NamedTuple):
    """An event worth showing: cued spoke, work was repeated, or the context changed."""

    time: float
    label: str
    subject: str
    in_subagent: bool
    repeats: tuple[Lookup, ...]
    deliveries: tuple[Delivery, ...]
    captured: tuple[str, ...]


@dataclass(slots=True)
class SessionRecord:
    id: str
    client: str
    start: float
    end: float
    held_out: bool
    is_one_sided: bool = True  # false if the holdout setting changed under it
    title: str = ""
    tally: Tally = field(default_factory=Tally)
    notes_delivered: int = 0
    tokens_injected: int = 0
    marks: list[Mark] = field(default_factory=list)
    marks_left_out: int = 0


class Sessions:
    """Takes entries in order of time."""

    def __init__(self) -> None:
        self.records: dict[str, SessionRecord] = {}
        self._recent: OrderedDict[str, SessionRecord] = OrderedDict()

    def add(self, entry: Entry, lookups: list[Lookup]) -> None:
        if entry.session not in self.records:
            if entry.kind not in HOOK_KINDS:  # such as a call from a client without hooks
                return
            self.records[entry.session] = SessionRecord(
                entry.session, entry.client, entry.time, entry.time, entry.held_out
            )
        record = self.records[entry.session]
        record.end = max(record.end, entry.time)
        record.is_one_sided &= entry.kind not in HOOK_KINDS or entry.held_out == record.held_out
        record.tokens_injected += entry.injected_tokens
        record.notes_delivered += sum(is_note(each) and not each.suppressed for each in entry.deliveries)
        if entry.kind == "prompt" and entry.typed and not record.title:
            record.title = excerpt(entry.text, _LONGEST_LABEL)
        for lookup in lookups:
            record.tally.add(lookup)
        self._mark(record, entry, tuple(lookup for lookup in lookups if lookup.repeat))

    def latest(self) -> list[SessionRecord]:
        return list(reversed(self._recent.values()))

    def _mark(self, record: SessionRecord, entry: Entry, repeats: tuple[Lookup, ...]) -> None:
        # That a note was already in the window is the normal case, and would drown the rest.
        deliveries = tuple(each for each in entry.deliveries if each.suppressed != "seen")
        if not (repeats or deliveries or entry.captured or entry.kind in _LANDMARKS):
            return
        self._recent[record.id] = record
        self._recent.move_to_end(record.id)
        if len(self._recent) > MOST_TIMELINES:
            oldest = self._recent.popitem(last=False)[1]
            oldest.marks_left_out += len(oldest.marks)
            oldest.marks.clear()
        if len(record.marks) == MOST_MARKS:
            record.marks_left_out += 1
            return
        label, subject = _described(entry)
        subject = excerpt(subject, _LONGEST_LABEL)
        record.marks.append(Mark(entry.time, label, subject, bool(entry.agent), repeats, deliveries, entry.captured))


def _described(entry: Entry) -> tuple[str, str]:
    activity = entry.activity
    if entry.kind in ("prompt", "call"):
        return "Prompt" if entry.kind == "prompt" else "Called cued", entry.text
    if entry.kind == "pre-tool":
        return "Before a tool call", ""
    if entry.kind != "post-tool":
        return _EVENT_LABELS.get(entry.kind, entry.kind), ""
    if entry.text:
        return "Ran", entry.text
    if activity.edits:
        return "Edited", ", ".join(activity.edits)
    if activity.searches:
        return "Searched", ", ".join(search.query for search in activity.searches)
    return "Read" if activity.reads else "Tool call", ", ".join(read.path for read in activity.reads)
