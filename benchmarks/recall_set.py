"""The model-labelled prompts and notes, and stores that hold them."""

import itertools
import random
import sysconfig
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cued.notes.note import Note
from cued.notes.note_file import format_note
from cued.notes.store import Store, open_store
from cued.workspace.paths import Workspace

LABELLED, WRITTEN = 114, 406  # how many notes have prompts, and how many were written in all

_FOLDER = Path(__file__).with_name("recall_cases")
_CAVEATS = (" must ", " because ", " never ", " so that ", " otherwise", " need", "Note", " can't ", " don't ")


class Case(NamedTuple):
    kind: str  # direct, paraphrase, near (reuses a note's words), problem or unrelated
    prompt: str
    note_id: str = ""  # empty where nothing should fire


def cases(half: str) -> list[Case]:
    """Even lines are the `fit` half, and odd lines the `report` half."""
    start = ("fit", "report").index(half)
    found = [Case("unrelated", prompt) for prompt in _lines("unrelated")[start::2]]
    found += [Case("problem", prompt) for prompt in _lines("problems")[start::2]]
    found += [Case("near", prompt) for prompt in _lines("lookalikes")[start::2]]
    for number, line in list(enumerate(_lines("labelled")))[start::2]:
        _, direct, paraphrase, near = line.split(" | ")
        found += [Case("direct", direct, note_id(number)), Case("paraphrase", paraphrase, note_id(number))]
        found.append(Case("near", near))
    return found


def note_texts(count: int) -> list[str]:
    """The labelled notes, then the written distractors, then remarks from the source of this Python's library."""
    texts = [line.split(" | ")[0] for line in _lines("labelled")] + _lines("distractors")
    if count > len(texts):
        texts += _library_remarks()
    if count > len(texts):
        raise ValueError(f"this Python's library gives only {len(texts):,} notes")
    return texts[:count]


def note_id(number: int) -> str:
    return f"n{number:05}"


def store_of(workspace: Workspace, texts: list[str], first: int = 0) -> Store:
    folder = Path(workspace.set_up(), "notes")
    folder.mkdir(exist_ok=True)
    for number, text in enumerate(texts, first):
        (folder / f"{note_id(number)}.md").write_text(format_note(Note(text, note_id(number))), encoding="utf-8")
    return open_store(workspace)


def _lines(name: str) -> list[str]:
    return (_FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines()[1:]


@cache
def _library_remarks() -> list[str]:
    """Comments, first those that state a caveat: real, distinct, and the same kind of text as a note."""
    library = Path(sysconfig.get_path("stdlib"))
    found = set()
    for path in library.rglob("*.py"):
        if not {"site-packages", "test", "tests"} & set(path.relative_to(library).parts):
            lines = map(str.strip, path.read_text(encoding="utf-8", errors="replace").splitlines())
            for is_comment, block in itertools.groupby(lines, lambda line: line.startswith("# ")):
                text = " ".join(line[2:] for line in block) if is_comment else ""
                if 80 <= len(text) <= 400:
                    found.add(text)
    shuffled = random.Random(0).sample(sorted(found), len(found))
    return sorted(shuffled, key=lambda text: not any(word in text for word in _CAVEATS))
