"""Where a checkout is, and where cued keeps things for it."""

import os
import time

from cued.workspace.errors import CuedError, OutOfTimeError
from cued.workspace.file_names import below, windows_form
from cued.workspace.files import IS_WINDOWS, make_ignored_folder, make_private_folder, read_text, refuse_planted
from cued.workspace.tuples import NamedTuple

SHARED_FOLDER = ".cued"
LONGEST_PATH = 4096  # resolving a longer one takes seconds, only for the system to refuse it


class Workspace(NamedTuple):
    """One checkout. All worktrees of a repository have the same `store`."""

    root: str
    store: str
    git_dir: str = ""  # empty without git
    deadline: float = float("inf")  # on the monotonic clock

    @property
    def shared(self) -> str:
        return os.path.join(self.root, SHARED_FOLDER)

    @property
    def outbox(self) -> str:
        return os.path.join(self.shared, "outbox")

    @property
    def main_root(self) -> str:
        """The checkout that a linked worktree was made from. A bare repository has none, so there it is `root`."""
        folder, name = os.path.split(common_dir(self.git_dir) if self.git_dir else "")
        return folder if name == ".git" else self.root

    @property
    def is_set_up(self) -> bool:
        return os.path.isdir(self.store)

    @property
    def is_sandboxed(self) -> bool:
        """Whether the private store is out of this process's reach, so that writes belong in the outbox."""
        return not os.access(self.store if self.is_set_up else self.git_dir or self.root, os.W_OK)

    def set_up(self) -> str:
        """Create the place for private writes, and return it: the store, or the outbox in a sandbox."""
        if self.is_sandboxed:
            return self.set_up_outbox()
        return make_private_folder(self.store) if self.git_dir else make_ignored_folder(self.store)

    def set_up_outbox(self) -> str:
        paths = [os.path.join(self.outbox, name) for name in os.listdir(make_ignored_folder(self.outbox))]
        # A pull can put a link into an outbox that was made here.
        if link := next(filter(os.path.islink, paths), ""):
            raise CuedError(f"{link} is a link, which cued does not write through; delete it")
        return self.outbox

    def in_store(self, *names: str) -> str:
        return os.path.join(self.store, *names)

    def relative(self, path: str, cwd: str = "") -> str | None:
        """`path` from the root, with forward slashes, or None if it or a link on the way leads outside."""
        start = cwd or self.root
        if IS_WINDOWS:
            start, path = windows_form(start), windows_form(path)
        return below(self.root, os.path.realpath(os.path.join(start, path)))

    def inside(self, path: str) -> str:
        """The real place of a path that a repository's own files may have named or linked."""
        relative = self.relative(path)
        if relative is None:
            raise PermissionError(f"{path} leads outside the checkout")
        return os.path.join(self.root, relative)

    def shared_folder(self, name: str) -> str | None:
        """A folder of `.cued/`, or None if a link is on the way: that could lead anywhere, even into the store."""
        folder = os.path.join(self.shared, name)
        return None if os.path.islink(self.shared) or os.path.islink(folder) else folder

    def folder_to_share_in(self, name: str) -> str:
        if (folder := self.shared_folder(name)) is None:
            raise CuedError(f"{SHARED_FOLDER}/{name} is behind a link, which cued does not follow; make it a folder")
        return folder

    def with_time_limit(self, seconds: float) -> "Workspace":
        return self._replace(deadline=time.monotonic() + seconds)

    def time_left(self) -> float:
        return self.deadline - time.monotonic()

    def check_time(self, doing: str) -> None:
        if self.time_left() <= 0:
            raise OutOfTimeError(f"ran out of time while {doing}; `cued doctor` finishes slow work outside a hook")


def find_workspace(start: str, *, nearest: bool = False) -> Workspace:
    """The checkout that holds `start`. Reads `.git` itself, because starting git costs more than a hook may.

    A submodule that was not set up itself belongs to the repository around it, unless `nearest` is set.
    """
    start = os.path.realpath(windows_form(start) if IS_WINDOWS else start)
    checkout = None
    for folder in _upwards(start):
        if not (git_dir := _git_dir(folder)):
            continue
        if checkout and not _is_submodule(checkout.root, folder):
            break
        checkout = Workspace(folder, os.path.join(common_dir(git_dir), "cued"), git_dir)
        if nearest or checkout.is_set_up:
            break
    if checkout:
        return checkout
    root = next((f for f in _upwards(start) if os.path.isdir(os.path.join(f, SHARED_FOLDER))), start)
    if os.path.isdir(store := os.path.join(root, SHARED_FOLDER, "local")):
        refuse_planted(store)
    return Workspace(root, store)


def common_dir(git_dir: str) -> str:
    """The git folder that all worktrees share."""
    pointer = os.path.join(git_dir, "commondir")
    return os.path.realpath(os.path.join(git_dir, read_text(pointer).strip())) if os.path.isfile(pointer) else git_dir


def user_folder(kind: str) -> str:
    """cued's per-user `config` or `cache` folder."""
    base = os.environ.get(f"XDG_{kind.upper()}_HOME") or os.path.expanduser(os.path.join("~", f".{kind}"))
    return os.path.join(base, "cued")


def _upwards(folder: str) -> list[str]:
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def _is_submodule(inner: str, outer: str) -> bool:
    listing = os.path.join(outer, ".gitmodules")
    if not os.path.isfile(listing):
        return False
    with open(listing, encoding="utf-8", errors="replace") as file:
        settings = [line.partition("=") for line in file]
    wanted = os.path.relpath(inner, outer).replace(os.sep, "/")
    return any(key.strip() == "path" and value.strip().strip('"').rstrip("/") == wanted for key, _, value in settings)


def _git_dir(folder: str) -> str:
    candidate = os.path.join(folder, ".git")
    if os.path.isfile(candidate):
        candidate = os.path.join(folder, read_text(candidate).removeprefix("gitdir:").strip())
    return os.path.realpath(candidate) if os.path.isfile(os.path.join(candidate, "HEAD")) else ""
