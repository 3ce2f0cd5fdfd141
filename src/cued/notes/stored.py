"""A note as the store has it: where its file is, and how far it is trusted."""

from cued.notes.note import Note
from cued.workspace.tuples import NamedTuple

WRITTEN_HERE = ("private", "personal")


class Stored(NamedTuple):
    note: Note
    place: str  # private, personal, shared or outbox
    path: str
    trusted: bool  # written on this machine, or approved here; otherwise it is only the repository's word
    approved: bool = False  # the user approved this exact content

    @property
    def blocks(self) -> bool:
        by_user = self.place in WRITTEN_HERE and self.note.by == "user"
        return self.note.guard == "block" and not self.note.revoked and (self.approved or by_user)
