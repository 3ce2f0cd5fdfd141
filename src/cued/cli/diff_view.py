"""What changed in a note's code, shown so that a person can decide."""

import os
import shutil
import sys
import textwrap
from itertools import groupby

from cued.cli.common import say
from cued.code.anchors import parse_ref
from cued.notes.judged import JudgedNote
from cued.notes.store import Store
from cued.workspace.text import counted

_INDENT = "    "
_COLOURS = {"+": "\x1b[32m", "-": "\x1b[31m", "@": "\x1b[2m"}


def full_diffs(store: Store, judged: JudgedNote) -> dict[str, list[str]]:
    """By anchor, of the note's own code and of what it uses or depends on."""
    note = judged.stored.note
    anchors = {anchor.ref: anchor for anchor in note.depends + note.anchors}
    doubtful = (each for each in judged.verdicts + judged.changed_depends if each.state not in ("fresh", "moved"))
    diffs = {each.ref: (store.checker.full_diff(anchors[each.ref]) or each.diff).splitlines() for each in doubtful}
    for verdict in judged.verdicts:
        for source, lines in groupby(verdict.lines, lambda line: line.source):
            if source and not any(parse_ref(ref).name == source and shown for ref, shown in diffs.items()):
                diffs[f"{source}, which it uses"] = [line.sign + line.text for line in lines]
    return {ref: lines for ref, lines in diffs.items() if lines}


def say_diffs(diffs: dict[str, list[str]], most_lines: int | None = None) -> bool:
    """Says whether any was cut."""
    for ref, lines in diffs.items():
        say(f"\n  {ref}, since the note was written:")
        for line in lines[:most_lines]:
            _say_line(line)
        if left := len(lines) - len(lines[:most_lines]):
            say(f"{_INDENT}({counted(left, 'more line')}; press d for the whole diff)")
    return most_lines is not None and any(len(lines) > most_lines for lines in diffs.values())


def wrapped(line: str, width: int) -> list[str]:
    """Broken at spaces only. The rest of a line stands further in than its start, with no sign before it."""
    line = line[:1] + line[1:].expandtabs(4)
    depth = min(len(line) - len(line[1:].lstrip()), width // 2)
    further = " " * (depth + 4)
    return textwrap.wrap(line, width, subsequent_indent=further, break_long_words=False, break_on_hyphens=False) or [""]


def _say_line(line: str) -> None:
    if not sys.stdout.isatty():
        say(_INDENT + line)
        return
    colour = _COLOURS.get(line[:1], "") * ("NO_COLOR" not in os.environ)
    print(colour, end="")
    say("\n".join(_INDENT + part for part in wrapped(line, max(shutil.get_terminal_size().columns - len(_INDENT), 20))))
    print("\x1b[0m" * bool(colour), end="")
