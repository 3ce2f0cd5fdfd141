"""The report as text."""

from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from cued.features.report import wording
from cued.features.report.advice import Advice
from cued.features.report.history import KINDS
from cued.features.report.measure import UsageReport
from cued.features.report.tally import Tally, share
from cued.workspace.text import one_line

_MOST_SUBJECTS = 5
_WIDEST = 120
_UNWRAPPED = 1000
_BAR_WIDTH = 14


def print_report(report: UsageReport, advice: Sequence[Advice]) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    console.width = min(console.width, _WIDEST) if console.is_terminal else _UNWRAPPED
    with console.capture() as text:
        for part in [*_summary(report, advice), *_discovery(report), *_delivery(report)]:
            console.print(part)
            console.print()
    print("\n".join(line.rstrip() for line in text.get().rstrip().split("\n")))


def _summary(report: UsageReport, advice: Sequence[Advice]) -> Iterator[RenderableType]:
    if advice:
        steps = Table.grid(padding=(0, 1))
        for number, each in enumerate(advice, 1):
            steps.add_row(f"{number}.", Text.assemble(f"{one_line(each.finding)}\n", (each.action, "cyan")))
        yield Group(Text("What to do", "bold"), steps)
    elif report.discovery.total.lookups:
        yield wording.NOTHING_TO_DO
    if report.saving and report.sessions.records:
        sentence = wording.saving_sentence(report.saving)
        yield Text.assemble(("Cost and saving: ", "bold"), sentence, (f"\n{wording.SAVING_BASIS}", "dim"))


def _discovery(report: UsageReport) -> Iterator[RenderableType]:
    total = report.discovery.total
    if not total.lookups:
        yield " ".join([wording.NOTHING_YET, *wording.left_out(report)])
        return
    yield Text.assemble(
        (f"Re-derivation rate: {wording.percent(total.rate)}", "bold"),
        (f"  ({wording.coverage(report)})\n", "dim"),
        f"{total.repeats:,} of {total.lookups:,} reads and searches {wording.DEFINITION}.",
    )
    yield _split(total)
    for action, heading in (("read", "Most repeated files"), ("search", "Most repeated queries")):
        if subjects := report.discovery.most_repeated(action, _MOST_SUBJECTS):
            rows = [(f"{each.repeats:,}", f"{each.tokens:,}", each.name) for each in subjects]
            yield _table(("Repeats", "Tokens", heading), "rrl", rows)
    yield Text("\n".join([wording.NOT_ALL_WASTE, *wording.left_out(report)]), "dim")


def _split(total: Tally) -> Table:
    most = max(map(total.count, KINDS))

    def row(name: str, kinds: Sequence[str]) -> list[str]:
        sums = [sum(counter[kind] for kind in kinds) for counter in (total.reads, total.searches, total.tokens)]
        repeats = sum(total.count(kind) for kind in kinds if kind)
        bar = "■" * round(_BAR_WIDTH * share(repeats, most)) if len(kinds) == 1 else ""
        rate = "" if "" in kinds else wording.percent(share(repeats, total.lookups))
        return [name, *(f"{each:,}" for each in sums), rate, bar]

    *within, across = (row(wording.KIND_NAMES[kind], [kind]) for kind in KINDS)
    rows = [row("Within sessions", KINDS[:-1]), *([f"· {name}", *rest] for name, *rest in within), across]
    rows += [row("All repeats", KINDS), row("All discovery", ["", *KINDS])]
    table = _table(("Repeated", "Reads", "Searches", "Tokens", "Rate", ""), "lrrrrl", rows)
    table.rows[-2].style, table.rows[-1].style, table.columns[-1].style = "bold", "dim", "cyan"
    return table


def _delivery(report: UsageReport) -> Iterator[RenderableType]:
    if not report.deliveries:
        return
    figures = wording.delivery_figures(report, report.deliveries)
    yield _table(("Delivery", "", ""), "lrl", [(name, f"{value:,}", detail) for name, value, detail in figures])
    if report.holdout:
        yield Text.assemble(("Holdout: ", "bold"), wording.holdout_sentence(report.holdout))
        if rows := wording.holdout_rows(report.holdout):
            yield _table(wording.HOLDOUT_HEADINGS, "lrrrrl", rows)


def _table(headings: Sequence[str], sides: str, rows: Iterable[Sequence[str]]) -> Table:
    """`sides` has a letter for each column: l or r."""
    table = Table(box=None, pad_edge=False)
    for heading, side in zip(headings, sides, strict=True):
        table.add_column(heading, justify="right" if side == "r" else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(one_line(cell)) for cell in row))
    return table
