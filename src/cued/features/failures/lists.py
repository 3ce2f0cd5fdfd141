"""The failure records as briefs and commands need them, and the changes that a person or an agent may ask for."""

import time
from collections.abc import Iterable
from typing import Any

from cued.features.failures.names import ANY, key
from cued.features.failures.records import HIDDEN, LONGEST_COMMAND, Failure, load_all, update
from cued.features.failures.text import render
from cued.session.hushing import hushed_text
from cued.shell.wrappers import unwrap
from cued.workspace.errors import CuedError
from cued.workspace.git import head
from cued.workspace.globs import has_wildcard
from cued.workspace.paths import Workspace
from cued.workspace.redaction import redact
from cued.workspace.text import one_line

__all__ = ["Failure", "render"]

LONGEST_TEXT = 500  # characters of an approach, or of its reason
_MOST_UNSOLVED = 2
_DAY = 86_400
_RECENT = 14 * _DAY
_RECENT_ONE_OFF = 3 * _DAY  # a command that is no check may never be run again, and so never be seen to work


def all_failures(workspace: Workspace) -> list[Failure]:
    """Newest first, dismissed ones too."""
    return [failure for failure in load_all(workspace)[0] if failure.status != "forgotten"]


def problems(workspace: Workspace) -> list[str]:
    return load_all(workspace)[1]


def open_failures(workspace: Workspace, now: float) -> list[Failure]:
    """The recent unresolved failures on this branch: each command's latest, checks first."""
    branch = head(workspace).branch
    recent = (f for f in load_all(workspace, only_live=True)[0] if f.branch == branch and _is_recent(f, now))
    latest = _one_per_command(failure for failure in recent if failure.status != "abandoned")
    return sorted((failure for failure in latest if failure.status == "open"), key=lambda failure: not failure.purpose)


def opened_in(workspace: Workspace, session: str) -> list[Failure]:
    """The commands that failed in a session, whatever became of them."""
    seen = (f for f in all_failures(workspace) if session in f.sessions and f.status not in ("abandoned", *HIDDEN))
    return _one_per_command(seen)


def resolved_in(workspace: Workspace, session: str) -> list[Failure]:
    fixed = (f for f in all_failures(workspace) if f.fix_session == session and f.status in ("resolved", "cleared"))
    return _one_per_command(fixed)


def lessons(workspace: Workspace, session: str) -> list[Failure]:
    """What a session ruled out: approaches given up, commands that needed another form or an install, dead ends."""
    failures = all_failures(workspace)
    ours = [failure for failure in failures if session in (*failure.sessions, failure.fix_session)]
    # One that names no session, because the client's shell did not say, is offered to any for a day.
    unclaimed = [f for f in failures if not f.sessions and time.time() - f.last_time < _DAY]
    given_up = [failure for failure in (*ours, *unclaimed) if failure.status == "abandoned"]
    mended = (f for f in ours if f.status not in HIDDEN and (f.fix_instead or (f.fix_commands and not f.fix_edits)))
    unsolved = (f for f in ours if f.status == "open" and not f.purpose and f.words[:1] != ("git",))
    return given_up + _one_per_command(mended) + _one_per_command(unsolved)[:_MOST_UNSOLVED]


def abandon(workspace: Workspace, approach: Failure) -> tuple[Failure, tuple[str, ...]]:
    """Record an approach that was given up. Also returns the kinds of secret that were taken out."""
    texts = {"approach": approach.approach, "why": approach.why, "command": approach.command}
    for name, text in texts.items():
        limit = LONGEST_COMMAND if name == "command" else LONGEST_TEXT
        if len(text) > limit:
            raise CuedError(f"the text for `{name}` has {len(text):,} characters and the limit is {limit}; shorten it")
    if not one_line(approach.approach) or not one_line(approach.why):
        raise CuedError("an abandoned approach needs both what was tried and why; give --abandoned TEXT --why TEXT")
    if approach.by != "user":
        texts = {name: hushed_text(workspace, "".join(approach.sessions[-1:]), text) for name, text in texts.items()}
    cleaned = {name: redact(text) for name, text in texts.items()}
    fields: dict[str, Any] = {name: one_line(found.text) for name, found in cleaned.items()}
    area = tuple(redact(path).text for path in approach.area)
    record = approach._replace(status="abandoned", area=area, first_time=approach.last_time, **fields)
    identity = key("approach", record.approach.casefold(), record.command, *area)
    record = record._replace(keys=(identity, *(key("abandoned", word) for word in _filed_under(record))))
    update(workspace, Failure(record.keys), lambda known: record)
    return record, tuple(dict.fromkeys(kind for found in cleaned.values() for kind in found.found))


def dismiss(workspace: Workspace, failure_id: str) -> Failure:
    """Keep the record, and never bring it up again."""
    failure = _find(workspace, failure_id)
    update(workspace, failure, lambda known: known._replace(status="dismissed"))
    return failure._replace(status="dismissed")


def forget(workspace: Workspace, failure_id: str) -> Failure:
    """Remove all its text. Hashes and a time remain, so that an old transcript cannot bring it back."""
    failure = _find(workspace, failure_id)
    gone = Failure(failure.keys, "forgotten", last_time=failure.last_time, calls=failure.calls)
    update(workspace, failure, lambda known: gone)
    return gone


def _is_recent(failure: Failure, now: float) -> bool:
    return now - failure.last_time < (_RECENT if failure.purpose else _RECENT_ONE_OFF)


def _find(workspace: Workspace, failure_id: str) -> Failure:
    wanted = failure_id.strip().lower().removeprefix("failure:")
    found = [failure for failure in all_failures(workspace) if len(wanted) >= 4 and failure.id.startswith(wanted)]
    if len(found) != 1:
        cause = "several failures have an id that starts with" if found else "no failure has the id"
        raise CuedError(f"{cause} {one_line(failure_id)!r}; `cued failures` lists the ids")
    return found[0]


def _filed_under(approach: Failure) -> list[str]:
    """The program and the file names by which a tool event finds an abandoned approach."""
    program = unwrap(tuple(approach.command.split()))[:1]
    names = [path.rstrip("/").rpartition("/")[2] for path in (*program, *approach.area)]
    return list(dict.fromkeys(ANY if has_wildcard(name) else name.strip("'\"") for name in names))


def _one_per_command(failures: Iterable[Failure]) -> list[Failure]:
    latest: dict[tuple[str, ...], Failure] = {}
    for failure in failures:
        latest.setdefault(failure.keys[1:2], failure)
    return list(latest.values())
