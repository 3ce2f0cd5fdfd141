import random

import pytest

from cued.features.report.holdout import compare, welch
from cued.features.report.sessions import SessionRecord


def sessions(sides):
    """`h` is a session that was held out, `n` one that got notes, and `m` one whose side changed."""
    return [SessionRecord(f"{at}", "", at, at, side == "h", side != "m") for at, side in enumerate(sides)]


def test_the_interval_matches_a_table_of_students_t():
    # Both variances are 2.5, so the standard error is 1, with 8 degrees of freedom.
    found = welch([1, 2, 3, 4, 5], [4, 5, 6, 7, 8])
    assert found == pytest.approx((3, 6, -3 - 2.306, -3 + 2.306), abs=0.002)
    assert found.is_clear


def test_with_no_real_difference_the_interval_claims_one_about_once_in_twenty():
    lots = random.Random(1)
    trials = [[[lots.lognormvariate(3, 0.5) for _ in range(size)] for size in (30, 10)] for _ in range(600)]
    assert 0.02 < sum(welch(*sides).is_clear for sides in trials) / len(trials) < 0.09


def test_only_sessions_drawn_by_lot_are_compared():
    history = sessions("nnn" + "hnmnh" + "nn")
    assert compare(history, 0.2)[1:3] == (4, 2)
    assert compare(history, 0.0)[1:3] == (2, 2)


def test_too_few_sessions_give_no_interval():
    assert compare(sessions("hn" * 4 + "n"), 0.5).measures == {}
    assert not compare(sessions("hn" * 5), 0.5).measures["tokens"].is_clear
    assert compare(sessions("nn"), 0.1) == (0.1, 0, 0, {})
    assert compare(sessions("nn"), 0.0) is None
