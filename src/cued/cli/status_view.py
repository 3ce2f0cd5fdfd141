"""Where things stand in a repository, on one screen."""

import time
from collections import Counter
from collections.abc import Sequence

from cued.cli.common import notes_here, say, say_json
from cued.features.failures.lists import open_failures
from cued.features.tasks.lifecycle import list_tasks
from cued.install.presence import client_states
from cued.notes.copies import is_copy
from cued.notes.judged import JudgedNote, judge_all
from cued.notes.note import CONCLUSION
from cued.recall.staleness import needs_review
from cued.workspace.privacy import is_off
from cued.workspace.text import counted, shortened

_MOST_TASKS = 3


def show_status(as_json: bool) -> None:
    store = notes_here()
    workspace = store.workspace
    clients = client_states(workspace)
    notes, conclusions = judge_all(store, store.all()), judge_all(store, store.all([CONCLUSION]))
    tasks, failures = list_tasks(workspace), open_failures(workspace, time.time())
    to_review = sum(map(needs_review, notes))
    if as_json:
        say_json(
            {
                "root": workspace.root,
                "set_up": workspace.is_set_up,
                "clients": [each.harness.name for each in clients if not each.problem],
                "clients_off": {each.harness.name: each.problem for each in clients if each.problem},
                "notes": Counter(each.state for each in notes),
                "conclusions": Counter(each.state for each in conclusions),
                "to_review": to_review,
                "open_tasks": len(tasks),
                "open_failures": len(failures),
            }
        )
        return
    if not workspace.is_set_up and all(each.stored.place == "personal" for each in notes):
        say(f"cued is not set up in {workspace.root}.")
        say("`cued demo` shows what it does, `cued init` sets it up, and `cued --help` lists the commands.")
        return
    working = [each.harness.title for each in clients if workspace.is_set_up and not each.problem]
    goals = [shortened(task.goal, 60) for task in tasks[:_MOST_TASKS]]
    goals += [f"and {len(tasks) - _MOST_TASKS} more"] * (len(tasks) > _MOST_TASKS)
    rows = [
        ("Clients", ", ".join(working) or "none; run `cued init`"),
        *(("Off", f"{each.harness.title}: {each.problem}") for each in clients if each.problem),
        ("Conclusions", _by_state(conclusions) or "none yet; cued keeps what an agent answers after reading code"),
        ("Notes", _by_state(notes, _by_origin(notes)) or "none yet; `cued remember` saves one"),
        ("Tasks", "; ".join(goals) or "none open"),
        ("Failures", f"{len(failures)} open; see `cued failures`" if failures else "none open"),
    ]
    say(f"cued in {workspace.root}")
    for label, text in rows:
        say(f"  {label:<13}{text}")
    if is_off():
        say("\nCUED=off is set here, so a session that starts from this shell is neither recorded nor told anything.")
    if to_review:
        say(f"\nThe code behind {counted(to_review, 'note')} has changed. `cued review` asks what still holds.")


def _by_state(judged_notes: Sequence[JudgedNote], origins: str = "") -> str:
    states = Counter(each.state for each in judged_notes).most_common()
    listed = ", ".join(f"{count:,} {state}" for state, count in states)
    return f"{len(judged_notes):,}{origins}: {listed}" if len(states) > 1 else listed + origins


def _by_origin(notes: Sequence[JudgedNote]) -> str:
    origins = Counter("imported" if is_copy(each.stored) else each.stored.place for each in notes)
    listed = ", ".join(f"{origins[name]:,} {name}" for name in ("imported", "shared", "personal") if origins[name])
    return f" ({listed})" if listed else ""
