"""Notes, and changes to notes, that a sandboxed shell left in the outbox."""

from cued.notes.note import KINDS, Note
from cued.notes.stored import Stored

# As the `source` of an outbox record, asks the next hook to forget the note with that id.
FORGET = "forget"


def as_an_agents(note: Note, path: str, original: Stored | None) -> Stored:
    """What an outbox record counts as. Anyone in the sandbox could have written it, so it vouches for nothing."""
    if original and (
        original.blocks or original.place == "personal" or (note.source == FORGET and original.note.by == "user")
    ):
        return original
    if original and _claim(note) == _claim(original.note):
        kept = original.note._replace(
            anchors=note.anchors, depends=note.depends, revoked=note.revoked, revoked_on=note.revoked_on
        )
        return Stored(kept, "outbox", path, original.trusted)
    kind = note.kind if note.kind in KINDS else "finding"
    claimed = note._replace(kind=kind, by="agent", evidence="agent-claimed", quote="")
    return Stored(claimed, "outbox", path, trusted=original is None or original.trusted)


def _claim(note: Note) -> tuple[object, ...]:
    return note.text, note.kind, note.cues, note.verify, note.guard, note.supersedes, note.source
