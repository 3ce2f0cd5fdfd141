"""What each agent of a session was asked, and what it read and edited in answer."""

import os
from typing import NamedTuple

from cued.session.journal import Entry
from cued.workspace.activity import Search
from cued.workspace.git import Head

_MOST_TURNS = 4
_MOST_FILES = 200
_MOST_RANGES = 12
_MOST_SEARCHES = 40


class FileRead(NamedTuple):
    ranges: tuple[tuple[int, int | None], ...] = ()
    tokens: int = 0
    signature: str = ""  # of the file when it was last read


class Turn:
    """From a prompt, or a subagent's assignment, to the next."""

    def __init__(self, number: int = 0, prompt: str = "", typed: bool = False, began: float = 0.0) -> None:
        self.number, self.prompt, self.typed, self.began = number, prompt, typed, began
        self.reads: dict[str, FileRead] = {}  # of files in the checkout
        self.searches: list[Search] = []
        self.edits: dict[str, float] = {}  # the time of the last, by file
        self.reading_calls = self.reading_tokens = 0  # reads and searches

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

    def _follow_head(self, entry: Entry) -> None:
        now = Head(entry.branch, entry.commit)
        if self._has_acted or entry.opens_window:
            self.moved_from = None
        if entry.root == self.root and now != self.head and not (entry.may_move_head or entry.opens_window):
            self.moved_from = self.moved_from or self.head
        self.root, self.head = entry.root, now
        self._has_acted = entry.kind == "post-tool" and entry.action in ("edit", "run")
