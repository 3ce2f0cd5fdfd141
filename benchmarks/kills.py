"""Kills cued's writers and hooks at random, and counts what was lost: `uv run python -m benchmarks.kills`."""

import argparse
import itertools
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from multiprocessing.connection import wait
from pathlib import Path
from typing import NamedTuple

from benchmarks.support import print_table
from cued.clients import NAMES
from cued.code.anchors import Anchor
from cued.engine import handle
from cued.features.tasks.lifecycle import start_task, update_task
from cued.features.tasks.store import load_tasks
from cued.features.tasks.task import Update
from cued.notes.lifecycle import revoke
from cued.notes.note import Author, Note
from cued.notes.store import open_store
from cued.notes.writing import remember
from tests.faults import hooks
from tests.support.project import Project, clean_environment
from tests.support.shop import BACKOFF, CLAIM, RETRY

AT_ONCE, WORKTREES = 16, 4
_WRITING_CALLS = {"open", "write", "flush", "fsync", "replace", "remove", "execute", "executemany", "__exit__"}
_CALLS_IN_A_ROUND = 400  # about as many of those as a round of changes makes
_PADDING = " and so on" * 100 + " to the end"


class Tally(NamedTuple):
    killed: int
    acknowledged: int
    lost: list[str]
    torn: list[str]
    errors: int  # writers that ended with an exception


def write(place: Project, name: str, task: str, receipts: Path, rounds: int, fatal_call: int) -> None:
    """One writer. It records each change once cued has returned from it. Every fifth is in a sandbox."""
    workspace = hooks.Sandboxed(*place.workspace) if int(name) % 5 == 4 else place.workspace
    calls = itertools.count(1)

    def die_in_time(frame: object, event: str, function: object) -> None:
        if event == "c_return" and function.__name__ in _WRITING_CALLS and next(calls) == fatal_call:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.setprofile(die_in_time if fatal_call else None)
    with receipts.open("ab", buffering=0) as record:
        for mark in (f"{name}-{number}" for number in range(rounds)):
            store = open_store(workspace)
            note = remember(store, Note(mark + _PADDING, anchors=(Anchor(BACKOFF),)), Author()).note
            record.write(f"note {mark}\n".encode())
            update_task(workspace, Author(), Update(risks=(mark,)), task)
            record.write(f"task {mark}\n".encode())
            revoke(store, note.id, mark, Author())
            record.write(f"revoked {mark}\n".encode())
            if not workspace.is_sandboxed:  # a hook, which moves the outbox in
                handle(workspace, place.event("stop", name))


def run_writers(project: Project, writers: int, rounds: int, kill: bool, seed: int = 0) -> Tally:
    """Half of those killed die at a random time, and half straight after a random write to a file or database."""
    task = start_task(project.workspace, Author(), Update(goal="Survive")).id
    places, receipts, chance = _worktrees(project), project.home / "receipts", random.Random(seed)
    receipts.touch()
    # When each is due to die, by how far the work has got: unlike a clock, that means the same on a busy machine.
    running: dict[multiprocessing.Process, float] = {}
    endings = []
    while len(endings) < writers:
        while len(running) < AT_ONCE and (number := len(endings) + len(running)) < writers:
            fatal_call = chance.randint(1, _CALLS_IN_A_ROUND) if kill and number % 2 else 0
            arguments = (chance.choice(places), str(number), task, receipts, rounds, fatal_call)
            process = multiprocessing.get_context("fork").Process(target=write, args=arguments)
            process.start()
            running[process] = receipts.stat().st_size + (
                chance.uniform(0, 800) if kill and not fatal_call else float("inf")
            )
        wait([process.sentinel for process in running], timeout=0.02)
        for process, due in list(running.items()):
            if process.exitcode is not None:
                endings.append(process.exitcode)
                del running[process]
            elif receipts.stat().st_size > due:
                process.kill()
    acknowledged = receipts.read_text().splitlines()
    found, torn = _survivors(places)
    lost = sorted(set(acknowledged) - found)
    return Tally(endings.count(-signal.SIGKILL), len(acknowledged), lost, torn, endings.count(1))


def _worktrees(project: Project) -> list[Project]:
    folders = [project.root.with_name(f"worktree{number}") for number in range(1, WORKTREES)]
    for folder in folders:
        project.git("worktree", "add", "--quiet", folder)
    return [project, *(Project(folder, project.home) for folder in folders)]


def _survivors(places: list[Project]) -> tuple[set[str], list[str]]:
    """What the main checkout sees after one hook in each worktree. The index is left as the writers left it."""
    torn = []
    for place in places:
        place.send("stop")
        torn += [str(path) for path in place.root.glob(".cued/outbox/*/[!.]*")]
    store, tasks = open_store(places[0].workspace), load_tasks(places[0].workspace)
    found = {f"task {mark}" for task in tasks.tasks for mark in task.texts("risks")}
    for note in (stored.note for stored in store.all()):
        found |= {f"note {note.text.removesuffix(_PADDING)}", f"revoked {note.revoked}"}
        torn += [note.id] * (not note.text.endswith(_PADDING) or not note.anchors[0].stamps)
    return found, torn + tasks.problems + [problem for _, problem in store.index.problems()]


def run_hooks(project: Project, count: int, kills: int, seed: int = 0) -> tuple[int, list[list[str]], bool]:
    """How many hooks were killed while they ran, the processes that remain, and whether notes still arrive."""
    hooks.lived_in(project)
    chance = random.Random(seed)
    every = [(client, sent) for client in NAMES for sent in hooks.payloads(client, project.root).values()]
    killed, spacing, seconds = [], count // kills, [0.05]

    def fire(number: int, client: str, sent: str, share: float) -> None:
        started, pipe = time.monotonic(), subprocess.PIPE
        with subprocess.Popen(hooks.hook_words(client), cwd=project.root, stdin=pipe, stdout=pipe) as hook:
            try:
                is_due = len(killed) < kills and len(killed) * spacing <= number
                hook.communicate(sent.encode(), timeout=share * seconds[-1] if is_due else None)
                seconds.append(time.monotonic() - started)
            except subprocess.TimeoutExpired:
                hook.kill()
                killed.extend([number] * (hook.wait() == -signal.SIGKILL))

    for number in range(count):
        fire(number, *chance.choice(every), chance.uniform(0.3, 1))
    return len(killed), hooks.processes_in(project), hooks.delivered(project, "claude-code", CLAIM)


def new_project(folder: Path) -> Project:
    (folder / "home").mkdir(parents=True)
    project = Project.create(folder / "repo", folder / "home")
    project.write("src/retry.py", RETRY)
    project.write("src/cart.py", "def total(prices):\n    return sum(prices)\n")
    project.commit()
    return project


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ.clear()
        os.environ.update(clean_environment(scratch))
        # Forked writers then start with everything imported, and die in their work.
        warm = new_project(scratch / "warm")
        write(warm, "0", start_task(warm.workspace, Author(), Update(goal="Warm up")).id, scratch / "unread", 1, 0)
        tallies = {
            "Writers killed": run_writers(new_project(scratch / "a"), arguments.kills, 10**6, True, arguments.seed),
            "16 writers of 50 notes each": run_writers(new_project(scratch / "b"), AT_ONCE, 50, kill=False),
        }
        print_table(
            ["Run", "Killed", "Changes acknowledged", "Lost", "Torn or stuck", "Writers that failed"],
            [[run, t.killed, t.acknowledged, len(t.lost), len(t.torn), t.errors] for run, t in tallies.items()],
        )
        killed, left, works = run_hooks(new_project(scratch / "c"), 500, 20, arguments.seed)
        print(f"\n500 hooks, {killed} of them killed: {len(left)} processes remain; notes still arrive: {works}.")
    sys.exit(any(tally.lost or tally.torn or tally.errors for tally in tallies.values()) or bool(left) or not works)


if __name__ == "__main__":
    main()
