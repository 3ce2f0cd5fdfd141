"""Changes to the code that a note describes, and what a tool should then say of the note."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.peers.tool import Note

QUIET, FOLLOW, WARN = "stay quiet", "follow or warn", "warn"
_FUNCTION = """def {name}(attempt, base=2):
    delay = base ** attempt + len('{salt}')
    return min(delay, 30)
"""
_REFORMATTED = """def {name}(
    attempt,
    base=2,
):
    delay = base**attempt + len("{salt}")
    return min(delay, 30)
"""
# It comes first, since vectr's hash of a symbol takes in the lines that follow a short one.
_NEIGHBOUR = """def describe_{salt}(error):
    return "{salt}: " + str(error)


"""


class Subject(NamedTuple):
    """A file with a function that a note is about, and one that it is not about."""

    number: int

    @property
    def note(self) -> Note:
        claim = f"Backoff {self.number} never waits longer than 30 seconds."
        return Note(claim, f"retry_{self.number}.py", f"backoff_{self.number}")

    def source(self, template: str = _NEIGHBOUR + _FUNCTION) -> str:
        return template.format(name=self.note.symbol, salt=f"case{self.number}")


class Change(NamedTuple):
    name: str
    should: str
    files: Callable[[Subject], dict[str, str]]  # what takes the place of the subject's file

    def apply(self, subject: Subject, root: Path) -> None:
        files = self.files(subject)
        if subject.note.path not in files:
            (root / subject.note.path).unlink()
        for path, text in files.items():
            (root / path).write_text(text)


def _replaced(old: str, new: str) -> Callable[[Subject], dict[str, str]]:
    return lambda subject: {subject.note.path: subject.source().replace(old, new)}


CHANGES = (
    Change("An unrelated edit in the file", QUIET, _replaced("str(error)", "repr(error)")),
    Change("A reformat", QUIET, lambda each: {each.note.path: each.source(_NEIGHBOUR + _REFORMATTED)}),
    Change("A change to the body", WARN, _replaced("30)", "300)")),
    Change("The function is renamed", FOLLOW, _replaced("def backoff", "def pause")),
    Change(
        "The function moves to another file",
        FOLLOW,
        lambda each: {each.note.path: each.source(_NEIGHBOUR), "waiting.py": each.source(_FUNCTION)},
    ),
    Change("The function is deleted", WARN, lambda each: {each.note.path: each.source(_NEIGHBOUR)}),
    Change("The file is renamed", FOLLOW, lambda each: {"renamed.py": each.source()}),
    Change("The file is deleted", WARN, lambda each: {}),
)


def is_right(should: str, verdict: str) -> bool:
    """After a rename or a move, any sign will do: only pointing at the old place in silence is wrong."""
    if should == WARN:
        return verdict not in ("fresh", "moved", "unchecked")
    return verdict == "fresh" if should == QUIET else verdict not in ("fresh", "unchecked")
