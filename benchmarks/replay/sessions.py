"""The sessions of a repository that uses Entire, which keeps transcripts on a branch beside the code.

for session in load_sessions("path/to/repository"):
    for step in session.commands:
        print(step.command, step.output)
"""

import contextlib
import hashlib
import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.replay.git import blobs, git
from benchmarks.replay.records import ROOT, RecordedSession, Step
from benchmarks.replay.transcript import Row, steps_of
from cued.workspace.files import write_atomic

BRANCH = "entire/checkpoints/v1"
_PARSER = ("records.py", "transcript.py", "sessions.py")


class _Commit(NamedTuple):
    id: str
    parent: str
    time: int
    checkpoint: str  # empty for a merge on the hosting site, which repeats its commits' trailers


def load_sessions(repository: str | Path, with_unseen: bool = False) -> list[RecordedSession]:
    """Oldest first. The newest third is unseen: it is for a final measurement, and never for development."""
    source = Path(repository).resolve()
    tips = git(source, "for-each-ref", "--format=%(objectname)", f"refs/heads/{BRANCH}", f"refs/remotes/*/{BRANCH}")
    if not tips:
        raise SystemExit(f"{source} has no branch {BRANCH}, so it holds no recorded sessions")
    tip = tips.split()[0]
    parser = b"".join(Path(__file__).with_name(name).read_bytes() for name in _PARSER)
    cache = Path(tempfile.gettempdir(), "cued-replay", hashlib.sha256(tip.encode() + parser).hexdigest()[:16])
    if not cache.exists():
        cache.parent.mkdir(mode=0o700, exist_ok=True)
        write_atomic(str(cache), "\n".join(json.dumps(session) for session in _parse(source, tip)))
    lines = cache.read_text().splitlines()
    seen = len(lines) - len(lines) // 3
    records = map(json.loads, lines if with_unseen else lines[:seen])
    return [
        RecordedSession(name, base, [Step(*step) for step in steps], is_unseen=position >= seen)
        for position, (name, base, steps, _) in enumerate(records)
    ]


def _parse(source: Path, tip: str) -> Iterator[RecordedSession]:
    commits = _commits(source)
    transcripts = [(_rows(text), name, checkpoints) for name, text, checkpoints in _transcripts(source, tip)]
    # A resumed or forked session repeats its parent's rows, so it starts at the same time and ends later.
    dated = sorted(
        (each for each in transcripts if each[0]), key=lambda t: (t[0][0]["timestamp"], t[0][-1]["timestamp"])
    )
    played: set[str] = set()
    for rows, name, checkpoints in dated:
        steps = steps_of(row for row in rows if row["uuid"] not in played)
        played.update(row["uuid"] for row in rows)
        if any(step.hook in ("UserPromptSubmit", "PreToolUse") for step in steps):
            yield _with_commits(name, steps, commits, checkpoints)


def _transcripts(source: Path, tip: str) -> Iterator[tuple[str, str, set[str]]]:
    """Each session's id, its longest transcript that is present, and its checkpoints."""
    paths = [path for path in git(source, "ls-tree", "-r", "--name-only", tip).split("\n") if "/full.jsonl" in path]
    folders = [f"{tip}:{path.removesuffix('full.jsonl')}" for path in paths if path.endswith(".jsonl")]
    names = "".join(f"{folder}full.jsonl\n" for folder in folders)
    sizes = [line.split()[-1] for line in git(source, "cat-file", "--batch-check", stdin=names).splitlines()]
    described = blobs(source, [f"{folder}metadata.json" for folder in folders])
    copies: dict[str, list[tuple[int, str]]] = defaultdict(list)
    checkpoints: dict[str, set[str]] = defaultdict(set)
    for folder, size, content in zip(folders, sizes, described, strict=True):
        metadata = json.loads(content or "{}")
        if metadata.get("agent") == "Claude Code":
            checkpoints[metadata["session_id"]].add(metadata["checkpoint_id"])
            if size.isdigit():
                copies[metadata["session_id"]].append((int(size), folder))
    for name, found in copies.items():
        yield name, git(source, "cat-file", "blob", f"{max(found)[1]}full.jsonl"), checkpoints[name]


def _rows(transcript: str) -> list[Row]:
    if folders := re.findall(r'"cwd": ?"([^"]{2,})"', transcript):
        transcript = transcript.replace(min(folders, key=len), ROOT)
    rows = []
    for line in transcript.split("\n"):
        with contextlib.suppress(ValueError):  # a checkpoint can catch a row half written
            rows.append(json.loads(line))
    return [row for row in rows if "uuid" in row and "timestamp" in row]


def _commits(source: Path) -> list[_Commit]:
    """Oldest first, without Entire's own."""
    layout = "--format=%x00%H,%P,%at,%ce,%(trailers:key=Entire-Checkpoint,valueonly,separator=%x20)"
    log = git(source, "log", "--exclude=refs/*/entire/*", "--all", layout)
    commits = []
    for line in log.split("\0")[1:]:
        name, parents, written, committer, checkpoint = line.strip().split(",", 4)
        own = "" if committer.startswith("noreply@") else checkpoint
        commits.append(_Commit(name, parents.partition(" ")[0], int(written), own))
    return sorted(commits, key=lambda commit: commit.time)


def _with_commits(name: str, steps: list[Step], commits: list[_Commit], checkpoints: set[str]) -> RecordedSession:
    """A commit is known from the command that printed its id, or else from its trailer and its time."""
    made: dict[int, _Commit] = {}
    for position, step in enumerate(steps):
        if step.commit and (commit := next((each for each in commits if each.id.startswith(step.commit)), None)):
            made[position] = commit
    times = {commit.time for commit in made.values()}  # a rebase copies a commit, with its time and its trailer
    for commit in commits:
        if commit.checkpoint in checkpoints and steps[0].time <= commit.time and commit.time not in times:
            later = (at for at, step in enumerate(steps) if step.time >= commit.time and step.hook != "PreToolUse")
            made.setdefault(next(later, len(steps) - 1), commit)
    for position, commit in made.items():
        steps[position] = steps[position]._replace(commit=commit.id)
    earlier = [commit for commit in commits if commit.time <= steps[0].time] or commits[:1]
    return RecordedSession(name, (made[min(made)].parent if made else "") or earlier[-1].id, steps)
