"""What the commands have in common: where they run, and how they print."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from typing import TYPE_CHECKING, Annotated

import typer

from cued.notes.store import Store, open_store
from cued.session.watch import backlog_files
from cued.workspace.config import load_config
from cued.workspace.files import make_ignored_folder, make_private_folder
from cued.workspace.paths import Workspace, find_workspace, user_folder
from cued.workspace.text import one_line, shortened

if TYPE_CHECKING:
    from collections.abc import Callable

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Go ahead without asking.")]

_MOST_COMPLETED = 200
_NARROWEST_TEXT = 40
_STYLES = {
    "green": ("fresh", "moved", "ok", "passed", "resolved"),
    "yellow": ("suspect", "unchecked", "warning"),
    "red": ("changed", "missing", "contradicted", "failed"),
}


def note_ids(incomplete: str) -> list[tuple[str, str]]:
    """For the shell's completion."""
    store = open_store(here())
    notes = (stored.note for stored in store.load(_ids(store, incomplete)))
    return [(note.id, shortened(note.text, 60)) for note in notes]


NoteId = Annotated[
    str, typer.Argument(metavar="ID", help="The note's id, or the start of it.", autocompletion=note_ids)
]


def here() -> Workspace:
    return find_workspace(os.getcwd())


def finish_what_hooks_left() -> None:
    """A command has no deadline, so it can save an answer that was too much work for any hook."""
    if backlog_files((workspace := here()).store, float("inf")):
        from cued.features.waking import finish_backlog

        finish_backlog(workspace, load_config(workspace))


def notes_here() -> Store:
    finish_what_hooks_left()
    with progress("Reading notes") as advance:
        return open_store(here(), advance)


def notes_for(note_id: str) -> Store:
    """For changing one note. A personal one is changed without setting cued up in the folder where the user stands."""
    store = notes_here()
    if store.workspace.is_set_up or not any(stored.place == "personal" for stored in store.load(_ids(store, note_id))):
        return store
    root = os.path.realpath(make_private_folder(os.path.join(user_folder("cache"), "personal")))
    return open_store(Workspace(root, make_ignored_folder(os.path.join(root, "store"))))


def _ids(store: Store, start: str) -> list[str]:
    return store.index.ids_starting(start.strip("[] ").lower())[:_MOST_COMPLETED]


def say(text: str = "", end: str = "\n") -> None:
    """Print a result. Stored text cannot move the cursor or change colours."""
    print("".join(c if c.isprintable() or c in "\n\t" else " " for c in text), end=end)


def tell(text: str) -> None:
    """Print a remark that is not part of the result."""
    print(one_line(text), file=sys.stderr)


def say_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2))


def say_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A table at a terminal; into a pipe, whole lines with tabs between the cells.

    The last column is the one that wraps. Where the others leave it too little room, it goes under them.
    """
    cells = [[one_line(str(cell)) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        for row in [headings, *cells]:
            print("\t".join(row))
        return
    from rich.console import Console
    from rich.padding import Padding
    from rich.table import Table
    from rich.text import Text

    console = Console()
    texts = [[Text(c, next((s for s, words in _STYLES.items() if c in words), "")) for c in row] for row in cells]
    *leading, last = (max(map(len, column)) for column in zip(headings, *cells, strict=True))
    if sum(leading) + 2 * len(leading) + min(last, _NARROWEST_TEXT) > console.width:
        fitting = max(1, sum(end <= console.width for end in accumulate(width + 2 for width in leading)))
        for *labels, text in texts:
            for label, width in zip(labels[: fitting - 1], leading, strict=False):
                label.align("left", width)
            console.print(Text("  ").join(labels[:fitting]))
            for below in filter(None, [text, *labels[fitting:]]):
                console.print(Padding(below, (0, 0, 0, 4), style="none" if below is text else "dim", expand=False))
        return
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading.lower(), overflow="fold", no_wrap=heading != headings[-1])
    for row_texts in texts:
        table.add_row(*row_texts)
    console.print(table)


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
