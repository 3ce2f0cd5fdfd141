"""Replay recorded sessions through cued, and report what it said, what that cost and whether it was needed.

python -m benchmarks.replay REPOSITORY [REPOSITORY ...] [--sessions N] [--json FILE] [--keep FOLDER]
"""

import argparse
import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tqdm import tqdm

from benchmarks.replay.outcomes import outcome_of, surroundings
from benchmarks.replay.player import INIT, MODEL_CACHE, Played, isolated_player
from benchmarks.replay.records import RecordedSession
from benchmarks.replay.sessions import load_sessions
from benchmarks.replay.tables import Record, print_figures
from cued.notes.note import AUTOMATIC_KINDS, KINDS
from cued.notes.store import open_store
from cued.workspace.paths import find_workspace


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.replay", description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path, help="with an Entire history; bare or not")
    parser.add_argument("--sessions", type=int, metavar="N", help="stop after N sessions of each")
    parser.add_argument("--skip", type=int, default=0, metavar="N", help="leave out the first N sessions of each")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write every injection, with what came next")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the checkouts and stores in this new folder")
    parser.add_argument("--no-import", action="store_true", help="do not import the instruction files first")
    parser.add_argument("--no-model", action="store_true", help="match prompts by their words alone")
    parser.add_argument("--unseen", action="store_true", help="replay everything, and report only the newest third")
    parser.add_argument("--all", action="store_true", help="report every session, of a history that is wholly unseen")
    options = parser.parse_args()
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists already")
    records: list[Record] = []
    with tempfile.TemporaryDirectory(prefix="cued-replay-") as temporary:
        for number, repository in enumerate(options.repositories):
            folder = (options.keep or Path(temporary)).resolve() / str(number)
            found = list(_replay(repository.resolve(), folder, options))
            print_figures(str(repository), found)
            records += found
    if len(options.repositories) > 1:
        print_figures("Together", sorted(records, key=lambda record: record["number"]))
    if options.json:
        options.json.write_text(json.dumps(records, indent=1))


def _replay(source: Path, folder: Path, options: argparse.Namespace) -> Iterator[Record]:
    sessions = load_sessions(source, options.unseen or options.all)[options.skip :][: options.sessions]
    if not sessions:
        return
    commands = [[*INIT, *(["--no-model"] if options.no_model else [])]]
    commands += [] if options.no_import else [["import"]]
    with isolated_player(source, folder, folder / "cache" if options.no_model else MODEL_CACHE) as player:
        player.set_up(sessions[0], commands)
        workspace = find_workspace(str(player.checkout.root))
        for number, session in enumerate(tqdm(sessions, unit="session", disable=None, leave=False)):
            played = player.play(session)
            if options.all or session.is_unseen == options.unseen:
                yield {"repository": str(source), "number": number, **_record(session, played)}
        kinds = Counter(stored.note.kind for stored in open_store(workspace).all((*KINDS, *AUTOMATIC_KINDS)))
    checkout = player.checkout
    print(
        f"{source}: {checkout.lost_edits} of {checkout.edits} edits did not apply; kept {dict(kinds)}", file=sys.stderr
    )


def _record(session: RecordedSession, played: Played) -> Record:
    injections = []
    for each in played.injections:
        step = session.steps[each.position]
        where = {"event": f"{step.hook} {step.tool}".strip(), "agent": step.agent}
        outcome = outcome_of(session, each)._asdict()
        injections.append(each._asdict() | where | outcome | surroundings(session, each.position))
    return played._asdict() | {"id": session.id, "turns": len(session.prompts), "injections": injections}


if __name__ == "__main__":
    main()
