"""The one way to keep a precious record: a file in the store, in the outbox of a sandbox, or shared through git."""

import os
from collections.abc import Callable

from cued.workspace.database import locked
from cued.workspace.errors import CuedError, OutOfTimeError
from cued.workspace.files import list_files, remove, write_atomic
from cued.workspace.lean.typing import Literal
from cued.workspace.outbox import pending
from cued.workspace.paths import Workspace
from cued.workspace.privacy import refuse_when_off
from cued.workspace.tuples import NamedTuple

# Only a private file's own labels can be believed. The outbox is an agent's word, and a shared file the repository's.
Place = Literal["private", "outbox", "shared"]


class RecordFile(NamedTuple):
    path: str
    place: Place


class RecordFolder(NamedTuple):
    """It has the same name in each place, and so has the lock around it."""

    name: str
    suffix: str
    places: tuple[Place, ...] = ("private",)

    def files(self, workspace: Workspace, *places: Place) -> list[RecordFile]:
        """In the order of the places, which are all by default, and then by name."""
        return [
            RecordFile(path, place)
            for place in places or self.places
            for path in sorted(entry.path for entry in self._entries(workspace, place))
        ]

    def write(self, workspace: Workspace, file_name: str, text: str) -> str:
        """Into the store, or into the outbox where a sandbox hides the store. Returns the path."""
        refuse_when_off()
        write_atomic(path := os.path.join(workspace.set_up(), self.name, file_name), text)
        return path

    def collect(self, workspace: Workspace, adopt: Callable[[str], None]) -> None:
        """Pass each file of the outbox to `adopt`, then remove it. One that raises CuedError stays where it is."""
        if workspace.is_sandboxed or not list_files(os.path.join(workspace.outbox, self.name), self.suffix):
            return
        # Taking the outbox's lock would make an outbox of a folder that came with a clone.
        if not self.files(workspace, "outbox"):
            return
        with locked(workspace, self.name), locked(workspace, self.name, outbox=True):
            for file in self.files(workspace, "outbox"):
                workspace.check_time(f"moving {self.name} in from the outbox")
                try:
                    adopt(file.path)
                except OutOfTimeError:
                    raise
                except CuedError:
                    continue
                remove(file.path)

    def _entries(self, workspace: Workspace, place: Place) -> list[os.DirEntry[str]]:
        if place == "outbox":
            return pending(workspace, self.name, self.suffix)
        folder = workspace.in_store(self.name) if place == "private" else workspace.shared_folder(self.name)
        return list_files(folder, self.suffix) if folder else []


NOTES = RecordFolder("notes", ".md", ("private", "shared", "outbox"))
TASKS = RecordFolder("tasks", ".json", ("private", "shared", "outbox"))
FAILURES = RecordFolder("failures", ".json", ("private", "outbox"))
UNREVIEWED = RecordFolder("unreviewed", ".json")
