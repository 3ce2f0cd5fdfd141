"""What `doctor` looks at, apart from the clients."""

import sqlite3
import tempfile
from collections.abc import Iterator

from cued.features.capture import unreviewed
from cued.features.failures import lists as failure_lists
from cued.features.tasks.store import load_tasks
from cued.features.upkeep.drafts import remove_drafts
from cued.features.upkeep.scrubbing import scrub
from cued.notes.judged import judge_all
from cued.notes.note import KINDS
from cued.notes.store import open_store
from cued.recall import model
from cued.recall.similarity import warm
from cued.session import journal
from cued.workspace.config import load_config_and_problems
from cued.workspace.database import drop_caches, is_damage
from cued.workspace.diagnosis import Diagnosis
from cued.workspace.errors import CuedError
from cued.workspace.faults import last_fault
from cued.workspace.paths import Workspace
from cued.workspace.text import counted, timestamp

_SESSIONS_SEARCHED = 50
_MOST_NAMED = 20


def examine(workspace: Workspace) -> list[Diagnosis]:
    """Also finishes the slow work that hooks leave undone: indexing, embedding and following moved code."""
    if not workspace.is_set_up:
        return [Diagnosis("store", "failed", "cued is not set up here; run `cued init`")]
    checks: list[Diagnosis] = []
    for part in (_store, _settings, _secrets, _notes, _records, _activity):
        try:
            checks += part(workspace)
        except (CuedError, OSError, sqlite3.Error, ValueError) as error:
            if is_damage(error) or isinstance(error, ValueError):  # SQLite does not notice damage inside a value
                drop_caches(workspace)
                checks += part(workspace)
            else:
                checks.append(Diagnosis(part.__name__.strip("_"), "failed", str(error)))
    return checks


def _store(workspace: Workspace) -> Iterator[Diagnosis]:
    if workspace.is_sandboxed:
        yield Diagnosis("store", "warning", f"{workspace.store} is read-only from here, so writes wait in .cued/outbox")
        return
    with tempfile.TemporaryFile(dir=workspace.store, buffering=0) as probe:
        probe.write(b"room for one block")
    remove_drafts(workspace)
    yield Diagnosis("store", "ok", workspace.store)


def _settings(workspace: Workspace) -> Iterator[Diagnosis]:
    config, problems = load_config_and_problems(workspace)
    yield from (Diagnosis("settings", "warning", problem) for problem in problems)
    works, message = model.status(config)
    yield Diagnosis("model", "ok" if works else "warning", message)


def _secrets(workspace: Workspace) -> Iterator[Diagnosis]:
    if workspace.is_sandboxed:
        return
    cleaned, left = scrub(open_store(workspace), load_config_and_problems(workspace)[0])
    if total := sum(cleaned.values()):
        where = ", ".join(f"{what}: {count:,}" for what, count in cleaned.items())
        yield Diagnosis("secrets", "ok", f"scrubbed what looked like secrets from {counted(total, 'file')} ({where})")
    for name in left[:_MOST_NAMED]:
        advice = "if it does, `cued forget --matching TEXT` takes it out"
        yield Diagnosis("secrets", "warning", f"{name} may hold a secret, and was left as it is; {advice}")
    if not total and not left:
        yield Diagnosis("secrets", "ok", "nothing stored needed scrubbing")


def _notes(workspace: Workspace) -> Iterator[Diagnosis]:
    store = open_store(workspace)
    if store.index.database.execute("PRAGMA quick_check").fetchone() != ("ok",):
        drop_caches(workspace)
        store = open_store(workspace)
    store.checker.refresh_moves(store, None)
    warm(store, load_config_and_problems(workspace)[0])
    judged_notes = judge_all(store, store.all(KINDS))
    stale = sum(judged.state in ("changed", "missing") for judged in judged_notes)
    advice = f"; the code of {stale:,} has changed or gone, see `cued review`" if stale else ""
    yield Diagnosis("notes", "ok", counted(len(judged_notes), "note") + advice)
    for path, problem in store.index.problems():
        yield Diagnosis(
            "notes", "failed", f"{workspace.relative(path) or path} is skipped and left untouched: {problem}"
        )


def _records(workspace: Workspace) -> Iterator[Diagnosis]:
    yield from (Diagnosis("tasks", "failed", problem) for problem in load_tasks(workspace).problems)
    yield from (Diagnosis("failures", "warning", problem) for problem in failure_lists.problems(workspace))
    if waiting := unreviewed.waiting(workspace):
        yield Diagnosis(
            "capture", "warning", f"{counted(len(waiting), 'answer')} could not be saved; see `cued review`"
        )


def _activity(workspace: Workspace) -> Iterator[Diagnosis]:
    last: dict[str, journal.Entry] = {}
    for path in journal.session_files(workspace)[:_SESSIONS_SEARCHED]:
        found = {topic: entry for entry in journal.read_entries(path) for topic in _topics(entry)}
        last = found | last
        if len(last) == 3:
            break
    for topic in ("last event", "last delivery", "last capture"):
        yield Diagnosis(topic, "ok", _describe(topic, last[topic]) if topic in last else "none yet")
    if fault := last_fault(workspace):
        has_recovered = "last event" in last and timestamp(last["last event"].time) > fault.time
        message = f"{fault.time}: {fault.message}{'; hooks have worked since' * has_recovered}"
        yield Diagnosis("last error", "warning" if has_recovered else "failed", message)
    else:
        yield Diagnosis("last error", "ok", "none")


def _topics(entry: journal.Entry) -> list[str]:
    shown = {"last event": entry.kind != "call", "last delivery": _delivered(entry), "last capture": entry.captured}
    return [topic for topic, applies in shown.items() if applies]


def _delivered(entry: journal.Entry) -> list[str]:
    return [delivery.key for delivery in entry.deliveries if delivery.tokens and not delivery.suppressed]


def _describe(topic: str, entry: journal.Entry) -> str:
    what = {"last event": [entry.kind], "last delivery": _delivered(entry), "last capture": list(entry.captured)}
    return f"{timestamp(entry.time)}, {entry.client}: {', '.join(what[topic][:5])}"
