"""Kills and starves real hooks at random, and counts what was lost: `uv run python -m benchmarks.interruptions`."""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.kills import new_project
from benchmarks.support import print_table
from cued.notes.note import Cue
from cued.notes.store import open_store
from cued.session import journal
from cued.workspace.events import ToolCall
from tests.faults.hooks import hook_words
from tests.support.project import Project, clean_environment
from tests.support.shop import save

_NOTES = 4
_PAUSE = 1.72  # seconds: past the hook's own deadline


class Losses(NamedTuple):
    interrupted: int
    recorded: int  # events that reached the journal
    lost: list[str]


def run_trials(project: Project, how: str, trials: int, seed: int = 0) -> Losses:
    """`how` is `killed` or `starved`. Each trial interrupts one stop that holds an answer, and one refused command."""
    chance, interrupted, recorded, lost = random.Random(seed), 0, 0, []
    project.write(".git/cued/config.toml", "capture_after = 3")
    save(project, "Never publish", cues=(Cue(command="npm publish"),), guard="block")
    for number in range(trials):
        session, claims = f"trial-{number}", [f"Backoff has property p{number}x{each}" for each in range(_NOTES)]
        _be_asked(project, session)
        answer = "<cued-notes>\n" + "".join(f"note: {claim}\nanchor: src/retry.py::backoff\n" for claim in claims)
        stop = {"hook_event_name": "Stop", "stop_hook_active": True, "last_assistant_message": answer + "</cued-notes>"}
        was_hit, _ = _interrupt(project, session, stop, how, chance)
        command = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "npm publish"}}
        was_hit_too, printed = _interrupt(project, session, command, how, chance)
        project.read("src/cart.py", session="the next")
        entries = list(journal.read_entries(journal.session_file(project.workspace, session)))
        has_stop, has_command = sum(e.kind == "stop" for e in entries) == 2, entries[-1].kind == "pre-tool"
        texts = [stored.note.text for stored in open_store(project.workspace).all()]
        lost += [claim for claim in claims if has_stop and texts.count(claim) != 1]
        lost += [f"the denial of trial {number}"] * (has_command and '"deny"' not in printed)
        interrupted, recorded = interrupted + was_hit + was_hit_too, recorded + has_stop + has_command
    return Losses(interrupted, recorded, lost)


def _be_asked(project: Project, session: str) -> None:
    project.prompt("Why do retries stop?", session=session, attended=True)
    for _ in range(3):
        project.send("post-tool", call=ToolCall("read", paths=("src/retry.py",)), session=session, attended=True)
    assert project.send("stop", session=session, attended=True).ask


def _interrupt(project: Project, session: str, payload: dict, how: str, chance: random.Random) -> tuple[bool, str]:
    """Most are interrupted just after their event has reached the journal, since that is where the promise begins."""
    file = journal.session_file(project.workspace, session)
    size, waits_for_the_journal, pipe = os.path.getsize(file), chance.random() < 0.8, subprocess.PIPE
    options = {"cwd": project.root, "env": project.env, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(hook_words("claude-code"), stdin=pipe, stdout=pipe, **options) as hook:
        hook.stdin.write(json.dumps(payload | {"session_id": session, "cwd": str(project.root)}).encode())
        hook.stdin.close()
        while waits_for_the_journal and os.path.getsize(file) == size and hook.poll() is None:
            time.sleep(0.0005)
        time.sleep(chance.random() ** 2 * 0.08)
        if is_running := hook.poll() is None:
            hook.send_signal(signal.SIGKILL if how == "killed" else signal.SIGSTOP)
            if how == "starved":
                time.sleep(_PAUSE)
                hook.send_signal(signal.SIGCONT)
        return is_running, hook.stdout.read().decode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        os.environ.clear()
        os.environ.update(clean_environment(name))
        ways = ("killed", "starved")
        found = {how: run_trials(new_project(Path(name, how)), how, arguments.trials, arguments.seed) for how in ways}
    rows = [[how, each.interrupted, each.recorded, len(each.lost)] for how, each in found.items()]
    print_table(["Hooks", "Interrupted", "Events in the journal", "Notes or denials lost"], rows)
    sys.exit(any(each.lost for each in found.values()))


if __name__ == "__main__":
    main()
