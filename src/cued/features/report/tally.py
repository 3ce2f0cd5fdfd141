"""Adding up discovery work: in all, by kind of repeat, by period and by subject."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from cued.features.report.history import Lookup
from cued.workspace.redaction import excerpt
from cued.workspace.text import one_line

_HOUR = 3600
_MOST_PERIODS = 60
_LONGEST_SUBJECT = 300


@dataclass(slots=True)
class Tally:
    """Each counter is keyed by the kind of repeat. A first discovery is under the empty key."""

    reads: Counter[str] = field(default_factory=Counter)
    searches: Counter[str] = field(default_factory=Counter)
    tokens: Counter[str] = field(default_factory=Counter)

    def add(self, lookup: Lookup) -> None:
        (self.reads if lookup.action == "read" else self.searches)[lookup.repeat] += 1
        self.tokens[lookup.repeat] += lookup.repeated_tokens
        self.tokens[""] += lookup.tokens - lookup.repeated_tokens

    def absorb(self, other: "Tally") -> None:
        self.reads.update(other.reads)
        self.searches.update(other.searches)
        self.tokens.update(other.tokens)

    def count(self, kind: str) -> int:
        return self.reads[kind] + self.searches[kind]

    @property
    def lookups(self) -> int:
        return self.reads.total() + self.searches.total()

    @property
    def repeats(self) -> int:
        return self.lookups - self.count("")

    @property
    def rereads(self) -> int:
        return self.reads.total() - self.reads[""]

    @property
    def repeated_searches(self) -> int:
        return self.searches.total() - self.searches[""]

    @property
    def repeated_tokens(self) -> int:
        return self.tokens.total() - self.tokens[""]

    @property
    def rate(self) -> float:
        return share(self.repeats, self.lookups)


class Subject(NamedTuple):
    """A file or a query, and what returning to it cost."""

    name: str
    repeats: int
    tokens: int


class Period(NamedTuple):
    start: str
    tally: Tally


class _Unit(NamedTuple):
    name: str
    seconds: int  # at least
    start_of: Callable[[datetime], datetime]
    pattern: str


_UNITS = (
    _Unit("hour", _HOUR, lambda moment: moment, "%Y-%m-%d %H:00"),
    _Unit("day", 24 * _HOUR, lambda moment: moment, "%Y-%m-%d"),
    _Unit("week", 7 * 24 * _HOUR, lambda moment: moment - timedelta(moment.weekday()), "%Y-%m-%d"),
    _Unit("month", 28 * 24 * _HOUR, lambda moment: moment, "%Y-%m"),
)


class LookupTotals:
    def __init__(self) -> None:
        self.total = Tally()
        self.unconfirmed = 0
        self._hours: defaultdict[int, Tally] = defaultdict(Tally)
        self._repeats: Counter[tuple[str, str]] = Counter()
        self._tokens: Counter[tuple[str, str]] = Counter()

    def add(self, time: float, lookup: Lookup) -> None:
        self.total.add(lookup)
        self._hours[int(time // _HOUR)].add(lookup)
        self.unconfirmed += lookup.unconfirmed
        if lookup.repeat:
            self._repeats[lookup.action, lookup.subject] += 1
            self._tokens[lookup.action, lookup.subject] += lookup.repeated_tokens

    def most_repeated(self, action: str, count: int) -> list[Subject]:
        keys = (key for key in self._repeats if key[0] == action)
        top = heapq.nsmallest(count, keys, key=lambda key: (-self._repeats[key], -self._tokens[key], key))
        names = {key: one_line(excerpt(key[1], _LONGEST_SUBJECT)) for key in top}
        return [Subject(name, self._repeats[key], self._tokens[key]) for key, name in names.items()]

    def over_time(self) -> tuple[str, list[Period]]:
        """The finest unit that keeps the periods few, and the latest periods, idle ones included. In UTC."""
        if not self._hours:
            return "day", []
        first, last = min(self._hours) * _HOUR, max(self._hours) * _HOUR
        unit = next((each for each in _UNITS if last - first < (_MOST_PERIODS - 1) * each.seconds), _UNITS[-1])

        def name(time: int) -> str:
            return unit.start_of(datetime.fromtimestamp(time, UTC)).strftime(unit.pattern)

        periods: defaultdict[str, Tally] = defaultdict(Tally)
        for time in range(last, first - 1, -unit.seconds):
            periods[name(time)] = Tally()
        for hour, tally in self._hours.items():
            periods[name(hour * _HOUR)].absorb(tally)
        return unit.name, [Period(start, periods[start]) for start in sorted(periods)[-_MOST_PERIODS:]]


def share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
