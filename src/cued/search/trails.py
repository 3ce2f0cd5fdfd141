"""Searches that led somewhere, kept as observed records."""

from cued.delivery.situation import Situation


def observe(situation: Situation) -> tuple[str, ...]:
    return ()
