"""Each turn of each agent in a history: what was asked, what was read for it, and what was answered."""

import os
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from cued.features.report.deliveries import has_caveat, is_note
from cued.features.report.history import Lookup
from cued.session.journal import Entry

_LONGEST_QUESTION = 2000


@dataclass(slots=True)
class ReportedTurn:
    session: str
    question: str = ""  # the prompt, or a subagent's task
    is_authored: bool = False  # by a person or a delegating agent, and not by the client
    answer: str = ""
    edited: set[str] = field(default_factory=set)
    files: Counter[str] = field(default_factory=Counter)  # the tokens that this agent read, by file of the checkout
    reread: Counter[str] = field(default_factory=Counter)  # those of them that an earlier session had read
    opened: set[str] = field(default_factory=set)  # these three include its subagents
    calls: int = 0
    tokens: int = 0
    notes: dict[str, bool] = field(default_factory=dict)  # those delivered, and whether each came with no caveat


class TurnFollower:
    """Takes entries in order of time, and gives back each turn as it ends."""

    def __init__(self) -> None:
        self._open: dict[tuple[str, str], ReportedTurn] = {}
        self._tasks: defaultdict[str, deque[str]] = defaultdict(deque)  # delegated, and not yet begun
        self._in_view: defaultdict[tuple[str, str], set[str]] = defaultdict(set)

    def add(self, entry: Entry, lookups: Sequence[Lookup]) -> ReportedTurn | None:
        key, ended = (entry.session, entry.agent), None
        if entry.kind == "post-compaction":
            self._in_view.pop(key, None)
        if entry.kind in ("prompt", "subagent-start"):
            ended = self._open.pop(key, None)
            self._open[key] = self._begun(entry)
        elif entry.kind == "pre-tool" and entry.text:
            self._tasks[entry.session].append(entry.text)
        for agent in {entry.agent, ""}:
            if turn := self._open.get((entry.session, agent)):
                _add_work(turn, entry, lookups, is_own=agent == entry.agent)
        self._in_view[key].update(lookup.subject for lookup in lookups if lookup.action == "read")
        if entry.kind in ("stop", "subagent-stop") and (ended := self._open.pop(key, None)):
            ended.answer = entry.text
        if entry.kind in ("subagent-stop", "session-end"):
            del self._in_view[key]
        return ended

    def unfinished(self) -> list[ReportedTurn]:
        return list(self._open.values())

    def _begun(self, entry: Entry) -> ReportedTurn:
        tasks = self._tasks[entry.session]
        if not entry.agent:
            tasks.clear()
        task = tasks.popleft() if tasks else ""
        question = (entry.text or task)[:_LONGEST_QUESTION]
        in_view = self._in_view[entry.session, entry.agent]
        return ReportedTurn(entry.session, question, entry.typed or bool(entry.agent), opened=set(in_view))


def _add_work(turn: ReportedTurn, entry: Entry, lookups: Sequence[Lookup], is_own: bool) -> None:
    turn.calls += bool(lookups)
    turn.tokens += sum(lookup.tokens for lookup in lookups)
    turn.edited.update(path for path in entry.activity.edits if not os.path.isabs(path))
    for lookup in lookups:
        if lookup.action == "read" and not os.path.isabs(lookup.subject):
            turn.opened.add(lookup.subject)
            if is_own:
                turn.files[lookup.subject] += lookup.tokens
                if lookup.repeat == "across_sessions":
                    turn.reread[lookup.subject] += lookup.repeated_tokens
    if is_own:
        sent = (each for each in entry.deliveries if is_note(each) and not each.suppressed)
        turn.notes.update((each.key, not has_caveat(each)) for each in sent)
