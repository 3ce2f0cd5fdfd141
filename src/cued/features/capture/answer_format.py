"""Reading the tagged block in which a model answers."""

import re

from cued.code.anchors import Anchor
from cued.notes.note import Note
from cued.workspace.tuples import NamedTuple

MAX_NOTES = 10
_MAX_BLOCK_CHARACTERS = 30_000
_OPEN, _CLOSE = "<cued-notes>", "</cued-notes>"
_KEY = r"(?i)\s*(?:[-*]\s+|\d+[.)]\s+)?\**(note|anchors?|kind|check|verify|quote)\**:\**(.*)"


class Answer(NamedTuple):
    notes: list[Note]
    malformed: str = ""  # text in the block that belongs to no note


def blocks_in(reply: str) -> list[str]:
    """The content of each block. One that was cut short runs to the end of the reply."""
    opened = re.split(f"(?i){_OPEN}", reply)[1:]
    return [re.split(f"(?i){_CLOSE}", part)[0].strip()[:_MAX_BLOCK_CHARACTERS] for part in opened]


def parse_block(block: str) -> Answer:
    if re.match(r"(?i)\W*(?:note:\W*)?(?:nothing|none|n/a|\Z)(?:[ ,](?:new|to|worth|durable)[^\n]{0,60})?\W*\Z", block):
        return Answer([])
    records: list[list[list[str]]] = []
    stray = []
    for line in block.splitlines():
        if not line.strip() or line.lstrip().startswith("```"):
            continue
        field = re.match(_KEY, line)
        if field and field[1].lower() == "note":
            records.append([])
        if not records:
            stray.append(line)
        elif field:
            records[-1].append([field[1].lower(), field[2].strip()])
        else:
            records[-1][-1][1] += f" {line.strip()}"
    stray += [f"note: {fields[0][1]}" for fields in records[MAX_NOTES:]]
    return Answer([_note(fields) for fields in records[:MAX_NOTES]], "\n".join(stray))


def _note(fields: list[list[str]]) -> Note:
    note = Note(fields[0][1])
    for key, written in fields[1:]:
        value = written.strip("` ")
        if value.lower() in ("", "none", "n/a", "-"):
            continue
        if key.startswith("anchor"):
            refs = (ref.strip("` ") for ref in value.split(","))
            note = note._replace(anchors=(*note.anchors, *(Anchor(ref) for ref in refs if ref)))
        elif key == "kind":
            note = note._replace(kind=value.lower())
        elif key == "quote":
            note = note._replace(quote=value.strip('"“”'))
        elif key in ("check", "verify"):
            note = note._replace(verify=value)
    return note
