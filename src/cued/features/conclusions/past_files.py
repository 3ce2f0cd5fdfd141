"""A file as a past session saw it. The transcript has what was shown, and only a text that agrees with that will do."""

import os
import re
from functools import cache

from cued.code.checker import Checker
from cued.code.judging.history import History
from cued.code.judging.version import Version
from cued.session.turns import Shown
from cued.workspace.activity import Activity
from cued.workspace.git import git
from cued.workspace.paths import Workspace
from cued.workspace.tuples import NamedTuple

_NUMBERED = r"(?m)^ *(\d{1,7})(?:→|\t|: ?|\| ?)(.*)"
_ROUNDING = 0.001


class PastFile(NamedTuple):
    version: Version
    is_todays: bool = False
    commit: str = ""  # which holds this text


class Glimpses:
    """The lines of each file that a transcript shows, by number."""

    def __init__(self) -> None:
        self.lines: dict[str, dict[int, str]] = {}

    def add(self, activity: Activity, hits: tuple[tuple[str, int], ...], output: str) -> None:
        if len(activity.reads) == 1 and len(activity.invocations) <= 1:
            path, first_line, last_line = activity.reads[0]
            numbered = {int(number): text for number, text in re.findall(_NUMBERED, output)}
            lines = numbered if first_line in numbered else dict(enumerate(output.split("\n"), first_line))
            is_whole = (first_line, last_line) == (1, None)
            self.lines[path] = lines if is_whole else self.lines.get(path, {}) | lines
        for path, line in hits:
            name = re.escape(os.path.basename(path))
            if line and (found := re.search(rf"(?m)(?:{name}[:-]|^){line}[:-](.*)", output)):
                self.lines.setdefault(path, {}).setdefault(line, found[1])
        for path in activity.edits:
            self.lines.pop(path, None)


class PastFiles:
    def __init__(self, workspace: Workspace, checker: Checker, glimpses: Glimpses, time: float) -> None:
        self._workspace = workspace
        self._checker = checker
        self._glimpses = glimpses
        self._history = History(workspace)
        self._commit = cache(lambda: (git(workspace, "rev-list", "-1", f"--before=@{int(time)}", "HEAD") or "").strip())

    def find(self, path: str, shown: Shown) -> PastFile | None:
        """None if there is no telling what the file held."""
        today, lines = self._checker.version(path), self._glimpses.lines.get(path, {})
        if today and (self._is_older(path, shown.time) or (shown.ranges and _agrees(today, shown, lines))):
            return PastFile(today, is_todays=True)
        committed = self._history.version(self._commit(), path) if self._commit() else None
        if committed and _agrees(committed, shown, lines):
            is_same = today is not None and today.hash == committed.hash
            return PastFile(today, True) if today and is_same else PastFile(committed, commit=self._commit())
        if (1, None) in shown.ranges and lines and len(lines) == max(lines):
            return PastFile(
                Version(self._workspace, path, "".join(f"{lines[n]}\n" for n in sorted(lines)).encode(errors="replace"))
            )
        return None

    def _is_older(self, path: str, time: float) -> bool:
        status = os.stat(os.path.join(self._workspace.root, path))
        return max(status.st_mtime, status.st_ctime) <= time + _ROUNDING


def _agrees(version: Version, shown: Shown, lines: dict[int, str]) -> bool:
    """Whether every line that was seen is there, and nothing else where the agent looked."""
    numbers = {*lines}.union(
        *(range(first, min(last or len(version.lines), len(version.lines)) + 1) for first, last in shown.ranges)
    )
    return all("".join(version.between(number, number)).strip() == lines.get(number, "").strip() for number in numbers)
