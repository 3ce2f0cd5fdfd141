"""Commands that were seen to run, and what kind of check each one is."""

import os
from collections.abc import Iterator

from cued.session.journal import Entry
from cued.shell.arguments import program_of
from cued.shell.patterns import essence
from cued.shell.selection import includes
from cued.workspace.activity import Activity, Invocation
from cued.workspace.tuples import NamedTuple

_LONGEST_COMMAND = 240


class Run(NamedTuple):
    """The latest run of one program with the same arguments."""

    invocation: Invocation
    command: str  # as it was typed, where that is short and holds no other check
    time: float
    began: float
    first_time: float  # of the first such run
    step: int = 0  # its place in its session, which no clock can disturb
    then_edited: bool = False  # the same shell command may have edited files afterwards
    writes_unnamed_files: bool = False  # as a formatter or an inline script does
    failed_at_first: bool = False  # it failed before the work's first edit, and has not passed since

    @property
    def is_check(self) -> bool:
        """A commit's hooks look only at what is staged, so they say little of the tree."""
        return bool(self.invocation.purpose) and self.invocation.words[0] != "git"

    @property
    def key(self) -> str:
        return " ".join((self.invocation.folder, *essence(self.invocation.words)))


def runs_in(entry: Entry, began: float, step: int) -> Iterator[Run]:
    invocations = entry.activity.invocations
    is_short = "\n" not in entry.text and 0 < len(entry.text) <= _LONGEST_COMMAND
    is_whole = is_short and not entry.activity.edits and sum(bool(i.purpose) for i in invocations) <= 1
    for position, invocation in enumerate(invocations):
        if invocation.words:
            command = entry.text if is_whole else " ".join(invocation.written)
            then_edited = bool(invocation.purpose) and _edits_after(entry.activity, position)
            is_script = program_of(invocation.words).role == "interpreter" and not invocation.purpose
            writes = is_script or (entry.activity.edits_unknown_files and invocation.words[0] != "git")
            yield Run(invocation, command, entry.time, began, entry.time, step, then_edited, writes)


def replaces(later: Run, earlier: Run) -> bool:
    """Whether a check passed on all that an earlier one looked at."""
    new, old = later.invocation, earlier.invocation
    same_tool = (new.words[0], new.purpose, new.folder) == (old.words[0], old.purpose, old.folder)
    return same_tool and new.outcome == "passed" and includes(essence(new.words), essence(old.words), new.purpose)


def is_routine(run: Run) -> bool:
    """Whether nobody needs reminding that this command works."""
    words = run.invocation.words
    is_aside = len(words) > 1 and words[1] in ("-c", "-", "--version", "-version", "--help")
    is_aside |= len(words) == 1 and program_of(words).role == "interpreter"  # its script came on stdin
    return not run.is_check and (
        words[0] == "git" or program_of(words).role in ("scaffolding", "everyday", "relay") or is_aside
    )


def _edits_after(activity: Activity, position: int) -> bool:
    # The journal has a command's edits but not their order: an edit counts as later unless an earlier program names it.
    later = [i for i in activity.invocations[position + 1 :] if not i.purpose or activity.edits_unknown_files]
    if not later:
        return False
    named = {os.path.basename(word) for i in activity.invocations[:position] for word in i.words}
    return activity.edits_unknown_files or any(
        not os.path.isabs(path) and os.path.basename(path) not in named for path in activity.edits
    )
