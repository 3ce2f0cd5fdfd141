"""What one tool call did, whichever tool or shell command it used."""

from cued.workspace.lean.typing import Literal
from cued.workspace.tuples import NamedTuple

Outcome = Literal["passed", "failed", "unknown"]


class Read(NamedTuple):
    path: str
    first_line: int = 1
    last_line: int | None = None  # inclusive; None reads to the end


class Search(NamedTuple):
    query: str
    paths: tuple[str, ...] = ()  # where it looked
    by_name: bool = False  # for file names, not in their content


class Invocation(NamedTuple):
    """One program that a shell command starts."""

    words: tuple[str, ...]  # without wrappers: `uv run pytest -q` is ("pytest", "-q")
    written: tuple[str, ...]
    folder: str = "."
    outcome: Outcome = "unknown"  # of this program, as far as the whole command's exit code shows it
    purpose: str = ""  # test, build, lint or typecheck
    reported_success: bool = False  # a check whose outcome is unknown said that all was well


class Activity(NamedTuple):
    """Paths inside the checkout are relative to its root, with forward slashes. Others are absolute."""

    reads: tuple[Read, ...] = ()
    searches: tuple[Search, ...] = ()
    edits: tuple[str, ...] = ()
    invocations: tuple[Invocation, ...] = ()
    outcome: Outcome = "unknown"
    edits_unknown_files: bool = False  # a formatter, `git checkout` and the like
