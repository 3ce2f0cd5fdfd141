"""Past sessions, replayed through the code that learns conclusions, failures and fixes from live ones."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from cued.features import failures, howto
from cued.features.capture.episodes import Episode, episodes_in, save_episode
from cued.features.conclusions.past import PastSession
from cued.notes.identity import text_digest
from cued.notes.note import Author
from cued.notes.removal import is_forgotten_session
from cued.notes.store import Store
from cued.recall.situation import Situation
from cued.session import journal
from cued.session.describe import describe
from cued.session.hushing import hushed_transcript
from cued.session.ledger import Ledger
from cued.workspace.activity import Activity
from cued.workspace.config import Config
from cued.workspace.events import Event
from cued.workspace.files import read_text, write_atomic
from cued.workspace.paths import Workspace, find_workspace
from cued.workspace.redaction import redact


class Replayed(NamedTuple):
    events: int = 0
    failed_commands: int = 0
    episodes: int = 0
    conclusions: int = 0


class Bookmark:
    """How far a transcript has been used, so that a second run takes only what was added to it."""

    def __init__(self, workspace: Workspace, purpose: str, transcript: str) -> None:
        self._file = workspace.in_store(purpose, text_digest(os.path.basename(transcript)))
        self.time = float(read_text(self._file)) if os.path.isfile(self._file) else 0.0

    def move_to(self, time: float) -> None:
        write_atomic(self._file, repr(time))


def described(workspace: Workspace, config: Config, events: Iterable[Event]) -> Iterator[tuple[Event, Activity]]:
    return ((event, activity) for event, activity, _ in _located(workspace, config, events))


def _located(workspace: Workspace, config: Config, events: Iterable[Event]) -> Iterator[tuple[Event, Activity, str]]:
    """A session that ran elsewhere, or in a worktree that is gone, counts its paths from the folder where it began."""
    root = ""
    for event in hushed_transcript(events):
        if not root and event.cwd:
            there = find_workspace(event.cwd)
            root = there.root if there.store == workspace.store else event.cwd
        yield (
            event,
            describe(event, root or workspace.root, config) if event.call else Activity(),
            root or workspace.root,
        )


def replay(store: Store, config: Config, transcript: str, events: Iterable[Event], dry_run: bool) -> Replayed:
    workspace = store.workspace
    # Conclusions have a bookmark of their own, as the first release read sessions without keeping any.
    bookmark, concluded = Bookmark(workspace, "imported", transcript), Bookmark(workspace, "concluded", transcript)
    entries: list[journal.Entry] = []
    sessions: dict[str, tuple[float, PastSession]] = {}
    ledgers: dict[str, Ledger] = {}
    conclusions, last_answer = 0, 0.0
    is_forgotten = cache(lambda session: is_forgotten_session(workspace, session))
    for event, activity, root in _located(workspace, config, events):
        if is_forgotten(event.session):
            continue
        if event.session not in sessions:
            sessions[event.session] = _first_hook(workspace, event.session), PastSession(store, config, root)
        hooked_since, past = sessions[event.session]
        if (answer := past.follow(event, activity)) and event.time > concluded.time:
            conclusions += past.conclude(event, answer, dry_run)
            last_answer = max(last_answer, event.time)
        if not bookmark.time < event.time < hooked_since:
            continue
        entries.append(journal.entry_for(event, activity))
        if event.call and not dry_run:
            if event.agent not in ledgers:
                ledgers[event.agent] = Ledger(workspace, f"imported {event.session}", event.agent, event.time)
            situation = Situation(workspace, config, event, activity)
            situation.ledger, situation.store, situation.fold = ledgers[event.agent], store, past.fold
            failures.observe(situation)
            howto.learn(situation)
    episodes = episodes_in(entries) if config.episodes else []
    if last_answer and not dry_run:
        concluded.move_to(last_answer)
    if entries and not dry_run:
        author = Author("cued", entries[0].client, entries[0].session)
        episodes = [episode for episode in episodes if save_episode(store, _redacted(episode), author, is_past=True)]
        bookmark.move_to(max(entry.time for entry in entries))
    failed = sum(entry.activity.outcome == "failed" for entry in entries)
    return Replayed(len(entries) or conclusions, failed, len(episodes), conclusions)


def _first_hook(workspace: Workspace, session: str) -> float:
    """From this time on, the hooks have seen the session for themselves."""
    entries = journal.read_entries(journal.session_file(workspace, session))
    return next((entry.time for entry in entries if entry.kind != "call"), float("inf"))


def _redacted(episode: Episode) -> Episode:
    """Before an episode's texts are cut short, which could leave half of a secret unrecognised."""
    return episode._replace(goal=redact(episode.goal).text, command=redact(episode.command).text)
