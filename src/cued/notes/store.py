"""Both stores of notes, read through the index."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from cued.code.anchors import Anchor, parse_ref
from cued.notes.index import Index, Row
from cued.notes.lending import lend_notes
from cued.notes.note import KINDS
from cued.notes.outbox import FORGET, as_an_agents
from cued.notes.stored import WRITTEN_HERE
from cued.notes.stored import Stored as Stored
from cued.workspace.errors import CuedError
from cued.workspace.files import plain_signature, remove, signature
from cued.workspace.lean.typing import TYPE_CHECKING
from cued.workspace.paths import Workspace

if TYPE_CHECKING:
    from cued.code.checker import Checker

SWEPT_FILES = 500


class Store:
    """Reads never change a note file. A note that was edited, pulled or removed is noticed by itself."""

    def __init__(self, workspace: Workspace, is_indexed_on_disk: bool = True) -> None:
        self.workspace = workspace
        self.index = Index(workspace, is_indexed_on_disk)

    @cached_property
    def checker(self) -> "Checker":
        from cued.code.checker import Checker

        return Checker(self.workspace)

    def sync(
        self,
        thorough: bool = True,
        progress: Callable[[int, int], None] | None = None,
        first: Sequence[str] = (),
        only_urgent: bool = False,
    ) -> bool:
        """Catch up with the files, and say whether that was finished in time.

        Without `thorough` only the folders are looked at, which shows new and removed files but not edits in place.
        When there is much to do, guards, directives and the notes on the paths in `first` come before the rest.
        """
        lend_notes(self.workspace)
        finished = True
        for folder in self.index.folders:
            mark = signature(folder.path)
            if mark != folder.signature or (thorough and mark != "absent"):
                from cued.notes.indexing import update_folder

                finished &= update_folder(self.workspace, self.index, folder, progress, first, only_urgent)
        return finished

    def sweep(self) -> None:
        """Look for edits in place among the next few files, at a cost that does not grow with the store."""
        if edited := [path for path, mark in self.index.next_to_sweep(SWEPT_FILES) if signature(path) != mark]:
            self.reindex(edited)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Around a write that is indexed at once, under the lock. It spares the next hook a look at every file."""
        current = [folder for folder in self.index.folders if plain_signature(folder.path) == folder.signature]
        yield
        for folder in current:
            if (mark := plain_signature(folder.path)) != folder.signature and folder.place == "private":
                self.index.settle(folder, mark)

    def get(self, note_id: str) -> Stored:
        """The note with this id, or with the only id that starts so."""
        wanted = note_id.strip("[] ").lower()
        ids = self.index.ids_starting(wanted) if wanted else []
        found = self.load([wanted] if wanted in ids else ids[:6])
        if len(found) > 1:
            raise CuedError(f"`{note_id}` could be {', '.join(each.note.id for each in found)}; give the whole id")
        if not found:
            raise CuedError(f"there is no note `{note_id}`; `cued list` shows the ids")
        return found[0]

    def all(self, kinds: Iterable[str] = KINDS) -> list[Stored]:
        """Oldest first."""
        return sorted(self.triggered("kind", kinds), key=lambda stored: (stored.note.created, stored.note.id))

    def triggered(self, kind: str, values: Iterable[str]) -> list[Stored]:
        """The notes filed under any of these keys; `notes.cues.triggers` makes them."""
        return self.load(self.index.triggered(kind, values))

    def load(self, ids: Iterable[str]) -> list[Stored]:
        """The notes with these ids, as their files are now. Unknown ids are passed over."""
        if not (ids := list(ids)):
            return []
        rows = list(self.index.rows(ids))
        if edited := [row.path for row in rows if signature(row.path) != row.signature]:
            self.reindex(edited)
            rows = list(self.index.rows(ids))
        found: dict[str, Stored] = {}
        for row in rows:
            if row.place == "outbox":
                found[row.note.id] = as_an_agents(row.note, row.path, found.get(row.note.id))
            elif row.note.id not in found:
                found[row.note.id] = self.stored(row)
        return [stored for stored in found.values() if stored.note.source != FORGET]

    def reindex(self, paths: Iterable[str]) -> None:
        from cued.notes.indexing import update_files

        places = [os.path.split(path) for path in paths]
        for folder in self.index.folders:
            if names := [name for parent, name in places if parent == folder.path]:
                update_files(self.index, folder, names)

    def delete(self, stored: Stored) -> None:
        remove(stored.path)
        self.reindex([stored.path])

    def anchored_paths(self, after: str = "", limit: int = -1) -> dict[str, str]:
        return self.index.versions("anchor", after, limit)

    def stamped_among(self, file_hashes: Sequence[str]) -> set[str]:
        return self.index.in_use("snapshot", file_hashes)

    def anchors_in(self, path: str) -> list[Anchor]:
        rows = self.index.rows(self.index.triggered("anchor", [path]))
        return [anchor for row in rows for anchor in row.note.anchors if parse_ref(anchor.ref).path == path]

    def stored(self, row: Row) -> Stored:
        approved = False
        if row.place == "shared" or row.note.guard:
            approval = self.workspace.in_store("approvals", row.note.id)
            if os.path.isfile(approval):
                with open(approval, "rb") as file:
                    approved = row.digest.encode() in file.read()
        return Stored(row.note, row.place, row.path, row.place in WRITTEN_HERE or approved, approved)


def open_store(workspace: Workspace, progress: Callable[[int, int], None] | None = None) -> Store:
    """A store that is up to date with every file."""
    store = Store(workspace)
    store.sync(progress=progress)
    return store
