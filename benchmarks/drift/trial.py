"""One pair of releases: stamp every symbol of the old one, change the checkout, and score the verdicts."""

import os
import random
import re
import shutil
from collections import Counter
from pathlib import Path

from benchmarks.drift import edits
from benchmarks.drift.corpus import Pair, run, sources
from benchmarks.drift.edits import Place
from benchmarks.drift.oracle import Definition, Definitions, definitions, write_files
from cued.code.anchors import Anchor, Verdict, parse_ref
from cued.code.checker import Checker
from cued.code.syntax import parse
from cued.workspace.paths import find_workspace

SAME = ("fresh", "moved", "suspect")
ALARMS = ("changed", "missing")
_ROUNDS_OF_MOVES = 3


def _lines(source: str, first: int, last: int) -> list[str]:
    return source.split("\n")[first - 1 : last]


# Each gives what a simpler tool would hash, from the symbol as stamped, the symbol now and its file now.
SIMPLE_HASHES = {
    "whole file": lambda stamped, now, source: source,
    "line range": lambda stamped, now, source: [_lines(source, *span) for span in stamped.spans],
    "symbol, no whitespace": lambda stamped, now, source: "".join(now.text(source).split()),
    "symbol, first 12 lines": lambda stamped, now, source: now.text(source).split("\n")[:12],
}


class Trial:
    def __init__(self, cache: Path, root: Path, pair: Pair) -> None:
        self.cache, self.root, self.pair = cache, root, pair
        self.files = sources(cache, pair, pair.old)
        self.found = definitions(cache, pair.language, self.files)
        self.counts: Counter[str] = Counter()
        self.faults: list[str] = []
        self.symbols: dict[Place, Anchor] = {}
        self.ranges: dict[Place, Anchor] = {}
        self.wholes: dict[Place, Anchor] = {}

    def run(self, only_changes: bool = False) -> "Trial":
        language, dice = self.pair.language, random.Random(str(self.pair))
        self._stamp(dice)
        self._compare("release", sources(self.cache, self.pair, self.pair.new))
        self._compare("mutation", edits.mutated(language, self.files, self.found, dice))
        if only_changes:
            return self
        self._check_formatter(edits.reformatted(self.cache, language, self.files))
        for number in range(_ROUNDS_OF_MOVES):
            if number == _ROUNDS_OF_MOVES - 1:  # as in a teammate's clone
                shutil.rmtree(self.root / ".git" / "cued" / "snapshots")
            self._check_moves(edits.moved(language, self.files, self.found, dice), commit=number > 0)
        return self

    def _git(self, *arguments: str) -> str:
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.root), "GIT_CONFIG_NOSYSTEM": "1"}
        identity = ("-c", "user.name=Drift", "-c", "user.email=drift@example.com")
        return run("git", *identity, *arguments, cwd=self.root, env=environment).strip()

    def _stamp(self, dice: random.Random) -> None:
        write_files(self.root, self.files)
        self._git("init", "--quiet")
        self._commit()
        self.base = self._git("rev-parse", "HEAD")
        workspace = find_workspace(str(self.root))
        workspace.set_up()
        checker = Checker(workspace)
        with checker.batch():
            for path, symbols in self.found.items():
                self.wholes[path, ""] = checker.stamp(path)
                ours = parse(path, self.files[path].encode()).symbols()
                for name, symbol in symbols.items():
                    self.counts["symbols"] += 1
                    named = [each for each in ours if each.name.rpartition(".")[2].replace(" ", "") == symbol.leaf]
                    fitting = [each.name for each in named if any(a <= symbol.line <= b for a, b in each.spans)]
                    if not fitting:
                        self._fault("not anchored", (path, name))
                        continue
                    self.symbols[path, name] = checker.stamp(f"{path}::{fitting[-(symbol.kind != 'class')]}")
                    if symbol.kind in ("function", "method") and len(symbol.spans) == 1 and dice.random() < 0.25:
                        self.ranges[path, name] = checker.stamp("{}:{}-{}".format(path, *symbol.spans[0]))

    def _commit(self) -> None:
        self._git("add", "--all")
        self._git("commit", "--quiet", "--allow-empty", "--message", "Change")

    def _check_out(self, files: dict[str, str], commit: bool = True) -> None:
        self._git("reset", "--quiet", "--hard", self.base)
        self._git("clean", "--quiet", "--force", "-d")
        for path in self.files.keys() - files.keys():
            (self.root / path).unlink()
        write_files(self.root, files)
        if commit:
            self._commit()
        shutil.rmtree(self.root / ".git" / "cued" / "cache", ignore_errors=True)

    def _judge(self, anchors: dict[Place, Anchor]) -> dict[Place, Verdict]:
        verdicts = Checker(find_workspace(str(self.root))).judge_all(list(anchors.values()))
        return dict(zip(anchors, verdicts, strict=True))

    def _fault(self, what: str, place: Place, verdict: Verdict | None = None) -> None:
        self.counts[what] += 1
        said = f" {verdict.state} {verdict.now} ({verdict.detail}) {verdict.diff!r}" if verdict else ""
        self.faults.append(f"{what}: {self.pair.package} {'::'.join(place)}{said}")

    def _compare(self, test: str, files: dict[str, str]) -> None:
        self._check_out(files)
        found = definitions(self.cache, self.pair.language, files)
        for prefix, anchors in ((test, self.symbols), (f"{test} range", self.ranges)):
            for (path, name), verdict in self._judge(anchors).items():
                if path in files and path not in found:
                    continue  # a mutation broke the syntax, so the oracle has no answer
                old, new = self.found[path][name], found.get(path, {}).get(name)
                truth = "gone" if new is None else "unchanged" if new.code == old.code else "changed"
                if anchors is self.ranges and truth == "changed" and old.code.strip() in new.code:
                    continue  # an overload or an annotation was added, outside the range
                self.counts[f"{prefix} {truth}"] += 1
                self._score(prefix, truth, (path, name), verdict, found)
                for label, view in SIMPLE_HASHES.items() if new and anchors is self.symbols else ():
                    differs = view(old, old, self.files[path]) != view(old, new, files[path])
                    self.counts[f"{prefix} {truth} {label}"] += differs != (truth == "changed")

    def _score(self, prefix: str, truth: str, place: Place, verdict: Verdict, found: Definitions) -> None:
        if verdict.state == "unchecked":
            self._fault(f"{prefix} unchecked", place, verdict)
        elif truth == "unchanged" and verdict.state in ALARMS:
            self._fault(f"{prefix} unchanged cued", place, verdict)
        elif truth == "changed" and verdict.state in SAME:
            self._fault(f"{prefix} changed cued", place, verdict)
        elif truth == "gone" and verdict.state in SAME:
            self.counts[f"{prefix} followed"] += 1
            old, there = self.found[place[0]][place[1]], found.get(parse_ref(verdict.now).path, {}).values()
            if not any(_is_same_but_for_name(old, new) and new.spans[0][0] <= verdict.last_line for new in there):
                self._fault(f"{prefix} followed wrongly", place, verdict)
        if truth == "unchanged":
            is_function = self.found[place[0]][place[1]].kind in ("function", "method")
            self.counts[f"{prefix} suspect"] += verdict.state == "suspect"
            self.counts[f"{prefix} suspect function"] += is_function and verdict.state == "suspect"
            self.counts[f"{prefix} unchanged function"] += is_function

    def _check_formatter(self, files: dict[str, str]) -> None:
        self._check_out(files)
        self.counts["files reformatted"] += sum(files[path] != text for path, text in self.files.items())
        for kind, anchors in (("symbol", self.symbols), ("range", self.ranges), ("file", self.wholes)):
            for place, verdict in self._judge(anchors).items():
                self.counts[f"formatter {kind}"] += 1
                if verdict.state != "fresh":
                    self._fault(f"formatter {kind} not fresh", place, verdict)
                    texts = (self.files[place[0]], files[place[0]])
                    self.counts["grammar gap"] += not all(parse(place[0], text.encode()).sound for text in texts)

    def _check_moves(self, moves: edits.Moves, commit: bool) -> None:
        self._check_out(moves.files, commit)
        found = definitions(self.cache, self.pair.language, moves.files)
        for place, verdict in self._judge(
            {at: self.symbols[at] for at in moves.expected if at in self.symbols}
        ).items():
            what, target = moves.expected[place]
            new = target and found.get(target[0], {}).get(target[1])
            if target and not (new and _is_same_but_for_name(self.found[place[0]][place[1]], new)):
                continue  # by the oracle, the seeded edit was no pure move
            self.counts[what] += 1
            is_there = (
                new and parse_ref(verdict.now).path == target[0] and verdict.line <= new.line <= verdict.last_line
            )
            if verdict.now and parse_ref(verdict.now)[:2] != parse_ref(verdict.ref)[:2] and not is_there:
                self._fault("moves followed wrongly", place, verdict)
            elif target and verdict.state not in SAME:
                self._fault(f"{what} lost", place, verdict)


def _is_same_but_for_name(old: Definition, new: Definition) -> bool:
    return old.code == new.code or old.code == re.sub(rf"(?<!\w){re.escape(new.leaf)}\b", old.leaf, new.code)
