"""The work that an agent has done since it was last asked, or last saved a note."""

import os
from collections import Counter
from typing import NamedTuple

from cued.session import journal
from cued.workspace.paths import Workspace

_JOURNAL_BYTES = 400_000
_EDIT_WEIGHT = 3


class Stretch(NamedTuple):
    calls: int = 0
    tokens: int = 0
    places: tuple[str, ...] = ()  # the files that it dwelt on most come first


def current_stretch(workspace: Workspace, session: str, agent: str = "") -> Stretch:
    return stretch_of(recent_entries(workspace, session, agent))


def recent_entries(workspace: Workspace, session: str, agent: str = "") -> list[journal.Entry]:
    return [
        e for e in journal.read_entries(journal.session_file(workspace, session), _JOURNAL_BYTES) if e.agent == agent
    ]


def stretch_of(entries: list[journal.Entry]) -> Stretch:
    calls = tokens = 0
    visits: Counter[str] = Counter()
    is_over = False
    for entry in entries:
        activity = entry.activity
        if activity.reads or activity.searches or activity.outcome == "failed":
            # A stretch ends only when new discovery begins, so that all notes of one answer get its cost.
            if is_over:
                calls, tokens, visits, is_over = 0, 0, Counter(), False
            calls += 1
            tokens += entry.result_tokens
        visits.update([read.path for read in activity.reads] + [*activity.edits] * _EDIT_WEIGHT)
        is_over |= any(delivery.key == "ask" for delivery in entry.deliveries)
        is_over |= entry.kind == "call" and entry.text == "remember"
    return Stretch(calls, tokens, tuple(path for path, _ in visits.most_common() if not os.path.isabs(path)))
