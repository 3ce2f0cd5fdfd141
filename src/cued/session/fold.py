"""All that is known about a session, derived from its journal in one pass that goes on where it last stopped."""

import os
from collections.abc import Iterable
from itertools import islice

from cued.session import journal
from cued.session.journal import Entry
from cued.session.turns import Agent
from cued.session.work import Works
from cued.workspace.events import Event
from cued.workspace.files import write_atomic
from cued.workspace.git import head
from cued.workspace.paths import Workspace

FOLDER = "folds"
_SAVED_AFTER = 20  # entries; fewer are quicker to read again than the fold is to write
_MOST_BYTES = 1_500_000  # of journal in one call: about 5,000 events
_OPENING_ENTRIES = 40
_MOST_AGENTS = 30
_DELEGATION_SECONDS = 120  # a call that started no subagent by then was refused


class Fold:
    """`offset` is how much of the journal's file it has taken in."""

    def __init__(self) -> None:
        self.offset = 0
        self.agents: dict[str, Agent] = {}  # the latest to act comes last
        self.works = Works()
        self._delegations: list[Entry] = []  # whose subagents have yet to start

    def agent(self, name: str) -> Agent:
        return self.agents.get(name) or Agent()

    def add(self, entry: Entry) -> None:
        agent = self.agents[entry.agent] = self.agents.pop(entry.agent) if entry.agent in self.agents else Agent()
        if len(self.agents) > _MOST_AGENTS:
            del self.agents[next(filter(None, self.agents))]
        if entry.kind == "pre-tool" and entry.action == "delegate":
            self._delegations = [*self._waiting(entry), entry]
        elif entry.kind == "subagent-start":
            waiting = self._waiting(entry)
            self._delegations = waiting[1:]
            agent.begin_turn(entry.text or (waiting[0].text if waiting else ""), False, entry.time)
        agent.add(entry)
        self.works.add(entry)

    def _waiting(self, now: Entry) -> list[Entry]:
        return [each for each in self._delegations if now.time - each.time < _DELEGATION_SECONDS]


def fold_of(workspace: Workspace, session: str) -> Fold:
    return fold_of_file(workspace, journal.session_file(workspace, session))


def fold_of_file(workspace: Workspace, path: str) -> Fold:
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return Fold()
    saved = workspace.in_store("cache", FOLDER, os.path.basename(path))
    edition = _edition(status)
    fold = _load(saved, edition)
    if fold is None or fold.offset > status.st_size:
        fold = Fold()
    start = max(fold.offset, status.st_size - _MOST_BYTES)
    # Of a session too long to read in time, how it opened matters to contracts, and how it ended to all else.
    opening = list(islice(journal.read_entries(path), _OPENING_ENTRIES)) if start and not fold.offset else []
    entries, fold.offset = journal.read_from(path, start)
    _add_all(workspace, fold, opening + entries)
    if len(entries) >= _SAVED_AFTER and workspace.is_set_up and not workspace.is_sandboxed:
        from cued.session.saved_folds import pickled

        write_atomic(saved, edition + pickled(fold), durable=False)
    return fold


def fold_until(workspace: Workspace, event: Event) -> Fold:
    """As it stood at an earlier event."""
    entries = list(journal.read_entries(journal.session_file(workspace, event.session), _MOST_BYTES))
    wanted = (round(event.time, 6), event.kind, event.agent)
    end = next((at for at, each in enumerate(entries, 1) if (each.time, each.kind, each.agent) == wanted), None)
    _add_all(workspace, fold := Fold(), entries[:end])
    return fold


def _add_all(workspace: Workspace, fold: Fold, entries: Iterable[Entry]) -> None:
    if not fold.works.heads:  # an old journal may not say where HEAD was
        fold.works.assumed = {workspace.root: head(workspace)}
    for entry in entries:
        fold.add(entry)


def _edition(journal_status: os.stat_result) -> bytes:
    """Differs once the journal was rewritten, or the code that folds it was."""
    code = sorted(entry.stat().st_mtime_ns for entry in os.scandir(os.path.dirname(__file__)) if entry.is_file())
    return f"{journal_status.st_ino} {code[-1]}\n".encode()


def _load(path: str, edition: bytes) -> Fold | None:
    try:
        with open(path, "rb") as file:
            from cued.session.saved_folds import unpickled  # a short session has no such file

            fold = unpickled(file.read()) if file.readline() == edition else None
    except Exception:  # noqa: BLE001 - a damaged pickle can raise anything, and the journal has it all
        return None
    return fold if isinstance(fold, Fold) else None
