"""What the commands have in common: where they run, and how they print."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from cued.notes.store import Store, open_store
from cued.workspace.paths import Workspace, find_workspace
from cued.workspace.text import one_line, well_formed

if TYPE_CHECKING:
    from collections.abc import Callable

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
NoteId = Annotated[str, typer.Argument(metavar="ID", help="The note's id, or the start of it.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Go ahead without asking.")]

_STYLES = {
    "green": ("fresh", "moved", "ok", "passed", "resolved"),
    "yellow": ("suspect", "unchecked", "warning"),
    "red": ("changed", "missing", "contradicted", "failed"),
}


def here() -> Workspace:
    return find_workspace(os.getcwd())


def notes_here() -> Store:
    with progress("Reading notes") as advance:
        return open_store(here(), advance)


def say(text: str = "", end: str = "\n") -> None:
    """Print a result. Stored text cannot move the cursor or change colours."""
    print("".join(c if c.isprintable() or c in "\n\t" else " " for c in text), end=end)


def tell(text: str) -> None:
    """Print a remark that is not part of the result."""
    print(one_line(text), file=sys.stderr)


def say_json(value: object) -> None:
    print(well_formed(json.dumps(value, ensure_ascii=False, indent=2)))


def say_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A table at a terminal; into a pipe, whole lines with tabs between the cells."""
    cells = [[one_line(str(cell)) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        for row in [headings, *cells]:
            print("\t".join(row))
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in cells:
        table.add_row(*(Text(cell, next((s for s, words in _STYLES.items() if cell in words), "")) for cell in row))
    Console().print(table)


@contextmanager
def progress(doing: str) -> Iterator["Callable[[int, int], None]"]:
    """Yield a function of (done, total). The bar appears at its first call, and only at a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True)
    task = bar.add_task(doing, total=None)

    def advance(done: int, total: int) -> None:
        bar.start()
        bar.update(task, completed=done, total=total)

    try:
        yield advance
    finally:
        bar.stop()
