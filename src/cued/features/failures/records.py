"""Failures and abandoned approaches on disk: a JSON file for each, shared by all sessions, clients and worktrees."""

import os
from collections.abc import Callable, Iterable

from cued.features.failures.names import ANY, BY_PATH, BY_PROGRAM, FOLDER, LIVE, SUFFIX, having, live, record_names
from cued.notes.store import Store
from cued.shell.wrappers import unwrap
from cued.workspace.database import locked
from cued.workspace.errors import CuedError
from cued.workspace.files import read_text, remove, write_atomic
from cued.workspace.lean import json
from cued.workspace.lean.typing import Any
from cued.workspace.paths import Workspace
from cued.workspace.privacy import refuse_when_off
from cued.workspace.records import FAILURES
from cued.workspace.tuples import NamedTuple

FORMAT = 1
MOST_RECORDS = 500
LONGEST_COMMAND = 400
_MOST_LEADS = 3
_DROPPED_AT_ONCE = 50
_LARGEST_FILE = 100_000
_LAST_TIME = 32e9
# In the order in which they make room. `cleared`: it stopped failing, but no exit code showed a pass.
STATUSES = ("forgotten", "cleared", "open", "dismissed", "resolved", "abandoned")
HIDDEN = ("dismissed", "forgotten")


class Failure(NamedTuple):
    """A command that failed in one way, or an approach that was given up. All text is redacted."""

    keys: tuple[str, ...]  # the id, then what it is found by
    status: str = "open"
    command: str = ""  # for an abandoned approach, a pattern
    words: tuple[str, ...] = ()  # the command without wrappers and verbosity
    folder: str = "."
    purpose: str = ""
    errors: tuple[str, ...] = ()
    setup: bool = False  # the error is about how the command was started, not about the code
    area: tuple[str, ...] = ()  # files; for an abandoned approach, a path pattern
    times: int = 0
    first_time: float = 0.0
    last_time: float = 0.0
    sessions: tuple[str, ...] = ()  # in which it failed, or was given up; the latest last
    step: int = 0  # where in the last of those it failed
    windows: tuple[str, ...] = ()  # the latest context windows that saw it fail, and so need no telling
    before_edits: bool = False  # it failed in a session that had edited nothing yet
    client: str = ""
    branch: str = ""
    worktree: str = ""
    calls: tuple[str, ...] = ()  # the latest tool calls counted, so that a replay counts none twice
    fix_time: float = 0.0  # the fix stays when the failure comes back
    fix_session: str = ""
    fix_edits: tuple[str, ...] = ()
    fix_commands: tuple[str, ...] = ()  # run between the failure and the pass, such as an install
    fix_instead: str = ""  # the different command that worked
    fix_passed: bool = False  # an exit code showed it
    settled: bool = False  # a later session ran it well too
    approach: str = ""
    why: str = ""
    by: str = ""  # user or agent

    @property
    def id(self) -> str:
        return self.keys[0]

    @property
    def has_reusable_fix(self) -> bool:
        """An edit is a lead only if it was small, and not simply to the file that the error named."""
        is_lead = 0 < len(self.fix_edits) <= _MOST_LEADS and set(self.fix_edits).isdisjoint(self.area)
        # A checkout or a pull brought someone's change, once.
        is_repeatable = any(not command.startswith("git ") for command in self.fix_commands)
        if self.words[:1] == ("git",):  # the next such command has other work to do
            return self.setup and (is_repeatable or bool(self.fix_instead))
        is_lead = is_lead and not self.fix_commands
        return bool(self.fix_instead) or is_lead or (is_repeatable and (self.setup or not self.fix_edits))

    @property
    def program(self) -> str:
        """The word that the command must have, to be worth a remark before it runs."""
        if self.status == "abandoned":
            name = os.path.basename("".join(unwrap(tuple(self.command.split()))[:1]))
        else:
            name = os.path.basename("".join(self.words[:1])) if self.setup and self.fix_instead else ""
        return name if name.replace("-", "").replace("_", "").isalnum() or not name else ANY

    @property
    def file_name(self) -> str:
        is_live = self.status in ("open", "resolved", "cleared") and not self.settled
        return "-".join((*self.keys, LIVE) if is_live else self.keys) + SUFFIX


def load(workspace: Workspace, names: Iterable[str]) -> list[Failure]:
    """The named records of the store, newest first. One that cannot be read is passed over."""
    return _newest_first(_read_each([workspace.in_store(FOLDER, name) for name in names])[0])


def load_all(workspace: Workspace, only_live: bool = False) -> tuple[list[Failure], list[str]]:
    """Every record, newest first, with what waits in the outbox; and a line for each file that cannot be read."""
    names = live(record_names(workspace)) if only_live else record_names(workspace)
    stored, problems = _read_each([workspace.in_store(FOLDER, name) for name in names])
    return _newest_first({failure.id: failure for failure in [*stored, *_waiting(workspace)]}.values()), problems


def update(workspace: Workspace, blank: Failure, change: Callable[[Failure], Failure]) -> Failure | None:
    """Change the record with `blank`'s id, or `blank` if there is none. Returns the new record if it differs."""
    refuse_when_off()
    with locked(workspace, FOLDER):
        names = record_names(workspace)
        paths = [workspace.in_store(FOLDER, name) for name in names if name.startswith(blank.id)]
        before = _read(paths[0]) if paths else blank
        after = change(before)
        if after == before:
            return None
        _write(workspace, after, [] if workspace.is_sandboxed else paths)
        if len(names) >= MOST_RECORDS and not paths and not workspace.is_sandboxed:
            _make_room(workspace, names)
        return after


def _write(workspace: Workspace, failure: Failure, earlier_paths: list[str]) -> None:
    folder = os.path.join(workspace.set_up(), FOLDER)
    path = os.path.join(folder, failure.file_name)
    fields = {name: v for name, v in failure._asdict().items() if v != Failure._field_defaults.get(name)}
    write_atomic(path, json.dumps({"format": FORMAT, **fields}, ensure_ascii=False) + "\n")
    if failure.status == "abandoned" and failure.area and not workspace.is_sandboxed:
        write_atomic(os.path.join(folder, BY_PATH), "")
    for earlier in earlier_paths:
        if earlier != path:
            remove(earlier)
    if not workspace.is_sandboxed and (failure.program or not os.path.exists(os.path.join(folder, BY_PROGRAM))):
        programs = {each.program for each in load(workspace, record_names(workspace)) if each.status not in HIDDEN}
        write_atomic(os.path.join(folder, BY_PROGRAM), " ".join(sorted(programs)))
        remove(os.path.join(folder, "changes.jsonl"))  # an earlier version's log of edits


def adopt(store: Store, path: str) -> None:
    """Take in one file that a sandboxed shell wrote."""
    _adopt(store.workspace, path)


def adopt_outbox(workspace: Workspace) -> None:
    FAILURES.collect(workspace, lambda path: _adopt(workspace, path))


def _adopt(workspace: Workspace, path: str) -> None:
    for failure in _as_an_agents([_read(path)]):
        paths = [workspace.in_store(FOLDER, name) for name in having(record_names(workspace), {failure.id})]
        if problems := _read_each(paths)[1]:
            raise CuedError(problems[0])
        _write(workspace, failure, paths)


def _waiting(workspace: Workspace) -> list[Failure]:
    return _as_an_agents(_read_each([file.path for file in FAILURES.files(workspace, "outbox")])[0])


def _as_an_agents(found: list[Failure]) -> list[Failure]:
    """The outbox is an agent's own writing, so it cannot hold an observation or the user's word."""
    return [failure._replace(by="agent") for failure in found if failure.status in ("abandoned", *HIDDEN)]


def _make_room(workspace: Workspace, names: list[str]) -> None:
    ranked = sorted(load(workspace, names), key=lambda failure: failure.last_time)[: len(names) // 2]
    ranked.sort(key=lambda failure: STATUSES.index(failure.status))
    for failure in ranked[:_DROPPED_AT_ONCE]:
        remove(workspace.in_store(FOLDER, failure.file_name))


def _newest_first(failures: Iterable[Failure]) -> list[Failure]:
    return sorted(failures, key=lambda failure: (failure.last_time, failure.id), reverse=True)


def _read_each(paths: list[str]) -> tuple[list[Failure], list[str]]:
    failures, problems = [], []
    for path in paths:
        try:
            failures.append(_read(path))
        except FileNotFoundError:
            continue  # dropped since the folder was listed
        except CuedError as error:
            problems.append(str(error))
    return failures, problems


def _read(path: str) -> Failure:
    try:
        record = dict(json.loads(read_text(path, _LARGEST_FILE)))
        if record["format"] > FORMAT:
            raise CuedError(f"{path} has format {record['format']}, which is newer than this cued; upgrade cued")
        failure = Failure(**{name: _checked(name, v) for name, v in record.items() if name in Failure._fields})
        if failure.status not in STATUSES or not failure.id.isalnum() or failure.file_name != os.path.basename(path):
            raise ValueError("wrong status or name")
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        raise CuedError(f"{path} is not a failure record ({error}); mend or delete it") from None
    return failure


def _checked(name: str, value: Any) -> Any:
    kind = type(Failure._field_defaults.get(name, ()))
    if kind is tuple and isinstance(value, list) and all(isinstance(item, str) for item in value):
        return tuple(value)
    if (kind is float and 0 <= value < _LAST_TIME) or (kind is not float and type(value) is kind):
        return value
    raise ValueError(f"bad {name}")
