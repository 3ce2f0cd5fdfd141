"""What each agent of a session was asked, and what it read and edited in answer."""

import os

from cued.session.discovery import Discovery, Leads
from cued.session.journal import Entry
from cued.workspace.activity import Search
from cued.workspace.git import Head
from cued.workspace.tuples import NamedTuple

_MOST_TURNS = 4
_MOST_FILES = 200
_MOST_RANGES = 12
_MOST_SEARCHES = 40
_MOST_SHOWN = 120

Ranges = tuple[tuple[int, int | None], ...]


class FileRead(NamedTuple):
    ranges: Ranges = ()
    tokens: int = 0
    signature: str = ""  # of the file when it was last read


class Shown(NamedTuple):
    """What an agent knows of a file, from reads, search results and its own edits."""

    ranges: Ranges  # none if it has seen only the name
    signature: str  # of the file at `time`
    time: float  # the earliest at which it saw any part that it has not seen since
    last_time: float  # when it last saw any of its lines
    is_own_edit: bool = False


class Turn:
    """From a prompt, or a subagent's assignment, to the next."""

    def __init__(self, number: int = 0, prompt: str = "", typed: bool = False, began: float = 0.0) -> None:
        self.number, self.prompt, self.typed, self.began = number, prompt, typed, began
        self.reads: dict[str, FileRead] = {}  # of files in the checkout
        self.searches: list[Search] = []
        self.edits: dict[str, float] = {}  # the time of the last, by file
        self.reading_calls = self.reading_tokens = 0  # reads and searches
        self.delivered: dict[str, str] = {}  # the state of each thing that cued said
        self.tokens_before_delegating = 0  # some clients report a subagent's reading as its parent's

    def add_call(self, entry: Entry) -> None:
        activity, signatures = entry.activity, dict(entry.seen)
        for read in activity.reads:
            if not os.path.isabs(read.path) and (read.path in self.reads or len(self.reads) < _MOST_FILES):
                before = self.reads.get(read.path, FileRead())
                ranges = (*before.ranges, (read.first_line, read.last_line))[-_MOST_RANGES:]
                tokens = before.tokens + entry.result_tokens // len(activity.reads)
                self.reads[read.path] = FileRead(ranges, tokens, signatures.get(read.path, ""))
        self.searches = [*self.searches, *activity.searches][-_MOST_SEARCHES:]
        self.edits |= {path: entry.time for path in activity.edits if not os.path.isabs(path)}
        if activity.reads or activity.searches:
            self.reading_calls += 1
            self.reading_tokens += entry.result_tokens


class Agent:
    """The main agent, or one subagent."""

    def __init__(self) -> None:
        self.turns = [Turn()]  # the last few; the last is under way, or has just ended
        self.root, self.head = "", Head()
        self.moved_from: Head | None = None  # someone else moved HEAD, and the agent has not acted on that since
        self._has_acted = False
        self.shown: dict[str, Shown] = {}  # in any turn; the latest comes last
        self.in_view: dict[str, bool] = {}  # the files read in this window, and whether whole
        self.discovery = Discovery()
        self.leads = Leads()

    @property
    def turn(self) -> Turn:
        return self.turns[-1]

    def begin_turn(self, prompt: str, typed: bool, time: float) -> None:
        self.turns = [*self.turns[1 - _MOST_TURNS :], Turn(self.turn.number + 1, prompt, typed, time)]

    def add(self, entry: Entry) -> None:
        if entry.branch or entry.commit:
            self._follow_head(entry)
        if entry.kind == "prompt":
            self.begin_turn(entry.text, entry.typed, entry.time)
        elif entry.kind == "post-tool":
            self.turn.add_call(entry)
            self._note_shown(entry)
        elif entry.kind == "pre-tool" and entry.action == "delegate":
            self.turn.tokens_before_delegating = self.turn.reading_tokens
        if entry.opens_window:
            self.in_view = {}
        self.turn.delivered |= {each.key: each.state for each in entry.deliveries if not each.suppressed}
        self.discovery.add(entry)
        self.leads.add(entry)

    def _note_shown(self, entry: Entry) -> None:
        signatures = dict(entry.seen)
        sights: list[tuple[str, Ranges]] = [
            (read.path, ((read.first_line, read.last_line),)) for read in entry.activity.reads
        ]
        sights += [(path, ((line, line),) if line else ()) for path, line in entry.hits]
        for path, ranges in sights:
            if not os.path.isabs(path):
                now = Shown(ranges, signatures.get(path, ""), entry.time, entry.time if ranges else 0.0)
                self.shown[path] = _together(self.shown.pop(path, None), now)
        for path in entry.activity.edits:
            if before := self.shown.pop(path, None):
                self.shown[path] = Shown(((1, None),), signatures.get(path, ""), entry.time, before.last_time, True)
        for path, first_line, last_line in entry.activity.reads:
            if len(self.in_view) < _MOST_FILES and not os.path.isabs(path):
                self.in_view[path] = self.in_view.get(path) or (first_line, last_line) == (1, None)
        while len(self.shown) > _MOST_SHOWN:
            del self.shown[min(self.shown, key=lambda path: self.shown[path].last_time)]

    def _follow_head(self, entry: Entry) -> None:
        now = Head(entry.branch, entry.commit)
        if self._has_acted or entry.opens_window:
            self.moved_from = None
        if entry.root == self.root and now != self.head and not (entry.may_move_head or entry.opens_window):
            self.moved_from = self.moved_from or self.head
        self.root, self.head = entry.root, now
        self._has_acted = entry.kind == "post-tool" and entry.action in ("edit", "run")


def _together(before: Shown | None, now: Shown) -> Shown:
    """A look at one part of a file does not renew what the agent knows of another."""
    if before is None or set(before.ranges) <= set(now.ranges) or (1, None) in now.ranges:
        return now
    ranges = tuple(dict.fromkeys(before.ranges + now.ranges))
    return before._replace(
        ranges=ranges if len(ranges) <= 2 * _MOST_RANGES else ((1, None),),
        last_time=max(before.last_time, now.last_time),
    )
