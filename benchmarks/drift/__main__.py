"""Run with `python -m benchmarks.drift`. It needs uv, npm, micromamba, rustfmt and ctags, and exits 1 on a miss."""

import argparse
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.drift.corpus import PAIRS, SUFFIXES, Pair, sources, tools
from benchmarks.drift.trial import SIMPLE_HASHES, Trial

MOVES = ("renamed file", "renamed symbol", "renamed class", "moved symbol")


def share(part: int, whole: int) -> str:
    return f"{part:,} ({part / whole:.1%})" if part else "0"


def table(title: str, results: dict[str, Counter[str]], rows: list[tuple[str, str, str]]) -> None:
    """A row is a label, the count that it shows, and the count that this is a share of, if any."""
    print(f"\n| {title} | {' | '.join(results)} |\n|---|{'--:|' * len(results)}")
    for label, part, whole in rows:
        cells = [share(counts[part], counts[whole]) if whole else f"{counts[part]:,}" for counts in results.values()]
        print(f"| {label} | {' | '.join(cells)} |")


def comparison(test: str) -> list[tuple[str, str, str]]:
    rows = []
    for truth, fault in (("unchanged", "False alarms"), ("changed", "Misses")):
        whole, ranges = f"{test} {truth}", f"{test} range {truth}"
        rows += [(f"**{truth.capitalize()} symbols**", whole, "")]
        rows += [(f"{fault}: {name}", f"{whole} {name}", whole) for name in ("cued", *SIMPLE_HASHES)]
        if (test, truth) == ("release", "unchanged"):
            rows += [("Suspect: cued", "release suspect", whole)]
            rows += [("Suspect: cued, of functions alone", "release suspect function", "release unchanged function")]
        rows += [
            (f"{truth.capitalize()} range anchors", ranges, ""),
            (f"{fault}: cued, ranges", f"{ranges} cued", ranges),
        ]
    gone = [
        ("**Symbols gone from their file**", "gone"),
        ("Followed", "followed"),
        ("Followed wrongly", "followed wrongly"),
    ]
    rows += [(label, f"{test} {name}", "") for label, name in gone if test == "release"]
    return [*rows, ("Unchecked", f"{test} unchecked", "")]


def report(results: dict[str, Counter[str]]) -> None:
    table("Corpus", results, [("Symbols", "symbols", ""), ("That cued has no name for", "not anchored", "symbols")])
    table("Releases", results, comparison("release"))
    table("Mutations", results, comparison("mutation"))
    rows = [("Files that it rewrote", "files reformatted", "")]
    for kind in ("symbol", "range", "file"):
        whole = f"formatter {kind}"
        rows += [(f"{kind.capitalize()} anchors", whole, ""), ("No longer fresh", f"{whole} not fresh", whole)]
    table("Formatter", results, [*rows, ("Of all those, in files that the grammar cannot parse", "grammar gap", "")])
    rows = [row for what in MOVES for row in ((what.capitalize(), what, ""), ("Not followed", f"{what} lost", what))]
    table("Moves", results, [*rows, ("Deleted", "deleted", ""), ("Followed wrongly", "moves followed wrongly", "")])


def targets(results: dict[str, Counter[str]]) -> dict[str, bool]:
    total = results["all"]
    lost, moves = sum(total[f"{what} lost"] for what in MOVES), sum(total[what] for what in MOVES)
    return {
        "no change is missed": not total["release changed cued"] + total["mutation changed cued"],
        "under 1% of anchors refused in each language": all(
            counts["not anchored"] < 0.01 * counts["symbols"] for counts in results.values()
        ),
        "at most 1% false alarms": total["release unchanged cued"] <= 0.01 * total["release unchanged"],
        "at most 15% suspect": all(
            total[f"release suspect{kind}"] <= 0.15 * total[f"release unchanged{kind}"] for kind in ("", " function")
        ),
        "at least 95% of moves followed": lost <= 0.05 * moves,
        "none followed wrongly": not any(count for name, count in total.items() if name.endswith("wrongly")),
        "a formatter changes no state": not any(count for name, count in total.items() if name.endswith("not fresh")),
    }


def try_pair(cache: Path, pair: Pair, only_changes: bool = False) -> tuple[Counter[str], list[str]]:
    with tempfile.TemporaryDirectory() as root:
        trial = Trial(cache, Path(root).resolve(), pair).run(only_changes)
    return trial.counts, trial.faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="languages or packages; all by default")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "cued-drift"), help="for downloads")
    parser.add_argument("--faults", action="store_true", help="list each disagreement with the oracle")
    parser.add_argument("--only-changes", action="store_true", help="leave out the formatter and the moves")
    parser.add_argument("--jobs", type=int, default=2, help="how many pairs to try at once")
    options = parser.parse_args()
    pairs = [pair for pair in PAIRS if not options.only or {pair.language, pair.package} & set(options.only)]
    if not pairs:
        parser.error(f"name one of {', '.join([*SUFFIXES, *(pair.package for pair in PAIRS)])}")
    results: dict[str, Counter[str]] = {}
    cache = options.cache.resolve()
    tools(cache)
    for pair in pairs:  # one at a time, as the trials share the downloads
        sources(cache, pair, pair.old)
        sources(cache, pair, pair.new)
    with ProcessPoolExecutor(options.jobs) as pool:
        outcomes = pool.map(partial(try_pair, cache, only_changes=options.only_changes), pairs)
        for pair, (counts, faults) in zip(pairs, outcomes, strict=True):
            results.setdefault(pair.language, Counter()).update(counts)
            print(pair, *faults * options.faults, sep="\n  ", file=sys.stderr, flush=True)
    results["all"] = sum(results.values(), Counter())
    report(results)
    reached = targets(results)
    print("", *(f"{'Met' if is_met else 'MISSED'}: {target}" for target, is_met in reached.items()), sep="\n")
    sys.exit(not all(reached.values()))


if __name__ == "__main__":
    main()
