"""How often guards speak, and how much cued injects, when real sessions are replayed through the hook's engine.

    python -m benchmarks.guard_replay TRANSCRIPT...

Exits 1 if guards speak on 2% of tool calls or more, or block any.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from cued.continuity.tasks.lifecycle import close_task, start_task
from cued.continuity.tasks.task import Update
from cued.engine import handle
from cued.harnesses.transcripts import read_transcript
from cued.journal.describe import describe
from cued.notes.note import Author
from cued.workspace.paths import find_workspace
from cued.workspace.text import count_tokens

TARGET = 0.02
COLUMNS = ("calls", "spoke", "blocked", "guard tokens", "all tokens")


def relocated(transcript, root):
    """The session's events, as if it had run in `root`."""
    events = list(read_transcript(transcript))
    origin = events[0].cwd

    def move(text):
        return text.replace(origin, root) if origin else text

    for event in events:
        if call := event.call:
            call = call._replace(
                paths=tuple(map(move, call.paths)), command=move(call.command), output=move(call.output)
            )
        yield event._replace(cwd=move(event.cwd) or root, call=call, transcript="")


def project_paths(paths):
    return [path for path in paths if not os.path.isabs(path)]


def write_stand_ins(root, paths, replace):
    """Commands are not run, so a line of text stands for each file that a session used."""
    for file in (Path(root, path) for path in project_paths(paths)):
        if not file.is_dir() and (replace or not file.exists()) and not any(p.is_file() for p in file.parents):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"{time.time()}\n")


def strict_contract(events, root):
    """A scope that sessions are bound to leave, and a first action and a validation that none takes."""
    edits = [path for event in events for path in project_paths(describe(event, root).edits)]
    scope = (os.path.dirname(edits[0]) or edits[0],) if edits else ()
    return Update(goal="The session's task", scope=scope, first="make reproduce", validate="make check")


def replay(workspace, events):
    counts = Counter()

    def send(event):
        return handle(workspace.with_time_limit(2), event._replace(time=time.time()))

    for event in events:
        replies = []
        if event.call:
            # A transcript has one event for a call, where a client fires a hook before it and one after.
            request = event.call._replace(output="", exit_code=None, failed=False)
            replies.append(send(event._replace(kind="pre-tool", call=request)))
            write_stand_ins(workspace.root, describe(event, workspace.root).edits, replace=True)
        replies.append(send(event))
        text = "\n".join(filter(None, (reply.context + reply.deny + reply.ask for reply in replies)))
        guard_lines = [line for line in text.splitlines() if line.startswith("- [guard")]
        blocked = any(reply.deny for reply in replies)
        counts.update({"calls": bool(event.call), "spoke": bool(guard_lines or blocked), "blocked": blocked})
        counts.update({"guard tokens": count_tokens("\n".join(guard_lines)), "all tokens": count_tokens(text)})
    return counts


def measure(transcripts, folder, with_contract):
    """One repository for all sessions, so that each inherits the handoff and the failures of those before it."""
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", folder], check=True)
    workspace = find_workspace(folder)
    workspace.set_up()
    print(f"\n{'With a strict contract' if with_contract else 'With no task'}\n")
    print_row("run", COLUMNS)
    print("|---|" + "--:|" * len(COLUMNS))
    total = Counter()
    for transcript in transcripts:
        events = list(relocated(transcript, workspace.root))
        reads = [read.path for event in events for read in describe(event, workspace.root).reads]
        write_stand_ins(workspace.root, reads, replace=False)
        task = start_task(workspace, Author(), strict_contract(events, workspace.root)) if with_contract else None
        counts = replay(workspace, events)
        if task:
            close_task(workspace, Author(), Update(), task.id)
        print_row(Path(transcript).name.partition(".")[0], [counts[column] for column in COLUMNS])
        total.update(counts)
    print_row("total", [total[column] for column in COLUMNS])
    rate = total["spoke"] / max(total["calls"], 1)
    print(
        f"\nGuards spoke on {rate:.2%} of calls; {total['all tokens'] / len(transcripts):,.0f} tokens injected a run."
    )
    return total["calls"] > 0 and rate < TARGET and not total["blocked"]


def print_row(name, cells):
    print("| " + " | ".join(map(str, [name, *cells])) + " |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("transcripts", nargs="+", metavar="TRANSCRIPT")
    transcripts = sorted(parser.parse_args().transcripts, key=lambda path: next(iter(read_transcript(path))).time)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(HOME=folder, XDG_CONFIG_HOME=folder, XDG_CACHE_HOME=folder)
        met = [measure(transcripts, os.path.join(folder, str(contract)), contract) for contract in (False, True)]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
