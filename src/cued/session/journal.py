"""The append-only record of sessions: a JSON Lines file for each, redacted and bounded in size."""

import binascii
import os
from collections import deque
from collections.abc import Iterable, Iterator

from cued.workspace.activity import Activity, Invocation, Outcome, Read, Search
from cued.workspace.events import Event, PlanStep
from cued.workspace.files import append_line, file_name_for, list_files, remove
from cued.workspace.lean import json
from cued.workspace.lean.typing import Any
from cued.workspace.paths import Workspace
from cued.workspace.privacy import is_off
from cued.workspace.text import count_tokens
from cued.workspace.tuples import NamedTuple

REPLY = "reply"  # the kind of a line that holds cued's answer to an earlier one
_SUFFIX = ".jsonl"
_REPLY_DISTANCE = 50  # lines that parallel hooks may write between an event and its reply


class Delivery(NamedTuple):
    """The fate of one thing that cued had to say."""

    key: str  # a note's id, or a name such as `failure:…`, `guard:…`, `ask` or `brief`
    state: str = ""
    reason: str = ""  # why it fired
    tokens: int = 0
    suppressed: str = ""  # why it was held back: seen, budget, cooldown, other-branch or holdout


class Entry(NamedTuple):
    """One event, with what the agent did in it and what cued said."""

    time: float
    kind: str  # an EventKind, or `call` for a deliberate use of cued
    client: str = ""
    session: str = ""
    agent: str = ""
    window: int = 0
    root: str = ""  # the worktree
    text: str = ""  # the prompt, the command, a subagent's task, or an answer's last words
    typed: bool = False
    activity: Activity = Activity()
    result_tokens: int = 0  # what the tool's result cost the model
    seen: tuple[tuple[str, str], ...] = ()  # path and signature of each file used, to tell a re-read from a new one
    deliveries: tuple[Delivery, ...] = ()
    injected_tokens: int = 0
    captured: tuple[str, ...] = ()  # ids of the notes that this event produced
    held_out: bool = False
    result_digest: int = 0  # of a read or a search, to tell whether a later one returned the same
    action: str = ""  # of a tool call
    call_id: str = ""
    cwd: str = ""  # where a command begins, if it may end elsewhere
    branch: str = ""
    commit: str = ""
    resumed: bool = False
    plan: tuple[PlanStep, ...] = ()
    hits: tuple[tuple[str, int], ...] = ()  # the path and line of what a search showed

    @property
    def opens_window(self) -> bool:
        return self.kind == "post-compaction" or (self.kind == "session-start" and not self.resumed)

    @property
    def may_move_head(self) -> bool:
        return self.kind == "post-tool" and self.action in ("run", "delegate")


def may_change_folder(command: str) -> bool:
    return "cd " in command or "pushd " in command


def entry_for(event: Event, activity: Activity) -> Entry:
    """What the journal keeps of an event. What a tool call did is recorded once, after it ran."""
    entry = Entry(event.time, event.kind, event.client, event.session, event.agent, resumed=event.resumed)
    if event.kind in ("prompt", "subagent-start"):
        return entry._replace(text=event.text, typed=event.typed)
    if event.kind in ("stop", "subagent-stop"):
        from cued.session.last_words import last_words

        return entry._replace(text=last_words(event.text))
    if event.call is None:
        return entry
    entry = entry._replace(action=event.call.action)
    if event.kind == "pre-tool":
        entry = entry._replace(call_id=event.call.id, cwd=event.cwd) if may_change_folder(event.call.command) else entry
        return entry._replace(text=event.call.query) if event.call.action == "delegate" else entry
    output = event.call.output
    if activity.reads or activity.searches:
        # Parallel searchers give their hits in any order.
        shown = "\n".join(sorted(output.split("\n"))) if activity.searches else output
        entry = entry._replace(result_digest=binascii.crc32(shown.encode("utf-8", "replace")))
    return entry._replace(
        text=event.call.command, activity=activity, result_tokens=count_tokens(output), plan=event.call.plan
    )


def append(workspace: Workspace, entry: Entry) -> None:
    if not is_off():
        append_line(session_file(workspace, entry.session), _line(entry))


def session_file(workspace: Workspace, session: str) -> str:
    return workspace.in_store("journal", file_name_for(session) + _SUFFIX)


def session_files(workspace: Workspace) -> list[str]:
    """The most recently active session comes first."""
    return [entry.path for entry in _by_activity(workspace)]


def read_entries(path: str, last_bytes: int | None = None) -> Iterator[Entry]:
    """The entries of a session file, or of its end, oldest first. A torn or foreign line is passed over."""
    if not os.path.exists(path):
        return
    with open(path, "rb") as file:
        if last_bytes is not None:
            file.seek(max(0, os.path.getsize(path) - last_bytes))
        yield from _with_replies(_entries(file))


def read_from(path: str, offset: int) -> tuple[list[Entry], int]:
    """The entries from an offset on, and the offset after the last whole line."""
    with open(path, "rb") as file:
        file.seek(offset)
        lines = file.read().rpartition(b"\n")
    return list(_with_replies(_entries(lines[0].split(b"\n")))), offset + len(lines[0]) + len(lines[1])


def _entries(lines: Iterable[bytes]) -> Iterator[Entry]:
    for line in lines:
        try:
            yield _entry(json.loads(line))
        except (ValueError, TypeError, AttributeError):
            continue


def _with_replies(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Each event as one entry, with its reply and its window. A reply whose event is out of reach stands alone."""
    recent: deque[Entry] = deque()
    windows: dict[str, int] = {}
    for entry in entries:
        if isinstance(entry.agent, str) and (window := entry.window or windows.get(entry.agent)):
            windows[entry.agent] = window
            entry = entry._replace(window=window)
        if entry.kind != REPLY or not _merge_reply(recent, entry):
            recent.append(entry)
        if len(recent) > _REPLY_DISTANCE:
            yield recent.popleft()
    yield from recent


def _merge_reply(recent: deque[Entry], reply: Entry) -> bool:
    for at in reversed(range(len(recent))):
        if (recent[at].time, recent[at].agent, recent[at].kind) == (reply.time, reply.agent, reply.text):
            names = ("window", "deliveries", "injected_tokens", "captured")
            recent[at] = recent[at]._replace(**{name: v for name in names if (v := getattr(reply, name))})
            return True
    return False


def trim(workspace: Workspace, megabytes: int) -> None:
    """Drop the oldest sessions until the journal fits. The newest always stays."""
    room = megabytes * 1_000_000
    for position, entry in enumerate(_by_activity(workspace)):
        room -= entry.stat().st_size
        if room < 0 and position:
            remove(entry.path)


def _by_activity(workspace: Workspace) -> list[os.DirEntry[str]]:
    files = list_files(workspace.in_store("journal"), _SUFFIX)
    return sorted(files, key=lambda entry: entry.stat().st_mtime_ns, reverse=True)


def _line(entry: Entry) -> str:
    # The rest holds only paths, and cued's own words.
    if entry.kind != REPLY and (entry.text or entry.plan or entry.activity.searches or entry.activity.invocations):
        from cued.session.discretion import discreet

        entry = discreet(entry)
    record = _changed_fields(entry._replace(time=round(entry.time, 6)))
    if "activity" in record:
        record["activity"] = _changed_fields(entry.activity)
    return json.dumps(record, ensure_ascii=False, separators=(",", ":"))


def _changed_fields(record: Entry | Activity) -> dict[str, Any]:
    defaults = record._field_defaults
    return {
        name: v for name, v in zip(record._fields, record, strict=True) if name not in defaults or v != defaults[name]
    }


def _entry(record: dict[str, Any]) -> Entry:
    if "activity" in record:
        record["activity"] = _activity(record["activity"])
    record["seen"] = tuple((path, mark) for path, mark in record.get("seen", ()))
    record["hits"] = tuple((path, line) for path, line in record.get("hits", ()))
    record["deliveries"] = tuple(Delivery(*fields) for fields in record.get("deliveries", ()))
    record["captured"] = tuple(record.get("captured", ()))
    record["plan"] = tuple(PlanStep(*fields) for fields in record.get("plan", ()))
    return Entry(**{name: value for name, value in record.items() if name in Entry._fields})


def _activity(record: dict[str, Any]) -> Activity:
    outcome: Outcome = record.get("outcome", "unknown")
    return Activity(
        tuple(Read(*fields) for fields in record.get("reads", ())),
        tuple(Search(query, tuple(paths), by_name) for query, paths, by_name in record.get("searches", ())),
        tuple(record.get("edits", ())),
        tuple(Invocation(tuple(w), tuple(raw), *rest) for w, raw, *rest in record.get("invocations", ())),
        outcome,
        record.get("edits_unknown_files", False),
    )
