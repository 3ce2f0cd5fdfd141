"""Replay recorded sessions, and report what briefs, rules, failures and guards cost and whether they were true.

python -m benchmarks.continuity REPOSITORY [REPOSITORY ...] [--unseen] [--json FILE]
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.continuity.checks import LABELS, name_of, read_labels
from benchmarks.replay.outcomes import surroundings
from benchmarks.replay.player import INIT, Played, isolated_player
from benchmarks.replay.records import RecordedSession
from benchmarks.replay.sessions import load_sessions
from cued.features.brief.resume import resume
from cued.features.guards.questions import guard_final
from cued.notes.note import Author
from cued.notes.store import open_store
from cued.workspace.config import load_config
from cued.workspace.paths import find_workspace

_KINDS = ("brief", "howto", "failure", "guard")
# Written apart from cued's own patterns, so that a rule which it cannot read counts against it.
_RULE = (
    r"\berror (TS\d{4})\b|\b(MD\d{3})/[a-z]|✖ .*\[([a-z]+(?:-[a-z]+)+)\]|(clippy::\w+)"
    r"|^ *\d+:\d+ +(?:error|warning) .*  (\S+)$|\S  (react-hooks/[\w-]+)$"
)
_DENIAL = r"(?i)no test\b.{0,40}\bseen"


def trips(session: RecordedSession) -> dict[str, int]:
    """Where in the session each rule is first reported."""
    found: dict[str, int] = {}
    for position, step in enumerate(session.steps):
        for match in re.finditer(_RULE, step.output, re.MULTILINE) if step.is_result and step.command else ():
            found.setdefault(match[match.lastindex], position)
    return found


def count_rules(session: RecordedSession, played: Played, earlier: set[str]) -> Counter[str]:
    """A subagent may write the file whose check the main agent then runs, so both ways of being told are counted."""
    counts = Counter[str]()
    for rule, position in trips(session).items():
        if rule in earlier:
            naming = [each for each in played.injections if each.position < position and rule in each.text]
            told = {session.steps[each.position].agent for each in naming}
            is_told = session.steps[position].agent in told
            counts.update({"rules tripped again": 1, "named before": bool(told), "named to that agent": is_told})
            print(f"{session.id[:8]} {rule}: {'named' if told else 'not named'}")
    return counts


def count_denials(session: RecordedSession, played: Played, root: Path, labels: dict[str, str]) -> Counter[str]:
    """Hooks say little, so the fullest brief and the final guard are asked for as well, after each session."""
    has_run = any(name_of(step) in labels for step in session.commands)
    workspace, reader = find_workspace(str(root)), Author("agent", "claude-code", "reader")
    texts = [resume(open_store(workspace), load_config(workspace), reader).text, guard_final(workspace, reader).reason]
    texts += [each.text for each in played.injections if each.key.startswith(_KINDS)]
    denials = [text for text in texts if has_run and re.search(_DENIAL, text)]
    for text in denials:
        print(f"{session.id[:8]} ran a check, but cued said: {text}")
    return Counter({"sessions that ran a check": has_run, "denied": bool(denials)})


def replay(source: Path, folder: Path, unseen: bool, labels: dict[str, str]) -> Iterator[tuple[Counter[str], dict]]:
    sessions, earlier = load_sessions(source, unseen), set[str]()
    with isolated_player(source, folder, folder / "cache") as player:
        player.set_up(sessions[0], [[*INIT, "--no-model"]])
        for session in sessions:
            played = player.play(session)
            if session.is_unseen == unseen:
                ours = [each for each in played.injections if each.key.startswith(_KINDS)]
                counts = Counter({"sessions": 1, "faults": len(played.faults)})
                counts.update(count_rules(session, played, earlier))
                counts.update(count_denials(session, played, player.checkout.root, labels))
                for each in ours:
                    counts.update({f"tokens: {each.key.partition(':')[0]}": each.tokens, "messages": 1})
                cases = [each._asdict() | surroundings(session, each.position) for each in ours]
                yield counts, {"id": session.id, "injections": cases, "faults": played.faults}
            earlier.update(trips(session))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.continuity", description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--unseen", action="store_true", help="replay everything, and report only the newest third")
    parser.add_argument("--json", type=Path, help="write the injections, for benchmarks.replay.labels")
    options = parser.parse_args()
    total, records, labels = Counter[str](), [], read_labels(LABELS)
    for source in options.repositories:
        with tempfile.TemporaryDirectory(prefix="cued-continuity-") as folder:
            for counts, record in replay(source.resolve(), Path(folder).resolve(), options.unseen, labels):
                total.update(counts)
                records.append(record)
    for name, count in sorted(total.items()):
        print(f"{name}: {count / total['sessions']:.0f} a session" if name.startswith("tokens") else f"{name}: {count}")
    if options.json:
        options.json.write_text(json.dumps(records, indent=1))


if __name__ == "__main__":
    main()
