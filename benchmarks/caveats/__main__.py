"""Run with `python -m benchmarks.caveats`. It exits with 1 if over 5% of the unseen broken claims are quiet."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.caveats.claims import Claim, judged
from benchmarks.caveats.spans import SPANS
from benchmarks.support import print_table
from cued.code.anchors import Verdict
from cued.code.bearing import LOUD, alters_behaviour, strength_of

Case = tuple[Claim, Verdict]
Rule = Callable[[Claim, Verdict], bool]


def is_loud(claim: Claim, verdict: Verdict) -> bool:
    return strength_of(claim.text, verdict) == LOUD


RULES: dict[str, Rule] = {
    "Every doubt is loud": lambda claim, verdict: verdict.state != "fresh",
    "A hash of the symbol": lambda claim, verdict: verdict.state not in ("fresh", "suspect"),
    "Quiet only for a change of form": lambda claim, verdict: not verdict.lines or alters_behaviour(verdict),
    "cued": is_loud,
}


def split(cases: list[Case]) -> tuple[list[Case], list[Case]]:
    """The claims that broke, in whole or in part, and those that still hold."""
    return [case for case in cases if case[0].label != "holds"], [case for case in cases if case[0].label == "holds"]


def share(cases: list[Case], rule: Rule) -> str:
    loud = sum(rule(*case) for case in cases)
    return f"{loud} of {len(cases)} ({loud / len(cases):.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", type=Path, default=Path(tempfile.gettempdir(), "cued-clones"))
    parser.add_argument("--faults", action="store_true", help="list the broken claims that got a quiet caveat")
    options = parser.parse_args()
    cases = {span: list(judged(options.clones, span)) for span in SPANS}
    tuned, unseen = ([case for span in SPANS if span.is_unseen == side for case in cases[span]] for side in (0, 1))
    columns = ["Tuned: broken", "Tuned: holding", "Unseen: broken", "Unseen: holding"]
    groups = [*split(tuned), *split(unseen)]
    print_table(["Loud caveats", *columns], [[name, *(share(g, rule) for g in groups)] for name, rule in RULES.items()])
    print()
    rows = [[span.repository, *(share(g, is_loud) for g in split(cases[span]))] for span in SPANS if span.is_unseen]
    print_table(["Unseen repository", "Broken", "Holding"], rows)
    for claim, verdict in split(tuned + unseen)[0] if options.faults else ():
        if not is_loud(claim, verdict):
            print(f"\n{claim.repository} {claim.anchor}, {claim.label}: {claim.text}\n  {claim.reason}")
    broken = split(unseen)[0]
    sys.exit(sum(is_loud(*case) for case in broken) < 0.95 * len(broken))


if __name__ == "__main__":
    main()
