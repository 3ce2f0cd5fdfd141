"""The model-labelled claims, each with the verdict that its anchor gets at the later revision."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.caveats.spans import Span, repository_of
from cued.code.anchors import Verdict, parse_ref
from cued.code.checker import Checker


class Claim(NamedTuple):
    repository: str
    anchor: str
    label: str  # holds, partly, false, or invalid: wrong about the old code too
    text: str
    reason: str


class Case(NamedTuple):
    claim: Claim
    verdict: Verdict
    file_differs: bool


def claims_on(span: Span) -> list[Claim]:
    lines = Path(__file__).with_name("claims.tsv").read_text(encoding="utf-8").splitlines()[1:]
    claims = (Claim(*line.split("\t")) for line in lines)
    return [claim for claim in claims if claim.repository == span.name and claim.label != "invalid"]


def judged(clones: Path, span: Span) -> Iterator[Case]:
    claims = claims_on(span)
    with repository_of(clones, span) as repository:
        checker = Checker(repository.workspace)
        anchors = checker.stamp_quickly(sorted({claim.anchor for claim in claims}))
        repository.advance()
        verdicts = checker.judge_all([anchors[claim.anchor] for claim in claims])
        for claim, verdict in zip(claims, verdicts, strict=True):
            path = parse_ref(claim.anchor).path
            yield Case(claim, verdict, repository.old[path] != repository.new.get(path))
