"""Run with `python -m benchmarks.caveats`. It exits with 1 if over 5% of the unseen broken claims are quiet."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.caveats.claims import Case, judged
from benchmarks.caveats.spans import SPANS
from benchmarks.support import print_table
from cued.code.bearing import LOUD, alters_behaviour, strength_of
from cued.workspace.terms import STOP_WORDS, terms

Rule = Callable[[Case], bool]
PARTS = {"Unseen": True, "Tuned on": False}


def is_loud(case: Case) -> bool:
    return strength_of(case.claim.text, case.verdict) == LOUD


def shares_two_words(case: Case) -> bool:
    changed = terms(" ".join(line.words for line in case.verdict.lines))
    return not case.verdict.lines or len(set(terms(case.claim.text)).intersection(changed).difference(STOP_WORDS)) >= 2


RULES: dict[str, Rule] = {
    "A hash of the file": lambda case: case.file_differs,
    "A hash of the symbol": lambda case: case.verdict.state not in ("fresh", "moved", "suspect"),
    "Quiet only for a change of form": lambda case: not case.verdict.lines or alters_behaviour(case.verdict),
    "Two words in common with the change": shares_two_words,
    "cued": is_loud,
}


def split(cases: list[Case]) -> tuple[list[Case], list[Case]]:
    """The claims that broke, in whole or in part, and those that still hold."""
    broken = [case for case in cases if case.claim.label != "holds"]
    return broken, [case for case in cases if case.claim.label == "holds"]


def share(cases: list[Case], rule: Rule) -> str:
    loud = sum(map(rule, cases))
    return f"{loud} of {len(cases)} ({loud / len(cases):.0%})" if cases else "none"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", type=Path, default=Path(tempfile.gettempdir(), "cued-clones"))
    parser.add_argument("--faults", action="store_true", help="list the broken claims that got a quiet caveat")
    options = parser.parse_args()
    cases = {span: list(judged(options.clones, span)) for span in SPANS}
    parts = {
        part: split([case for span in SPANS if span.is_unseen == is_unseen for case in cases[span]])
        for part, is_unseen in PARTS.items()
    }
    columns = [f"{part}: {side}" for part in PARTS for side in ("broken", "still true")]
    groups = [group for part in PARTS for group in parts[part]]
    print_table(["Loud caveats", *columns], [[name, *(share(g, rule) for g in groups)] for name, rule in RULES.items()])
    print()
    unseen = [span for span in SPANS if span.is_unseen]
    rows = [[span.repository, *(share(group, is_loud) for group in split(cases[span]))] for span in unseen]
    print_table(["Unseen repository", "Broken", "Still true"], rows)
    for case in (case for broken, _ in parts.values() for case in broken if options.faults and not is_loud(case)):
        claim = case.claim
        print(f"\n{claim.repository} {claim.anchor}, {claim.label}: {claim.text}\n  {claim.reason}")
    broken = parts["Unseen"][0]
    sys.exit(sum(map(is_loud, broken)) < 0.95 * len(broken))


if __name__ == "__main__":
    main()
