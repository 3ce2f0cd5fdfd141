"""One pass over the steps, and the report that comes of it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cued.features.report.deliveries import Deliveries
from cued.features.report.history import KINDS, LookupHistory
from cued.features.report.holdout import Comparison, compare
from cued.features.report.questions import Questions
from cued.features.report.savings import Effort, Saving, Savings
from cued.features.report.sessions import Sessions
from cued.features.report.sources import Observation
from cued.features.report.tally import LookupTotals
from cued.features.report.turns import TurnFollower
from cued.notes.judged import JudgedNote
from cued.notes.note import CONCLUSION
from cued.notes.note import KINDS as WRITTEN_KINDS
from cued.workspace.text import timestamp

_MOST_SUBJECTS = 10


class UsageReport(NamedTuple):
    source: str  # journal or transcripts
    discovery: LookupTotals
    sessions: Sessions
    skipped: Counter[str]  # `broken` and `unknown` rows, and `files` that are no transcript
    notes: Sequence[JudgedNote]  # what the store holds now
    questions: Questions
    savings: Savings
    deliveries: Deliveries | None = None  # only the journal knows these two
    holdout: Comparison | None = None

    @property
    def span(self) -> tuple[str, str] | None:
        records = self.sessions.records.values()
        if not records:
            return None
        return timestamp(min(each.start for each in records)), timestamp(max(each.end for each in records))

    @property
    def saving(self) -> Saving | None:
        tallies = {name: record.tally for name, record in self.sessions.records.items()}
        spent = {name: Effort(tally.lookups, tally.tokens.total()) for name, tally in tallies.items()}
        return self.savings.total(spent, self.deliveries.tokens_injected) if self.deliveries else None

    def states(self, kinds: Sequence[str]) -> Counter[str]:
        return Counter(each.state for each in self.notes if each.stored.note.kind in kinds)

    @property
    def conclusions_used(self) -> int:
        notes = (each.stored.note for each in self.notes)
        return sum(self.savings.uses[note.id] for note in notes if note.kind == CONCLUSION)

    def as_json(self) -> dict[str, object]:
        discovery, total = self.discovery, self.discovery.total
        unit, periods = discovery.over_time()
        return {
            "reads": total.reads.total(),
            "rereads": total.rereads,
            **{kind: total.reads[kind] for kind in KINDS},
            "rate": round(total.rate, 4),
            "rereads_within_sessions": total.rereads - total.reads["across_sessions"],
            "unconfirmed_rereads": discovery.unconfirmed,
            "searches": total.searches.total(),
            "repeated_searches": total.repeated_searches,
            "tokens": total.tokens.total(),
            "repeated_tokens": total.repeated_tokens,
            "split": {
                kind: {"reads": total.reads[kind], "searches": total.searches[kind], "tokens": total.tokens[kind]}
                for kind in KINDS
            },
            "files": [each._asdict() for each in discovery.most_repeated("read", _MOST_SUBJECTS)],
            "queries": [each._asdict() for each in discovery.most_repeated("search", _MOST_SUBJECTS)],
            "period": unit,
            "over_time": [
                {"start": start, "lookups": tally.lookups, "repeats": tally.repeats, "rate": round(tally.rate, 4)}
                for start, tally in periods
            ],
            "source": self.source,
            "sessions": len(self.sessions.records),
            **dict(zip(("first", "last"), self.span or (None, None), strict=True)),
            "skipped": {name: self.skipped[name] for name in ("broken", "unknown", "files")},
            "delivery": self.deliveries and _delivery_json(self, self.deliveries),
            "holdout": self.holdout and _holdout_json(self.holdout),
            "notes": dict(self.states(WRITTEN_KINDS)),
            "conclusions": dict(self.states([CONCLUSION])),
            "repeated_questions": [each._asdict() for each in self.questions.repeated()[:_MOST_SUBJECTS]],
        }


def measure_transcripts(
    groups: Iterable[Iterable[Observation]], skipped: Counter[str], since: float = 0.0, notes: Sequence[JudgedNote] = ()
) -> UsageReport:
    """Work in one group is never a repeat of work in another."""
    report = UsageReport("transcripts", LookupTotals(), Sessions(), skipped, notes, Questions(), Savings({}))
    for steps in groups:
        _follow(report, steps, since)
    return report


def measure_journal(
    steps: Iterable[Observation], skipped: Counter[str], notes: Sequence[JudgedNote], holdout: float, since: float = 0.0
) -> UsageReport:
    savings = Savings({each.stored.note.id: each.stored.note for each in notes})
    report = UsageReport("journal", LookupTotals(), Sessions(), skipped, notes, Questions(), savings, Deliveries(notes))
    _follow(report, steps, since)
    return report._replace(holdout=compare(report.sessions.records.values(), holdout))


def _follow(report: UsageReport, steps: Iterable[Observation], since: float) -> None:
    history, turns = LookupHistory(), TurnFollower()
    for step in steps:
        # What was found before `since` is not counted, but it was still found.
        lookups = history.take(step)
        if step.entry.time < since:
            continue
        for lookup in lookups:
            report.discovery.add(step.entry.time, lookup)
        report.sessions.add(step.entry, lookups)
        if report.deliveries:
            report.deliveries.add(step.entry)
        if ended := turns.add(step.entry, lookups):
            report.questions.add(ended)
            report.savings.add(ended)
    for turn in turns.unfinished():
        report.questions.add(turn)


def _delivery_json(report: UsageReport, deliveries: Deliveries) -> dict[str, object]:
    return {
        "hooks": deliveries.hooks,
        "notes_delivered": deliveries.by_note.total(),
        "notes_suppressed": deliveries.suppressed.total(),
        "suppressed_by_reason": dict(deliveries.suppressed.most_common()),
        "caveats": deliveries.caveats,
        "brief_lines": deliveries.others["brief"],
        "failures_recalled": deliveries.others["failure"],
        "guards": deliveries.others["guard"],
        "tokens_injected": deliveries.tokens_injected,
        "voluntary_calls": deliveries.calls.total(),
        "calls_by_command": dict(deliveries.calls.most_common()),
        "asks": deliveries.others["ask"],
        "answers": deliveries.others["answer"],
        "notes_captured": deliveries.notes_captured,
        "never_fired": deliveries.never_fired(),
        "estimated_work_avoided": report.saving and report.saving._asdict(),
        "conclusions_delivered": deliveries.conclusions_delivered(),
        "conclusions_used": report.conclusions_used,
    }


def _holdout_json(comparison: Comparison) -> dict[str, object]:
    measures = {
        name: {key: round(value, 4) for key, value in (*each._asdict().items(), ("difference", each.difference))}
        for name, each in comparison.measures.items()
    }
    return comparison._asdict() | {"measures": measures}
