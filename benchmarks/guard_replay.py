"""How often guards speak, and how much cued injects, when real sessions are replayed through the hook's engine.

    python -m benchmarks.guard_replay TRANSCRIPT...

Exits 1 if a guard blocks a call, or if guards speak on 2% of the calls of sessions that broke no contract.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from cued.clients.transcripts import read_transcript
from cued.engine import handle
from cued.features.tasks.lifecycle import close_task, start_task
from cued.features.tasks.task import Update
from cued.notes.note import Author
from cued.session import journal
from cued.session.describe import describe
from cued.workspace.paths import find_workspace

MOST_SPEAKING = 0.02
SOURCES = ("guard", "failure", "brief")  # how the keys of the deliveries that are counted begin
COLUMNS = {
    "calls": "Tool calls",
    "spoke": "Guards spoke",
    "blocked": "Blocked",
    "guard": "Guard tokens",
    "failure": "Failure tokens",
    "brief": "Brief tokens",
    "all": "All injected tokens",
}


def relocated(transcript, root):
    """The session's events, as if it had run in `root`."""
    events = list(read_transcript(transcript))
    origin = events[0].cwd

    def move(text):
        return text.replace(origin, root) if origin else text

    for event in events:
        if call := event.call:
            paths = tuple(map(move, call.paths))
            call = call._replace(paths=paths, command=move(call.command), output=move(call.output))
        yield event._replace(cwd=move(event.cwd) or root, call=call, transcript="")


def edited(events, root):
    return [path for event in events for path in describe(event, root).edits if not os.path.isabs(path)]


def read(events, root):
    return [each.path for event in events for each in describe(event, root).reads if not os.path.isabs(each.path)]


def write_stand_ins(root, paths):
    """Commands are not run, so a line of text stands for each file that a session used."""
    for file in (Path(root, path) for path in paths):
        if not file.is_dir() and not any(folder.is_file() for folder in file.parents):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"{time.time()}\n")


def kept_contract(events, root):
    """Written with hindsight, so that any word about it is a false alarm."""
    scope = tuple(dict.fromkeys(path.partition("/")[0] for path in edited(events, root)))
    return Update(goal="The session's task", scope=scope, first=f"read {read(events, root)[0]}")


def broken_contract(events, root):
    """A scope of one folder, and a first action and a validation that no session takes."""
    scope = tuple(os.path.dirname(path) or path for path in edited(events, root)[:1])
    return Update(goal="The session's task", scope=scope, first="make reproduce", validate="make check")


SETTINGS = {"No task": None, "A contract that is kept": kept_contract, "A contract that is broken": broken_contract}


def replay(workspace, events):
    counts = Counter()

    def send(event):
        counts["blocked"] += bool(handle(workspace.with_time_limit(2), event._replace(time=time.time())).deny)

    for event in events:
        if event.call:
            # A transcript has one event for a call, where a client fires a hook before it and one after.
            send(event._replace(kind="pre-tool", call=event.call._replace(output="", exit_code=None, failed=False)))
            write_stand_ins(workspace.root, edited([event], workspace.root))
            counts["calls"] += 1
        send(event)
    for session in {event.session for event in events}:
        for entry in journal.read_entries(journal.session_file(workspace, session)):
            said = [(each.key.partition(":")[0], each.tokens) for each in entry.deliveries if not each.suppressed]
            counts.update(spoke=any(source == "guard" for source, _ in said), all=entry.injected_tokens)
            counts.update({name: sum(tokens for source, tokens in said if source == name) for name in SOURCES})
    return counts


def measure(transcripts, folder, contract):
    """One repository for all sessions, so that each inherits the handoff and the failures of those before it."""
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", folder], check=True)
    workspace = find_workspace(folder)
    workspace.set_up()
    root = workspace.root
    runs = {Path(path).name.partition(".")[0]: list(relocated(path, root)) for path in transcripts}
    write_stand_ins(root, [path for events in runs.values() for path in read(events, root)])
    git = ["git", "-C", root, "-c", "user.name=Replay", "-c", "user.email=replay@example.com"]
    subprocess.run([*git, "add", "--all"], check=True)
    subprocess.run([*git, "commit", "--quiet", "--allow-empty", "--message=Stand-ins"], check=True)
    results = {}
    for name, events in runs.items():
        task = start_task(workspace, Author(), contract(events, root)) if contract else None
        results[name] = replay(workspace, events)
        if task:
            close_task(workspace, Author(), Update(), task.id)
    return results


def print_table(headings, rows):
    print("| " + " | ".join(headings) + " |\n|---|" + "--:|" * (len(headings) - 1))
    for name, *cells in rows:
        print("| " + " | ".join([name, *(cell if isinstance(cell, str) else f"{cell:,.0f}" for cell in cells)]) + " |")
    print()


def summary(setting, total, runs):
    spoke = f"{total['spoke']} ({total['spoke'] / total['calls']:.1%})"
    return [setting, total["calls"], spoke, total["blocked"], *(total[name] / runs for name in (*SOURCES, "all"))]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("transcripts", nargs="+", metavar="TRANSCRIPT")
    transcripts = sorted(parser.parse_args().transcripts, key=lambda path: next(iter(read_transcript(path))).time)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(HOME=folder, XDG_CONFIG_HOME=folder, XDG_CACHE_HOME=folder)
        results = {
            setting: measure(transcripts, os.path.join(folder, str(number)), contract)
            for number, (setting, contract) in enumerate(SETTINGS.items())
        }
    totals = {setting: sum(runs.values(), Counter()) for setting, runs in results.items()}
    per_run = [f"{title} a run" if name in (*SOURCES, "all") else title for name, title in COLUMNS.items()]
    print_table(["Setting", *per_run], [summary(name, total, len(transcripts)) for name, total in totals.items()])
    rates = [total["spoke"] / total["calls"] for name, total in totals.items() if SETTINGS[name] is not broken_contract]
    sys.exit(max(rates) >= MOST_SPEAKING or any(total["blocked"] for total in totals.values()))


if __name__ == "__main__":
    main()
