"""How long `cued check` takes on 10,000 notes about real code: the Python standard library, copied to a new repository.

Run with `python -m benchmarks.check_time`. It exits 1 on a missed target.
"""

import argparse
import ast
import json
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from cued.code.checker import Checker
from cued.notes.note import Note
from cued.notes.note_file import format_note
from cued.workspace.paths import find_workspace

COLD_SECONDS, WARM_SECONDS = 10, 2
_LEFT_OUT = shutil.ignore_patterns("test", "tests", "idle_test", "site-packages", "__pycache__", "*.so", "*.a", "*.whl")
_COMMITS = 20  # over which the notes are written, so that their stamps name different ones
_EDITED_FILES, _RENAMED_FILES = 50, 5


class Timing(NamedTuple):
    wall: float
    cpu: float
    states: Counter[str]


class Repository:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(root), "GIT_CONFIG_NOSYSTEM": "1"}

    def git(self, *arguments: str) -> None:
        identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
        subprocess.run(["git", *identity, *arguments], cwd=self.root, env=self.environment, check=True)

    def commit(self) -> None:
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", "Change")

    def fill(self, count: int, dice: random.Random) -> None:
        """One shared note for each of `count` functions, stamped as `cued remember` would."""
        shutil.copytree(sysconfig.get_path("stdlib"), self.root, ignore=_LEFT_OUT, dirs_exist_ok=True)
        self.git("init", "--quiet")
        self.commit()
        refs = [
            f"{file.relative_to(self.root).as_posix()}::{name}"
            for file in sorted(self.root.rglob("*.py"))
            for name in dict.fromkeys(name for name, _ in _functions(ast.parse(file.read_bytes())))
        ]
        refs = sorted(dice.sample(refs, count))
        workspace = find_workspace(str(self.root))
        workspace.set_up()
        checker = Checker(workspace)
        with checker.batch():
            anchors = [checker.stamp(ref) for ref in refs]
        commits = [self._empty_commit() for _ in range(_COMMITS)]
        (folder := self.root / ".cued" / "notes").mkdir(parents=True)
        for number, anchor in enumerate(anchors):
            anchor = anchor._replace(stamps=(anchor.stamps[0]._replace(commit=dice.choice(commits)),))
            text = f"Callers of {anchor.ref} must handle its errors themselves, as finding {number} showed."
            note = Note(text, f"n{number:05}", anchors=(anchor,), evidence="agent-claimed", created="2026-01-31")
            (folder / f"{note.id}.md").write_text(format_note(note), encoding="utf-8")
        self.commit()

    def _empty_commit(self) -> str:
        self.git("commit", "--quiet", "--allow-empty", "--message", "Work")
        return subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=self.root, env=self.environment, text=True)[
            :-1
        ]

    def drift(self, dice: random.Random) -> None:
        """Change a function in some files and rename others, over several commits."""
        files = [file for file in sorted(self.root.rglob("*.py")) if list(_functions(ast.parse(file.read_bytes())))]
        for number, file in enumerate(dice.sample(files, _EDITED_FILES + _RENAMED_FILES)):
            if number < _RENAMED_FILES:
                file.rename(file.with_name(f"renamed_{file.name}"))
                continue
            lines = file.read_bytes().split(b"\n")
            _, function = dice.choice(list(_functions(ast.parse(file.read_bytes()))))
            lines.insert(function.lineno - 1, b" " * function.col_offset + b"@traced")
            file.write_bytes(b"\n".join(lines))
            if number % 10 == 0:
                self.commit()
        self.commit()

    def check(self, cold: bool) -> Timing:
        if cold:
            shutil.rmtree(self.root / ".git" / "cued")
            find_workspace(str(self.root)).set_up()
        command = [Path(sys.executable).with_name("cued"), "check", "--json"]
        started, used = time.perf_counter(), _cpu_of_children()
        done = subprocess.run(command, cwd=self.root, env=self.environment, stdout=subprocess.PIPE, check=False)
        wall, cpu = time.perf_counter() - started, _cpu_of_children() - used
        return Timing(wall, cpu, Counter(note["state"] for note in json.loads(done.stdout)))


def _functions(parent: ast.Module | ast.ClassDef, owner: str = "") -> list[tuple[str, ast.FunctionDef]]:
    functions = [node for node in parent.body if isinstance(node, ast.FunctionDef) and node.name != "_"]
    found = [(owner + node.name, node) for node in functions]
    classes = [node for node in parent.body if isinstance(node, ast.ClassDef)]
    return found + [each for node in classes for each in _functions(node, f"{owner}{node.name}.")]


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(repository: Repository, code: str, runs: int) -> bool:
    is_met = True
    for cache, limit in (("cold", COLD_SECONDS), ("warm", WARM_SECONDS)):
        timings = [repository.check(cold=cache == "cold") for _ in range(runs)]
        wall, cpu = (statistics.median(timing[at] for timing in timings) for at in (0, 1))
        states = ", ".join(f"{count:,} {state}" for state, count in timings[0].states.most_common())
        print(f"| {code} | {cache} | {wall:.2f} | {cpu:.2f} | {limit} | {states} |", flush=True)
        is_met &= wall < limit and all(timing.states == timings[0].states for timing in timings)
    return is_met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=3, help="the median is reported")
    options, dice = parser.parse_args(), random.Random(1)
    with tempfile.TemporaryDirectory() as root:
        repository = Repository(Path(root).resolve())
        repository.fill(options.notes, dice)
        print("| Code | Cache | Wall, s | CPU, s | Target, s | Verdicts |\n|---|---|--:|--:|--:|---|")
        results = [measure(repository, "as stamped", options.runs)]
        repository.drift(dice)
        results.append(measure(repository, f"{_EDITED_FILES} files edited, {_RENAMED_FILES} renamed", options.runs))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
