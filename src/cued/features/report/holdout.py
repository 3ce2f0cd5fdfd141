"""Sessions that got notes against sessions that did not."""

from collections.abc import Callable, Collection, Sequence
from math import sqrt
from statistics import NormalDist, fmean, variance
from typing import NamedTuple

from cued.features.report.sessions import SessionRecord

FEWEST_SESSIONS = 5  # on each side
_Z = NormalDist().inv_cdf(0.975)
_MEASURES: dict[str, Callable[[SessionRecord], float]] = {
    "rate": lambda session: session.tally.rate,
    "lookups": lambda session: session.tally.lookups,
    "tokens": lambda session: session.tally.tokens.total() + session.tokens_injected,
}


class Difference(NamedTuple):
    """Means for a session, and the 95% interval of `with_notes - held_out`."""

    with_notes: float
    held_out: float
    low: float
    high: float

    @property
    def difference(self) -> float:
        return self.with_notes - self.held_out

    @property
    def is_clear(self) -> bool:
        return self.high < 0 or self.low > 0


class Comparison(NamedTuple):
    share: float  # as it is set now
    with_notes: int
    held_out: int
    measures: dict[str, Difference]  # empty while either side has too few sessions


def compare(sessions: Collection[SessionRecord], share: float) -> Comparison | None:
    """None if no holdout was ever in force. Sessions from before it or after it were not drawn by lot, and stay out."""
    starts = [session.start for session in sessions if session.held_out]
    if not starts:
        return Comparison(share, 0, 0, {}) if share else None
    first, last = min(starts), float("inf") if share else max(starts)
    drawn = [session for session in sessions if first <= session.start <= last and session.is_one_sided]
    served, withheld = ([session for session in drawn if session.held_out == side] for side in (False, True))
    if min(len(served), len(withheld)) < FEWEST_SESSIONS:
        return Comparison(share, len(served), len(withheld), {})
    measures = {name: welch(list(map(of, served)), list(map(of, withheld))) for name, of in _MEASURES.items()}
    return Comparison(share, len(served), len(withheld), measures)


def welch(served: Sequence[float], withheld: Sequence[float]) -> Difference:
    """Welch's interval, which lets the two sides differ in size and in spread."""
    one, other = variance(served) / len(served), variance(withheld) / len(withheld)
    margin = 0.0
    if one + other:
        freedom = (one + other) ** 2 / (one**2 / (len(served) - 1) + other**2 / (len(withheld) - 1))
        margin = _student(freedom) * sqrt(one + other)
    means = fmean(served), fmean(withheld)
    return Difference(*means, means[0] - means[1] - margin, means[0] - means[1] + margin)


def _student(freedom: float) -> float:
    """The 97.5th percentile of Student's t, by the Cornish-Fisher series: within 0.3% from 4 degrees of freedom."""
    terms = [_Z, (_Z**3 + _Z) / 4, (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96]
    terms.append((3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384)
    return sum(term / freedom**power for power, term in enumerate(terms))
