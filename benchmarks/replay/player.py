"""Sends each step of a session through the client adapter and the engine, and keeps what cued said."""

import contextlib
import importlib
import importlib.util
import io
import os
import resource
import runpy
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from time import gmtime
from typing import Any, NamedTuple
from unittest import mock

from benchmarks.replay.checkout import ReplayedCheckout
from benchmarks.replay.hooks import ClaudeCode
from benchmarks.replay.outputs import Injection, kind_of, named_files, split_reply
from benchmarks.replay.records import ROOT, RecordedSession
from benchmarks.support import CHECKOUT, clean_environment
from cued import harnesses
from cued.engine import handle, workspace_of
from cued.notes.store import Store
from cued.workspace.config import load_config
from cued.workspace.events import Event, Reply
from cued.workspace.paths import Workspace, find_workspace
from cued.workspace.text import count_tokens

INIT = ("init", "--harness", "claude-code", "--no-mcp")
MODEL_CACHE = CHECKOUT / ".ci" / "tools" / "model-cache"  # shared with the tests

# The first release, which is the baseline, had these two in other packages.
_IS_FIRST_RELEASE = importlib.util.find_spec("cued.session") is None
journal = importlib.import_module("cued.journal.log" if _IS_FIRST_RELEASE else "cued.session.journal")
model = importlib.import_module("cued.delivery.model" if _IS_FIRST_RELEASE else "cued.recall.model")


class Played(NamedTuple):
    injections: list[Injection]
    tokens: int  # all that reached a model, headings included
    interruptions: int  # stops at which cued asked for another turn
    cpu: list[tuple[float, str]]  # the seconds and the name of each event
    faults: list[str]


class Player:
    def __init__(self, checkout: ReplayedCheckout, home: Path) -> None:
        self.checkout, self._home = checkout, home
        self.now = 0.0
        self.after_event: Callable[[Event, Reply, Workspace], None] = lambda event, reply, workspace: None
        self._client: ClaudeCode | None = None

    def clock(self) -> float:
        return self.now

    def calendar(self, moment: float | None = None) -> time.struct_time:
        return gmtime(self.now if moment is None else moment)

    def set_up(self, first: RecordedSession, commands: Sequence[Sequence[str]] = (INIT,)) -> None:
        self.checkout.begin(first)
        self.now = first.steps[0].time - 1
        for command in commands:
            _run_cued(command)
        if "--no-model" not in commands[0] and not model.load(load_config(find_workspace(str(self.checkout.root)))):
            raise SystemExit("the embedding model could not be had; --no-model replays without it")
        self._client = ClaudeCode(self.checkout.root, self._home / "transcripts")

    def play(self, session: RecordedSession) -> Played:
        assert self._client, "set_up comes first"
        self.checkout.begin(session)
        played = Played([], 0, 0, [], [])
        for position, step in enumerate(session.steps):
            self.now = step.time
            self.checkout.follow(session, position)
            if payload := self._client.payload(session.id, step):
                try:
                    played = self._send(payload, position, played)
                except Exception:  # noqa: BLE001 - as in a hook, the session goes on
                    played.faults.append(traceback.format_exc())
        return played

    def _send(self, payload: dict[str, Any], position: int, played: Played) -> Played:
        harness, started = harnesses.load("claude-code"), _cpu_seconds()
        if not (events := harness.events(payload, {"CLAUDE_CODE_SESSION_ATTENDED": "1"})):
            return played
        workspace = workspace_of(events[-1])
        log = journal.session_file(workspace, events[-1].session)
        size = _size(log)
        reply = Reply.joined([handle(workspace, event, harness.replies) for event in events])
        is_heard = bool(harness.respond(events[-1], reply))
        name = f"{payload['hook_event_name']} {payload.get('tool_name', '')}".strip()
        played.cpu.append((_cpu_seconds() - started, name))
        self.after_event(events[-1], reply, workspace)
        if not is_heard or not (said := "\n".join(filter(None, [reply.context, reply.deny, reply.ask]))):
            return played
        entries = journal.read_entries(log, _size(log) - size)
        sent = [each for entry in entries for each in entry.deliveries if each.tokens and not each.suppressed]
        played.injections.extend(self._injections(workspace, position, said, sent))
        return played._replace(
            tokens=played.tokens + count_tokens(said), interruptions=played.interruptions + bool(reply.ask)
        )

    def _injections(self, workspace: Workspace, position: int, said: str, sent: list[Any]) -> Iterator[Injection]:
        notes = {stored.note.id: stored.note for stored in Store(workspace).load(each.key for each in sent)}
        for each, part in zip(sent, split_reply(said, [(each.key, each.tokens) for each in sent]), strict=True):
            text = part.replace(str(self.checkout.root), ROOT)
            source = notes[each.key].source if each.key in notes else ""
            files = [path for path in named_files(text, self.checkout.files) if path != source]
            kind = kind_of(each.key, notes)
            yield Injection(position, kind, each.key, each.state, each.reason, each.tokens, text, files)


@contextlib.contextmanager
def isolated_player(source: Path, folder: Path, model_cache: Path = MODEL_CACHE) -> Iterator[Player]:
    """While it lasts, this process has a new home, a new checkout as its folder, and the transcript's clock."""
    environment = clean_environment(folder / "home") | {"XDG_CACHE_HOME": str(model_cache)}
    player = Player(ReplayedCheckout(source, folder / "checkout"), folder / "home")
    with (
        mock.patch.dict(os.environ, environment, clear=True),
        mock.patch("time.time", player.clock),
        mock.patch("time.gmtime", player.calendar),
        mock.patch("os.stat", _backdated(os.stat, player)),
        mock.patch("os.lstat", _backdated(os.lstat, player)),
        contextlib.chdir(player.checkout.root),
    ):
        yield player


def _backdated(stat: Callable[..., os.stat_result], player: Player) -> Callable[..., os.stat_result]:
    """The checkout dates its files by the transcript, but no call can set a file's ctime, which cued also reads."""

    def backdated(*arguments: Any, **options: Any) -> os.stat_result:
        status = stat(*arguments, **options)
        if status.st_mtime > player.now:
            return status
        _, (fields, extras) = status.__reduce__()
        return os.stat_result(fields, extras | {"st_ctime": status.st_mtime})

    return backdated


def _run_cued(arguments: Sequence[str]) -> None:
    output = io.TextIOWrapper(printed := io.BytesIO(), write_through=True)
    with mock.patch.object(sys, "argv", ["cued", *arguments]), contextlib.redirect_stdout(output):
        try:
            runpy.run_module("cued")
        except SystemExit as ended:
            if ended.code:
                raise SystemExit(f"`cued {' '.join(arguments)}` failed: {printed.getvalue().decode()}") from ended


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.exists(path) else 0
