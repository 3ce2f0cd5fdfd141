"""The figures of a replay, from the records that `--json` also writes."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from benchmarks.support import print_table

Record = dict[str, Any]
_SLOW_SECONDS = 0.3


def print_figures(title: str, sessions: Sequence[Record]) -> None:
    print(f"\n## {title}: {len(sessions)} sessions\n")
    if not sessions:
        return
    headings = ["Kind", "Tokens per session", "Injections", "Named something new", "and it was used"]
    print_table(headings, _kind_rows(sessions))
    later = sessions[len(sessions) // 2 :]
    tokens = [session["tokens"] for session in sessions]
    print(f"\nTokens per session: median {statistics.median(tokens):,.0f}, most {max(tokens):,}", end="")
    print(f", mean of the later half {statistics.mean(session['tokens'] for session in later):,.0f}.")
    interruptions, turns = (sum(session[name] for session in sessions) for name in ("interruptions", "turns"))
    print(f"Turns interrupted: {share(interruptions, turns)}.")
    if rows := _conclusion_rows(sessions):
        print()
        headings = ["Conclusions, at", "Named a file read in the turn", "Two, or its only one", "One in the session"]
        print_table([*headings, "Their tokens", "That reading", "Ratio"], rows)
    _print_cpu([event for session in sessions for event in session["cpu"]])
    faults = Counter(fault for session in sessions for fault in session["faults"])
    for fault, count in faults.most_common(3):
        print(f"\nThe hook failed at {count} events, of {faults.total()} in all:\n{fault}")


def share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / whole:.{1 if whole > 100 else 0}%})" if whole else "none"


def _kind_rows(sessions: Sequence[Record]) -> list[list[object]]:
    kinds = defaultdict(list)
    for session in sessions:
        for injection in session["injections"]:
            kinds[injection["kind"]].append(injection)

    def row(name: str, injections: list[Record], tokens: int) -> list[object]:
        counts = (sum(bool(each[field]) for each in injections) for field in ("news", "used"))
        return [name, f"{tokens / len(sessions):,.0f}", len(injections), *counts]

    sizes = Counter({kind: sum(each["tokens"] for each in found) for kind, found in kinds.items()})
    total = sum(session["tokens"] for session in sessions)
    return [
        *(row(kind, kinds[kind], tokens) for kind, tokens in sizes.most_common()),
        ["headings", f"{(total - sizes.total()) / len(sessions):,.0f}", "", "", ""],
        row("**All**", [each for found in kinds.values() for each in found], total),
    ]


def _conclusion_rows(sessions: Sequence[Record]) -> list[list[object]]:
    groups = defaultdict(list)
    for session in sessions:
        for each in session["injections"]:
            if each["kind"] == "conclusion":
                groups[each["event"]].append((session["id"], each))
    if groups:
        groups["**All**"] = [pair for pairs in groups.values() for pair in pairs]
    rows: list[list[object]] = []
    for event, pairs in groups.items():
        found = [each for _, each in pairs]
        reading = sum({(name, at): size for name, each in pairs for at, size in each["reads"].items()}.values())
        size = sum(each["tokens"] for each in found)
        hits = (
            sum(bool(each["files_read"]) for each in found),
            sum(len(each["files_read"]) >= min(2, len(each["files"]) or 2) for each in found),
            sum(each["is_read_later"] for each in found),
        )
        shares = (share(count, len(found)) for count in hits)
        rows.append([event, *shares, f"{size:,}", f"{reading:,}", f"{reading / size:.1f}"])
    return rows


def _print_cpu(events: Sequence[tuple[float, str]]) -> None:
    if not events:
        return
    seconds = sorted(taken for taken, _ in events)
    slow = Counter(name for taken, name in events if taken > _SLOW_SECONDS)
    figures = (statistics.median(seconds), statistics.mean(seconds), seconds[len(seconds) * 99 // 100], seconds[-1])
    milliseconds = "median {:.1f} ms, mean {:.1f}, 99th percentile {:.0f}, most {:.0f}"
    print(f"\nCPU per event: {milliseconds.format(*(figure * 1000 for figure in figures))}.")
    names = ", ".join(f"{name} {count}" for name, count in slow.most_common())
    print(f"Over {_SLOW_SECONDS} s: {share(slow.total(), len(events))}{': ' if slow else ''}{names}.")
