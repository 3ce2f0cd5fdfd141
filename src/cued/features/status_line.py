"""One line for a status bar. It is asked for often, so it judges only the notes that this session got."""

import os
import time

from cued.features.failures.lists import open_failures
from cued.notes.judged import judge_all
from cued.notes.note import CONCLUSION, KINDS
from cued.notes.store import Store
from cued.session import journal
from cued.workspace.opting import has_opted_out
from cued.workspace.paths import Workspace
from cued.workspace.privacy import is_off
from cued.workspace.text import counted
from cued.workspace.tuples import NamedTuple

_STALE = ("changed", "missing", "suspect")


class StatusLine(NamedTuple):
    notes: int = 0
    delivered: int = 0  # notes and conclusions, in this session
    stale: int = 0  # of the delivered ones, now
    tokens: int = 0  # all that cued has added to this session
    open_failures: int = 0
    off: bool = False

    def __str__(self) -> str:
        stale = f" ({self.stale:,} stale)" if self.stale else ""
        parts = {
            counted(self.notes, "note"): True,
            f"{self.delivered:,} delivered{stale}": self.delivered,
            counted(self.tokens, "token"): self.tokens,
            counted(self.open_failures, "open failure"): self.open_failures,
        }
        return "cued: off" if self.off else "cued: " + ", ".join(part for part, shown in parts.items() if shown)


def status_line(workspace: Workspace, session: str) -> StatusLine | None:
    """None where cued is not set up. With no session named, it is about the latest."""
    if not workspace.is_set_up:
        return None
    if is_off() or has_opted_out(workspace):
        return StatusLine(off=True)
    files = [journal.session_file(workspace, session)] if session else journal.session_files(workspace)[:1]
    entries = [entry for path in files if os.path.exists(path) for entry in journal.read_entries(path)]
    store = Store(workspace)
    store.sync(thorough=False)
    ids = set(store.index.triggered("kind", (*KINDS, CONCLUSION)))
    sent = ids & {each.key for entry in entries for each in entry.deliveries if not each.suppressed}
    return StatusLine(
        notes=len(store.index.triggered("kind", KINDS)),
        delivered=len(sent),
        stale=sum(each.state in _STALE for each in judge_all(store, store.load(sorted(sent)))),
        tokens=sum(entry.injected_tokens for entry in entries),
        open_failures=len(open_failures(workspace, time.time())),
    )
