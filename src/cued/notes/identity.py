"""Hashes that say when two notes are the same."""

from cued.notes.note import Note
from cued.workspace.lean import hashlib, json


def text_digest(text: str) -> str:
    """Blind to spacing and a final full stop, but not to case: `-d` and `-D` are different claims."""
    return _digest(" ".join(text.split()).removesuffix(".").removesuffix("。").rstrip())


def claim_digest(note: Note) -> str:
    """The same claim about the same code."""
    return _digest([text_digest(note.text), sorted(anchor.ref for anchor in note.anchors)])


def content_digest(note: Note) -> str:
    """All that a user approves. Confirming or revoking a note does not undo the approval."""
    refs = [[anchor.ref for anchor in anchors] for anchors in (note.anchors, note.depends)]
    said = [note.text, note.kind, note.verify, note.guard, note.evidence, note.quote, note.by, note.supersedes]
    said.append(note.source)
    return _digest([said, refs, [sorted((k, v) for k, v in cue._asdict().items() if v) for cue in note.cues]])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
