"""The journal and transcripts as one stream of steps, in order of time."""

import heapq
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple, get_args

from cued.features.report.shown_lines import ShownLines, shown_lines
from cued.session import journal
from cued.session.describe import describe
from cued.workspace.events import Event, EventKind
from cued.workspace.paths import Workspace, find_workspace

HOOK_KINDS = get_args(EventKind)  # the journal also holds entries that stand for no event of a client
_REPLY_MARK = b'"kind":"reply"'  # such a line is read as part of its event's entry
_MOST_OPEN = 48
_LAST_TIME = 32e9
_SHORTEST_UNIQUE_ID = 16  # some clients number their calls afresh in each session


class Observation(NamedTuple):
    """A journal entry, with what only a transcript can add."""

    entry: journal.Entry
    lines: ShownLines | None = None
    identity: int = 0  # of a tool call, which a forked or resumed session copies into its own file; 0 if unknown


# Each is started twice, the first time only to learn when it begins. It counts the rows that it passes over.
Source = Callable[[Counter[str]], Iterator[Observation]]
EventSource = Callable[[Counter[str]], Iterable[Event]]


def journal_sources(workspace: Workspace) -> list[Source]:
    return [partial(_journal_steps, path) for path in journal.session_files(workspace)]


def transcript_source(events: EventSource) -> Source:
    return lambda skipped: _transcript_steps(events(skipped), skipped)


def in_order(
    sources: Sequence[Source], skipped: Counter[str], advance: Callable[[int, int], None] = lambda done, total: None
) -> Iterator[Observation]:
    """Every step once. A source is open only while its session runs, so that thousands can be merged."""
    known: set[int] = set()
    for step in _merged(sources, skipped, advance):
        if step.identity not in known:
            yield step
            if step.identity:
                known.add(step.identity)


def _merged(
    sources: Sequence[Source], skipped: Counter[str], advance: Callable[[int, int], None]
) -> Iterator[Observation]:
    waiting = sorted(((_start(source), at) for at, source in enumerate(sources)), reverse=True)
    running: list[tuple[float, int, Observation, Iterator[Observation]]] = []
    while waiting or running:
        if waiting and len(running) < _MOST_OPEN and (not running or waiting[-1] < running[0][:2]):
            at = waiting.pop()[1]
            steps = sources[at](skipped)
        else:
            _, at, step, steps = heapq.heappop(running)
            yield step
        if following := next(steps, None):
            heapq.heappush(running, (following.entry.time, at, following, steps))
        else:
            advance(len(sources) - len(waiting) - len(running), len(sources))


def _start(source: Source) -> float:
    return next((step.entry.time for step in source(Counter())), 0.0)


def _journal_steps(path: str, skipped: Counter[str]) -> Iterator[Observation]:
    if not os.path.exists(path):  # trimmed since the folder was listed
        return
    with open(path, "rb") as file:
        unread = sum(not line.isspace() and _REPLY_MARK not in line for line in file)
    for entry in filter(_is_sound, journal.read_entries(path)):
        unread -= entry.kind != "reply"
        yield Observation(entry)
    skipped["broken"] += max(unread, 0)


def _is_sound(entry: journal.Entry) -> bool:
    is_dated = isinstance(entry.time, int | float) and 0 <= entry.time < _LAST_TIME
    texts = (entry.kind, entry.client, entry.session, entry.agent, entry.root, entry.text)
    numbers = (entry.window, entry.result_tokens, entry.injected_tokens)
    return is_dated and all(type(text) is str for text in texts) and all(type(number) is int for number in numbers)


def _transcript_steps(events: Iterable[Event], skipped: Counter[str]) -> Iterator[Observation]:
    root_of = cache(lambda folder: find_workspace(folder).root)
    roots: dict[str, str] = {}
    windows: Counter[tuple[str, str]] = Counter()
    for event in events:
        if not 0 <= event.time < _LAST_TIME:
            skipped["broken"] += 1
            continue
        if event.cwd and event.session not in roots:
            roots[event.session] = root_of(event.cwd)
        root = roots.get(event.session) or root_of(os.curdir)
        windows[event.session, event.agent] += event.kind == "post-compaction"
        activity = describe(event, root)
        entry = journal.entry_for(event, activity)._replace(root=root, window=windows[event.session, event.agent])
        call = event.call
        if call is None:
            yield Observation(entry)
            continue
        identity = hash((call.id, event.time)) if len(call.id) >= _SHORTEST_UNIQUE_ID else 0
        yield Observation(entry, shown_lines(call, activity), identity)
