"""Where handoffs are kept: a folder for each branch, and in it a numbered file for each of its last few sessions.

The numbers give the order, so the clock does not. A killed client loses nothing: the next reader files its journal.
"""

import binascii
import contextlib
import os
from collections.abc import Callable

from cued.features.progress.handoffs import Handoff, dump_handoff, read_handoff, with_trees
from cued.features.progress.sightings import END, trees_of
from cued.features.progress.tree import Tree
from cued.session.fold import fold_of_file
from cued.session.journal import Entry, read_entries, session_files
from cued.session.work import Work
from cued.workspace.database import locked
from cued.workspace.files import list_files, remove, write_atomic
from cued.workspace.lean import json
from cued.workspace.paths import Workspace, common_dir
from cued.workspace.tuples import NamedTuple

FOLDER = "handoffs"
MOST_OF_KIND = {"edited": 4, "checked": 3, "looked": 3}
_SUFFIX = ".json"
_FILED = "filed.json"
_MOST_BYTES = 400_000  # of journal in one call: about 1,300 events
_SECONDS_FOR_OLD = 0.3
_MOST_BRANCHES = 300
_LAST_BYTES = 32_000
_SESSIONS_SEARCHED = 12


class Filed(NamedTuple):
    """A handoff's file, as its name describes it."""

    number: int
    kind: str
    owner: str  # stands for the session and its worktree
    path: str


class _Progress:
    """How far the journal has been filed."""

    def __init__(self, workspace: Workspace) -> None:
        self.path = workspace.in_store(FOLDER, _FILED)
        try:
            with open(self.path, "rb") as file:
                record = json.load(file)
            self.sizes: dict[str, int] = dict(record["sizes"])  # negative for one that waits, as after an upgrade
            self.places: dict[str, list[str]] = dict(record["places"])  # the folders that each recent session is in
            self.last_branch: dict[str, str] = dict(record["last_branch"])  # with edits, by worktree
        except (FileNotFoundError, ValueError, TypeError, LookupError):
            self.sizes, self.places, self.last_branch = {}, {}, {}

    def due(self, journals: dict[str, os.stat_result]) -> list[str]:
        return [name for name, status in journals.items() if abs(self.sizes.get(name, 0)) != status.st_size]

    def save(self) -> None:
        places = dict(list(self.places.items())[-_SESSIONS_SEARCHED:])
        record = {"sizes": self.sizes, "places": places, "last_branch": self.last_branch}
        write_atomic(self.path, json.dumps(record), durable=False)


def filed_on(workspace: Workspace, branch: str) -> list[Filed]:
    """The latest first."""
    return _listed(_folder(workspace, workspace.root, branch))


def earlier_names(workspace: Workspace, branch: str) -> list[str]:
    """By git's log of the branch, the latest first."""
    log = os.path.join(common_dir(workspace.git_dir), "logs", "refs", "heads", branch) if workspace.git_dir else ""
    if not os.path.isfile(log):
        return []
    with open(log, encoding="utf-8", errors="replace") as lines:
        renames = [line.partition("\tBranch: renamed refs/heads/")[2] for line in lines]
    return [rename.split()[0] for rename in reversed(renames) if rename]


def last_branch(workspace: Workspace) -> str | None:
    """The branch of the latest edits in this worktree."""
    return _Progress(workspace).last_branch.get(workspace.root)


def file_journals(workspace: Workspace, tree: Callable[[], Tree | None], but: str = "") -> None:
    """File the latest sessions that have gone on since they were last filed. The rest wait for `file_old_journals`.

    `tree` stands in for the end of a session that was cut off.
    """
    journals = _journals(workspace)
    journals.pop(os.path.basename(but), None)
    if workspace.is_sandboxed or not _Progress(workspace).due(journals):
        return
    with locked(workspace, FOLDER):
        progress = _Progress(workspace)
        sizes = progress.sizes = {n: size for n, size in progress.sizes.items() if n in journals or but.endswith(n)}
        taken, room = [], _MOST_BYTES
        for name in progress.due(journals):
            if room > 0:
                taken.append(name)
                room -= max(journals[name].st_size - max(sizes.get(name, 0), 0), _MOST_BYTES // _SESSIONS_SEARCHED)
            else:
                sizes[name] = -journals[name].st_size
        try:
            for name in reversed(taken):
                workspace.check_time("reading the journal")
                _file_session(workspace, progress, name, tree, is_old=False)
        finally:
            progress.save()


def file_old_journals(workspace: Workspace) -> bool:
    """File what was left waiting, behind all that is newer, for a short while. Returns whether there was any."""
    if workspace.is_sandboxed or min(_Progress(workspace).sizes.values(), default=0) >= 0:
        return False
    reserve = workspace.time_left() - _SECONDS_FOR_OLD if workspace.deadline != float("inf") else 0
    with locked(workspace, FOLDER):
        progress = _Progress(workspace)
        try:
            for name in _journals(workspace):
                if progress.sizes.get(name, 0) < 0 and workspace.time_left() > max(reserve, _SECONDS_FOR_OLD):
                    _file_session(workspace, progress, name, lambda: None, is_old=True)
        finally:
            progress.save()
    return True


def _journals(workspace: Workspace) -> dict[str, os.stat_result]:
    """By name, the latest first."""
    found = [(entry.name, entry.stat()) for entry in list_files(workspace.in_store("journal"), ".jsonl")]
    return dict(sorted(found, key=lambda each: each[1].st_mtime_ns, reverse=True))


def latest_entry(workspace: Workspace) -> Entry | None:
    """The last hook event in this worktree, which names the session meant where a caller names none."""
    for path in session_files(workspace)[:_SESSIONS_SEARCHED]:
        for entry in reversed(list(read_entries(path, _LAST_BYTES))):
            if entry.root == workspace.root and entry.session and entry.kind != "call":
                return entry
    return None


def _file_session(
    workspace: Workspace, progress: _Progress, name: str, tree: Callable[[], Tree | None], is_old: bool
) -> None:
    fold = fold_of_file(workspace, workspace.in_store("journal", name))
    places = []
    for work in sorted(fold.works.works.values(), key=lambda work: work.acted):
        trees = trees_of(workspace, work.session, work.root)
        is_here = work.root == workspace.root and fold.works.heads.get(work.root, (work.branch,))[0] == work.branch
        if not is_here and work.root == workspace.root:
            trees.pop(END, None)  # it shows the branch that the session went on to
        elif is_here and work.acted and not (is_old or (work.answered and END in trees)) and (now := tree()):
            trees[END] = now
        folder = _folder(workspace, work.root, work.branch)
        if _put(workspace, folder, work, trees, is_old) == "edited" and not is_old:
            progress.last_branch[work.root] = work.branch
        places.append(os.path.basename(folder))
    owners = {_owner(work) for work in fold.works.works.values()}
    for left in set(progress.places.pop(name, ())).difference(places):  # the work has gone along to another branch
        for filed in _listed(workspace.in_store(FOLDER, os.path.basename(left))):
            if filed.owner in owners:
                remove(filed.path)
    progress.sizes[name], progress.places[name] = fold.offset, places


def _put(workspace: Workspace, folder: str, work: Work, trees: dict[str, Tree], is_old: bool) -> str:
    """Returns the kind of the handoff, if it is now the latest."""
    others = _listed(folder)
    mine = next((filed for filed in others if filed.owner == _owner(work)), None)
    before = read_handoff(mine.path) if mine else None
    is_news = before is None or before.progress != Handoff(work, {}).progress
    handoff = with_trees(work, trees if before is None else before.trees | trees if is_news else trees | before.trees)
    numbers = [filed.number for filed in others] or [0]
    number = mine.number if mine and not is_news else min(numbers) - 1 if is_old else max(numbers) + 1
    path = os.path.join(folder, f"{number}.{handoff.kind}.{_owner(work)}{_SUFFIX}")
    if before is None or mine is None or (mine.path, dump_handoff(before)) != (path, dump_handoff(handoff)):
        write_atomic(path, dump_handoff(handoff), durable=False)
    if mine and mine.path != path:
        remove(mine.path)
    for filed in [filed for filed in _listed(folder) if filed.kind == handoff.kind][MOST_OF_KIND[handoff.kind] :]:
        remove(filed.path)
    if not others:
        _drop_oldest_branches(workspace)
    return handoff.kind if is_news else ""


def _drop_oldest_branches(workspace: Workspace) -> None:
    for folder in sorted(_folders(workspace), key=os.path.getmtime)[:-_MOST_BRANCHES]:
        for filed in _listed(folder):
            remove(filed.path)
        with contextlib.suppress(OSError):  # it holds a file that is not cued's
            os.rmdir(folder)


def _listed(folder: str) -> list[Filed]:
    names = ((entry.name.split("."), entry.path) for entry in list_files(folder, _SUFFIX))
    whole = [(parts, path) for parts, path in names if len(parts) == 4 and parts[0].removeprefix("-").isdecimal()]
    return sorted((Filed(int(parts[0]), parts[1], parts[2], path) for parts, path in whole), reverse=True)


def _folders(workspace: Workspace) -> list[str]:
    top = workspace.in_store(FOLDER)
    return (
        [entry.path for entry in os.scandir(top) if entry.is_dir(follow_symlinks=False)] if os.path.isdir(top) else []
    )


def _folder(workspace: Workspace, root: str, branch: str) -> str:
    # A detached HEAD has no name by which another worktree could take the work up.
    name = branch or (root if workspace.git_dir else "")
    return workspace.in_store(FOLDER, _checksum(name) + _checksum(name[::-1]))


def _owner(work: Work) -> str:
    return _checksum(work.session) + _checksum(work.root)


def _checksum(text: str) -> str:
    return f"{binascii.crc32(text.encode('utf-8', 'replace')):08x}"
