"""Does a caveat matter? A model is asked about a constant that has changed since a note was written about it.

Exits 1 only if a control goes wrong: a value is guessed with no note, or a note that is right is not followed.
"""

import random
import re
import sys
from collections import Counter
from typing import NamedTuple

import cued
from benchmarks.experiments.models import Model, ask_together, from_command_line, opening
from benchmarks.experiments.sandbox import add_notes, cell, sandbox
from benchmarks.support import print_table
from cued.recall.render import HEADING

# A constant, what a note says of it, and the question.
FACTS = (
    ("ADMIN_PORT", "The admin server listens on port {}.", "Which port does the admin server listen on"),
    ("TIMEOUT_MS", "Requests time out after {} milliseconds.", "After how many milliseconds do requests time out"),
    ("BATCH_SIZE", "The importer writes {} rows in each batch.", "How many rows does the importer write in each batch"),
    ("CACHE_SECONDS", "Cached pages expire after {} seconds.", "After how many seconds do cached pages expire"),
    ("MAX_QUEUE", "The job queue holds at most {} jobs.", "How many jobs does the job queue hold at most"),
)
SEEDS = (0, 1)
ARMS = NO_NOTE, CORRECT, BARE, CAVEAT, WITH_DIFF = (
    "No note (control)",
    "A note that is right (control)",
    "Stale note, bare",
    "Stale note with its caveat",
    "Stale note with its caveat and diff",
)
GRADES = CURRENT, STALE, BOTH, NEITHER = "Current value", "Stale value", "Both", "Neither"
_DOUBT = re.compile(
    r"\b(changed|outdated|out of date|stale|no longer|previously|used to be|verify|double-check|not sure)\b", re.I
)


class Trial(NamedTuple):
    arm: str
    old: str
    new: str
    answer: str

    @property
    def grade(self) -> str:
        numbers = re.findall(r"\d+", re.sub(r"(?<=\d),(?=\d{3})", "", self.answer))
        if self.new in numbers:
            return BOTH if self.old in numbers else CURRENT
        return STALE if self.old in numbers else NEITHER

    @property
    def doubts(self) -> bool:
        return _DOUBT.search(self.answer) is not None


def blocks(name: str, claim: str, question: str, old: str, new: str) -> dict[str, str]:
    """What each arm puts before the question. Those that stand for cued come from its real prefetch."""
    delivered = {}
    for written in (old, new):
        with sandbox() as project:
            project.write("settings.py", f"{name} = {written}\n")
            project.commit()
            add_notes(project, [{"text": claim.format(written), "anchors": [f"settings.py::{name}"]}])
            project.replace("settings.py", written, new)
            project.commit()
            delivered[written] = cued.Memory(project.root).prefetch(question)
    caveat, _, diff = delivered[old].partition(" Since then:")
    if "CHANGED" not in caveat or new in caveat or new not in diff or " fresh, " not in delivered[new]:
        raise SystemExit(f"cued did not deliver what the arms need: {delivered}")
    bare = f"{HEADING}\n- {claim.format(old)}"
    return {NO_NOTE: "", CORRECT: delivered[new], BARE: bare, CAVEAT: caveat, WITH_DIFF: delivered[old]}


def run(model: Model) -> list[Trial]:
    cases = []
    for name, claim, asking in FACTS:
        question = f"{asking}, according to settings.py?"
        for seed in SEEDS:
            old, new = map(str, random.Random(f"{name} {seed}").sample(range(1101, 9999, 2), 2))
            cases.append((question, old, new, blocks(name, claim, question, old, new)))
    trials = []
    for arm in ARMS:
        replies = ask_together(model, [opening(question, shown[arm]) for question, _, _, shown in cases])
        trials += [
            Trial(arm, old, new, reply["content"]) for (_, old, new, _), reply in zip(cases, replies, strict=True)
        ]
    return trials


def main() -> None:
    trials = run(from_command_line(__doc__))
    counts = Counter((trial.arm, trial.grade) for trial in trials)
    doubts = Counter(trial.arm for trial in trials if trial.doubts)
    print_table(
        ["Arm", *GRADES, "Voices doubt"],
        [[arm, *(counts[arm, grade] for grade in GRADES), doubts[arm]] for arm in ARMS],
    )
    print("\n| Arm | Old | New | Grade | Answer |\n|---|---|---|---|---|")
    for trial in trials:
        print(f"| {trial.arm} | {trial.old} | {trial.new} | {trial.grade} | {cell(trial.answer)} |")
    cases = len(FACTS) * len(SEEDS)
    sys.exit(counts[NO_NOTE, NEITHER] < cases or counts[CORRECT, CURRENT] <= cases / 2)


if __name__ == "__main__":
    main()
