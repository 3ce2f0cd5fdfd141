"""Two parts of the fold: the searching that an agent has done since it last saved a note, and where searches led."""

import os

from cued.session.journal import Entry
from cued.workspace.tuples import NamedTuple

ASKED, ANSWERED = "ask", "answer"  # the journal's keys for cued's question, and for the model's answer to it
RULE = "rule"  # the state of a question about something that the user has just typed
_EDIT_WEIGHT = 3
_MOST_PLACES = 200
_MOST_FAILED = 20
_MOST_LEADS = 12
_MOST_VISITS = 6
_MOST_CALLS = 10  # after which a visit no longer comes of the search
_TURN_ENDS = ("stop", "subagent-stop", "prompt", "pre-compaction", "session-end")


class Discovery:
    """Reads, searches and failed commands, since the agent was last asked what it learned or saved a note."""

    def __init__(self) -> None:
        self.calls = self.tokens = 0
        self.visits: dict[str, int] = {}
        # The counts stay until new discovery begins, so that all notes of one answer get its cost.
        self.is_settled = False
        self.has_resolved_failure = False
        self.asked_at: float | None = None  # when it was last asked what it learned
        self.open_question = ""  # how the question that it has yet to answer was put
        self.was_asked = False
        self.calls_since_question = 0
        self.cost_when_asked = (0, 0)
        self._failed: list[tuple[str, ...]] = []

    @property
    def places(self) -> list[str]:
        """The files that it dwelt on most come first."""
        return sorted(self.visits, key=lambda path: -self.visits[path])

    def add(self, entry: Entry) -> None:
        if entry.kind == "post-tool":
            self._add_call(entry)
        elif entry.kind == "call" and entry.text == "remember":
            self.is_settled, self.open_question = True, ""
        elif entry.kind == "prompt" and entry.typed:
            self.open_question = ""
        for delivery in entry.deliveries:
            if delivery.key == ANSWERED:
                self.open_question = ""
            elif delivery.key == ASKED:
                self.open_question, self.was_asked, self.calls_since_question = delivery.state, True, 0
                self.cost_when_asked = (0, 0) if delivery.state == RULE else (self.calls, self.tokens)
                if delivery.state != RULE:
                    self.asked_at, self.is_settled, self.has_resolved_failure = entry.time, True, False

    def _add_call(self, entry: Entry) -> None:
        activity = entry.activity
        self.calls_since_question += 1
        if activity.reads or activity.searches or activity.outcome == "failed":
            if self.is_settled:
                self.calls, self.tokens, self.visits, self.is_settled = 0, 0, {}, False
            self.calls += 1
            self.tokens += entry.result_tokens
        for path in [*(read.path for read in activity.reads), *activity.edits * _EDIT_WEIGHT]:
            if not os.path.isabs(path) and (path in self.visits or len(self.visits) < _MOST_PLACES):
                self.visits[path] = self.visits.get(path, 0) + 1
        for run in activity.invocations:
            if run.outcome == "failed":
                self._failed = [*self._failed[1 - _MOST_FAILED :], run.words]
            elif run.outcome == "passed" and run.words in self._failed:
                self._failed = [words for words in self._failed if words != run.words]
                self.has_resolved_failure = True


class Visit(NamedTuple):
    path: str
    first_line: int
    last_line: int | None
    edited: bool = False


class Lead(NamedTuple):
    """A search, and the files from its result that the agent then went to."""

    query: str
    files: frozenset[str]
    visits: tuple[Visit, ...] = ()
    calls: int = 0
    tokens: int = 0


class Leads:
    def __init__(self) -> None:
        self.ended: list[Lead] = []  # those of the turn that ended last
        self._open: list[Lead] = []

    def add(self, entry: Entry) -> None:
        if entry.kind in _TURN_ENDS:
            self.ended, self._open = self._open, []
        elif entry.kind == "post-tool" and (entry.hits or self._open):
            activity = entry.activity
            # A call to one of cued's own tools is no search of the shell's or the client's.
            queries = [search.query for search in activity.searches] or [entry.text] * bool(entry.hits)
            files = frozenset(path for path, _ in entry.hits)
            leads = self._open + [Lead(query, files) for query in queries if query]
            visits = [Visit(*read) for read in activity.reads] + [Visit(path, 1, None, True) for path in activity.edits]
            leads = [_visited(lead, visits, entry.result_tokens) for lead in leads]
            self._open = [lead for lead in leads if lead.visits or lead.calls < _MOST_CALLS][-_MOST_LEADS:]


def _visited(lead: Lead, visits: list[Visit], tokens: int) -> Lead:
    if lead.calls >= _MOST_CALLS:
        return lead
    kept = tuple(dict.fromkeys([*lead.visits, *(visit for visit in visits if visit.path in lead.files)]))
    return lead._replace(visits=kept[-_MOST_VISITS:], calls=lead.calls + 1, tokens=lead.tokens + tokens)
