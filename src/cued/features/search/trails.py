"""The old home of trails, until its two users have moved."""

from cued.features import TURN_ENDS, trails
from cued.recall.situation import Said, Situation
from cued.session.hits import heading_for

__all__ = ["heading_for", "observe"]


def observe(situation: Situation) -> Said:
    said = trails.observe(situation) if situation.event.kind in TURN_ENDS.split() else Said()
    return said._replace(sleeps_on="after-read after-search after-edit")
