"""Takes a reply apart into the things that cued said, and finds what each one names."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from cued.notes.note import Note
from cued.workspace.text import count_tokens


class Injection(NamedTuple):
    """One item of a reply: a note, a line of the brief, a warning or a question."""

    position: int  # of the step that it answered
    kind: str
    key: str
    state: str
    reason: str
    tokens: int
    text: str
    files: list[str]  # those of the checkout that the text names


def kind_of(key: str, notes: Mapping[str, Note]) -> str:
    """A note's kind, or else the start of the key under which the journal has it."""
    parts = re.split(r"[:#/]", key)
    if note := notes.get(parts[0]):
        return "imported" if note.evidence == "unknown" and note.source else note.kind
    return ":".join(parts[: 2 if parts[0] == "brief" else 1])


def split_reply(reply: str, items: Sequence[tuple[str, int]]) -> list[str]:
    """The text of each item. The journal gives only its key and its size, so this finds whole lines of that size."""
    lines, taken, texts = reply.split("\n"), set[int](), []
    for key, tokens in items:
        runs = []
        for first in range(len(lines)):
            for last in range(first, len(lines)):
                if last in taken or not lines[first]:
                    break
                text = "\n".join(lines[first : last + 1])
                error = abs(count_tokens(text) - tokens)
                runs.append(((error, key not in lines[first], not text.startswith("- "), first), last, text))
        (*_, first), last, text = min(runs, default=((0,), -1, ""))
        taken.update(range(first, last + 1))
        texts.append(text)
    return texts


def named_files(text: str, files: Collection[str]) -> list[str]:
    """A file is named by its path, or by an ending of it, such as its bare name, that no other file has."""
    words = {word.rstrip(".") for word in re.findall(r"[\w@.+-]+", text)}
    by_ending = defaultdict(list)
    for path in files:
        parts = path.split("/")
        if parts[-1] in words and ("." in parts[-1] or parts[-1][0].isupper() or (parts[1:] and path in text)):
            for first in range(len(parts)):
                by_ending["/".join(parts[first:])].append(path)
    named = set()
    for ending, paths in by_ending.items():
        is_clear = ending in paths or len(paths) == 1
        if is_clear and re.search(rf"(?:(?<![\w/.-])|/checkout/|(?<![\w.])\./){re.escape(ending)}(?![\w/-])", text):
            named.add(ending if ending in paths else paths[0])
    return sorted(named)
