"""The words and figures that the terminal and the page have in common."""

from typing import NamedTuple

from cued.features.report.deliveries import Deliveries
from cued.features.report.holdout import FEWEST_SESSIONS, Comparison
from cued.features.report.measure import UsageReport
from cued.features.report.savings import Saving
from cued.notes.note import CONCLUSION, KINDS
from cued.recall.explaining import HELD_BACK
from cued.workspace.text import counted

KIND_NAMES = {
    "same_window": "In the same window",
    "after_compaction": "After a compaction",
    "across_agents": "Across agents",
    "across_sessions": "Across sessions",
}
DEFINITION = "returned what had already been found here and had not changed"
NOT_ALL_WASTE = (
    "A repeat is not always avoidable: an agent must read a file before it edits it, "
    "and no note can stand in for all of the code."
)
SAVING_BASIS = (
    "A saving counts only where an answer names a note's code that the agent never opened. "
    "Other help, such as a mistake avoided, shows only in a holdout."
)
NOTHING_TO_DO = "Nothing needs your attention."
NOTHING_YET = "No reads or searches to count yet."
_MEASURE_NAMES = {
    "rate": "Re-derivation rate",
    "lookups": "Reads and searches",
    "tokens": "Tokens read and injected",
}
_MOST_IDS = 5


class Figure(NamedTuple):
    name: str
    value: int
    detail: str = ""


def percent(share: float) -> str:
    return f"{share:.1%}"


def coverage(report: UsageReport) -> str:
    dates = " to ".join(dict.fromkeys(moment[:10] for moment in report.span or ()))
    source = "from the journal" if report.source == "journal" else "from transcripts"
    return ", ".join(filter(None, [f"{counted(len(report.sessions.records), 'session')} {source}", dates]))


def left_out(report: UsageReport) -> list[str]:
    """A sentence for each thing that the figures leave out."""
    skipped, unconfirmed = report.skipped, report.discovery.unconfirmed
    nouns = {"broken": "broken row", "unknown": "unknown row", "files": "unreadable file"}
    passed_over = ", ".join(counted(skipped[name], noun) for name, noun in nouns.items() if skipped[name])
    sentences = [f"Skipped: {passed_over}."] if passed_over else []
    if unconfirmed:
        sentences.append(f"Not counted: {counted(unconfirmed, 're-read')} of a file that may have changed unseen.")
    return sentences


def store_figures(report: UsageReport) -> list[Figure]:
    """The same counts as `cued` and `cued list` give."""
    figures = []
    for name, kinds in (("Notes kept", KINDS), ("Conclusions kept", [CONCLUSION])):
        states = report.states(kinds)
        figures.append(Figure(name, states.total(), ", ".join(f"{n:,} {state}" for state, n in states.most_common())))
    return figures


def delivery_figures(report: UsageReport, deliveries: Deliveries) -> list[Figure]:
    others, idle = deliveries.others, deliveries.never_fired()
    why, times = max(deliveries.suppressed.items(), key=lambda item: item[1], default=("", 0))
    reason = f"{times:,} because {HELD_BACK[why]}" if why in HELD_BACK else ""
    commands = (f"{count:,} {command}" for command, count in deliveries.calls.most_common(_MOST_IDS))
    return [
        *store_figures(report),
        Figure("Hooks run", deliveries.hooks),
        Figure("Notes delivered", deliveries.by_note.total(), f"{deliveries.caveats:,} with a caveat"),
        Figure(
            "Conclusions among them",
            deliveries.conclusions_delivered(),
            f"{report.conclusions_used:,} seen in an answer",
        ),
        Figure("Notes held back", deliveries.suppressed.total(), reason),
        Figure("Failures recalled", others["failure"]),
        Figure("Guard warnings", others["guard"]),
        Figure("Tokens injected", deliveries.tokens_injected),
        Figure("Calls to cued by agents", deliveries.calls.total(), ", ".join(commands)),
        Figure("Questions to the model", others["ask"], f"{others['answer']:,} answered"),
        Figure("Notes that never fired", len(idle), ", ".join(idle[:_MOST_IDS] + ["…"] * (len(idle) > _MOST_IDS))),
    ]


def saving_sentence(saving: Saving) -> str:
    cost = f"cued injected {counted(saving.tokens - saving.net_tokens, 'token')}"
    if not saving.tokens:
        return f"{cost}, and was not seen to save any."
    net = f"{'gain' if saving.net_tokens >= 0 else 'cost'} of {abs(saving.net_tokens):,}"
    spared = f"up to {counted(saving.tokens, 'token')} of reading in {counted(saving.discoveries, 'answer')}"
    return f"{cost}, and its notes stood in for {spared}: a net {net}."


def holdout_sentence(comparison: Comparison) -> str:
    setting = f"Notes are withheld in {comparison.share * 100:g}% of sessions" if comparison.share else "It has ended"
    sides = (
        f"{setting}. Compared: {counted(comparison.with_notes, 'session')} with notes, {comparison.held_out:,} without."
    )
    return sides if comparison.measures else f"{sides} An interval needs {FEWEST_SESSIONS} on each side."


HOLDOUT_HEADINGS = ("Mean for a session", "With notes", "Without", "Difference", "95% interval", "Reading")


def holdout_rows(comparison: Comparison) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    for name, each in comparison.measures.items():
        shape = {"rate": ".1%", "tokens": ",.0f"}.get(name, ",.1f")
        means = format(each.with_notes, shape), format(each.held_out, shape)
        interval = f"{each.low:+{shape}} to {each.high:+{shape}}"
        reading = ("lower" if each.difference < 0 else "higher") if each.is_clear else "unclear"
        rows.append((_MEASURE_NAMES[name], *means, f"{each.difference:+{shape}}", interval, reading))
    return rows
