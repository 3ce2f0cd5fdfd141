"""Replays real Claude Code transcripts against notes on files that they do and do not touch, and audits every fire.

Exits 1 on a false alarm, on a missed file, or if the control's careless cues raise no false alarm.
"""

import argparse
import posixpath
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.experiments.audit import Call, calls_in, justification
from benchmarks.experiments.sandbox import add_notes, sandbox
from benchmarks.guard_replay import relocated, write_stand_ins
from benchmarks.support import print_table
from cued.engine import handle
from cued.workspace.events import Event
from tests.support.project import Project

_CLAIM = "Planted claim {}."
_FIRED = re.compile(r"Planted claim (\d+)\.")
# Opens the line on which cued, when it asks what was learned, lists the notes that it has.
_LISTING = "Already saved"
COLUMNS = {
    "calls": "Tool calls",
    "fires": "Fires",
    "opened": "File opened",
    "named": "Named in a command",
    "restored": "Restored after a compaction",
    "listed": "Listed as already saved",
    "": "False alarms",
    "due": "Files opened",
    "missed": "Missed",
}


class Fire(NamedTuple):
    run: str
    path: str
    reason: str  # empty for a false alarm
    cause: str


class Replayed(NamedTuple):
    fires: list[Fire]
    counts: Counter[str]


def planted(runs: Mapping[str, Mapping[str, Call]]) -> dict[str, list[str]]:
    """The files to put a note on, by kind. A file that one run opens is a near miss for the others."""
    calls = [call for each in runs.values() for call in each.values()]
    opened = sorted({call.opened for call in calls if _opens_a_file(call)})
    mentioned = sorted({path for call in calls for path in call.mentioned} - set(opened))
    alike = sorted({twin for path in opened for twin in _lookalikes(path)} - {*opened, *mentioned})
    return {"opened by some run": opened, "only listed in results": mentioned, "lookalikes": alike}


def _opens_a_file(call: Call) -> bool:
    return bool(call.opened) and call.succeeded and not call.opened.startswith("..")


def _lookalikes(path: str) -> list[str]:
    """The same name elsewhere, a longer path with the same end, and a longer name with the same start."""
    folder, name = posixpath.split(path)
    return [posixpath.join(folder, "legacy", name), f"vendor/{path}", f"{path}.orig"]


def measure(runs: Mapping[str, Mapping[str, Call]], paths: Sequence[str], careless: bool) -> dict[str, Replayed]:
    """`runs` are by transcript. A careless cue matches a file's name in any folder."""
    with sandbox() as project:
        write_stand_ins(project.root, paths)
        paths = [path for path in paths if (project.root / path).is_file()]
        project.commit()
        notes = [
            {"text": _CLAIM.format(number), "anchors": [path], "cues": [{"path": Path(path).name}] * careless}
            for number, path in enumerate(paths)
        ]
        add_notes(project, notes)
        return {transcript: _replay(project, transcript, calls, paths) for transcript, calls in runs.items()}


def _replay(project: Project, transcript: str, calls: Mapping[str, Call], paths: Sequence[str]) -> Replayed:
    fires: list[Fire] = []
    for event in _hook_events(transcript, str(project.root)):
        call = calls.get(event.call.id) if event.call else None
        earlier = {fire.path for fire in fires if fire.reason}
        for line in handle(project.workspace, event._replace(time=time.time())).context.splitlines():
            for path in (paths[int(number)] for number in _FIRED.findall(line)):
                reason = justification(path, call, earlier, event.kind == "post-compaction", line.startswith(_LISTING))
                fires.append(Fire(_name(transcript), path, reason, call.text if call else event.kind))
    due = {call.opened for call in calls.values() if _opens_a_file(call)}
    delivered = {fire.path for fire in fires if fire.reason != "listed"}
    counts = Counter(fire.reason for fire in fires)
    counts.update(calls=len(calls), fires=len(fires), due=len(due), missed=len(due - delivered))
    return Replayed(fires, counts)


def _hook_events(transcript: str, root: str) -> Iterator[Event]:
    """A transcript has one event for a call, where a client fires a hook before it and one after."""
    for event in relocated(transcript, root):
        if event.call:
            yield event._replace(kind="pre-tool", call=event.call._replace(output="", exit_code=None, failed=False))
        yield event


def _name(transcript: str) -> str:
    return Path(transcript).name.partition(".")[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("transcripts", nargs="+", metavar="TRANSCRIPT", help="stream-json, plain or gzipped")
    parser.add_argument("--fires", action="store_true", help="list every fire, not only the false alarms")
    given = parser.parse_args()
    runs = {transcript: calls_in(transcript) for transcript in given.transcripts}
    kinds = planted(runs)
    paths = [path for each in kinds.values() for path in each]
    real, control = measure(runs, paths, careless=False), measure(runs, paths, careless=True)
    total, control_total = (sum((each.counts for each in arm.values()), Counter()) for arm in (real, control))
    rows = {_name(transcript): each.counts for transcript, each in real.items()}
    rows |= {"**All runs**": total, "Control: cues on the file's name alone": control_total}
    print(f"Notes on {len(paths):,} files: " + ", ".join(f"{len(each):,} {kind}" for kind, each in kinds.items()), "\n")
    print_table(["Run", *COLUMNS.values()], [[name, *(row[key] for key in COLUMNS)] for name, row in rows.items()])
    for fire in (fire for each in real.values() for fire in each.fires if given.fires or not fire.reason):
        print(f"\n- {fire.reason or 'FALSE ALARM'}: {fire.path} in {fire.run}, at: {fire.cause}")
    sys.exit(bool(total[""] or total["missed"] or not control_total[""]))


if __name__ == "__main__":
    main()
