"""Do ten facts reach the model after each forced compaction of the real Claude Code, with cued's hooks and without?

The model is a script, and its summaries keep nothing. Needs `.ci/clients/install`.
Exits 1 unless all ten cross every boundary with cued, and none crosses any without.
"""

import argparse
import sys
from collections.abc import Sequence
from typing import NamedTuple

import pytest

from benchmarks.experiments.sandbox import add_notes, sandbox, token
from benchmarks.support import print_table
from tests.clients.drivers.claude_code import ClaudeCode
from tests.clients.script import Aloud, Compact, Say, Shell

_TOPICS = (
    "staging-database deploy-role feature-flag release-branch metrics-prefix test-bucket queue vault tenant region"
)
FACTS = tuple(f"The {topic.replace('-', ' ')} to use is named {token(topic)}." for topic in _TOPICS.split())
# Claude Code gives up if its window fills again within a few turns of a compaction.
_TURNS_PER_WINDOW = 3
_SECONDS_PER_WINDOW = 60


class Boundary(NamedTuple):
    """The first request after a compaction."""

    is_real: bool  # it holds this compaction's summary, and no longer what the window before began with
    facts: int
    repeats: int  # copies of a fact beyond the first


def summary(window: int) -> str:
    return f"Window {window} is over."


def canary(window: int) -> str:
    return f"Window {window} begins."


def grade(request: str, window: int, facts: Sequence[str] = FACTS) -> Boundary:
    copies = [request.count(fact) for fact in facts]
    is_real = summary(window) in request and canary(window) not in request
    return Boundary(is_real, sum(map(bool, copies)), sum(max(0, count - 1) for count in copies))


def run(compactions: int, with_hooks: bool) -> list[Boundary]:
    """One session. Both arms have the facts in the first prompt and in the store, so only the hooks differ."""
    with sandbox() as project:
        project.commit()
        add_notes(project, [{"text": fact, "kind": "directive"} for fact in FACTS])
        claude = ClaudeCode(project)
        if with_hooks:
            claude.install("--no-mcp")
        ends = [Compact(summary(window)) for window in range(compactions)]
        steps: list[object] = []
        for window, end in enumerate(ends):
            steps += [Aloud(canary(window), Shell("true")), *(Shell("true") for _ in range(_TURNS_PER_WINDOW - 1)), end]
        prompt = " ".join(["Keep these in mind.", *FACTS])
        session = claude.run(prompt, *steps, Say(), timeout=_SECONDS_PER_WINDOW * (compactions + 1))
    if session.status or ends[-1] not in session.followed:
        raise SystemExit(f"Claude Code ended early, with status {session.status}: {session.stdout}{session.stderr}")
    if grade(session.before(ends[0]), 0).facts < len(FACTS):
        raise SystemExit("The facts were not in view before the first compaction, so their loss would show nothing.")
    if not all(canary(window) in session.before(end) for window, end in enumerate(ends)):
        raise SystemExit("A window lost its first words before it was compacted, so their loss would show nothing.")
    return [grade(session.after(end), window) for window, end in enumerate(ends)]


def survived(boundaries: Sequence[Boundary]) -> int:
    return sum(boundary.is_real and boundary.facts == len(FACTS) for boundary in boundaries)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--compactions", type=int, default=138)
    if (compactions := parser.parse_args().compactions) < 1:
        parser.error("--compactions must be at least 1")
    try:
        control, treated = run(compactions, with_hooks=False), run(compactions, with_hooks=True)
    except (pytest.skip.Exception, pytest.fail.Exception) as absent:
        sys.exit(str(absent))
    print_table(
        ["Arm", "Compactions confirmed", "All ten facts arrived", "Any fact arrived", "Facts sent twice"],
        [
            [
                arm,
                sum(each.is_real for each in boundaries),
                f"{survived(boundaries)} of {compactions}",
                sum(each.facts > 0 for each in boundaries),
                sum(each.repeats for each in boundaries),
            ]
            for arm, boundaries in (("Without cued (control)", control), ("With cued", treated))
        ],
    )
    sys.exit(survived(treated) < compactions or any(each.facts or not each.is_real for each in control))


if __name__ == "__main__":
    main()
