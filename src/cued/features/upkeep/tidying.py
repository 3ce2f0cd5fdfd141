"""The upkeep that hooks do: moving in what a sandbox wrote, and dropping what nothing needs any more."""

import os
import time

from cued.features import AFTER_CALLS, BEFORE_CALLS, TURN_ENDS
from cued.recall.situation import Said, Situation
from cued.session import journal, watch
from cued.workspace.files import list_files, remove
from cued.workspace.privacy import HUSH_FOLDER

_KEPT_SECONDS = 30 * 86_400


def observe(situation: Situation) -> Said:
    workspace = situation.workspace
    if workspace.is_sandboxed:
        return Said()
    if os.path.isdir(workspace.outbox):
        from cued.features.upkeep.holdings import collect

        collect(situation.store)
    if situation.event.kind == "session-start":
        _drop_leftovers(situation)
    return Said(sleeps_on=f"{TURN_ENDS} {BEFORE_CALLS} {AFTER_CALLS}")


def _drop_leftovers(situation: Situation) -> None:
    from cued.notes.indexing import drop_vanished_worktrees

    workspace = situation.workspace
    drop_vanished_worktrees(situation.store.index)
    journal.trim(workspace, situation.config.journal_megabytes)
    situation.ledger.drop_older_than(situation.event.time - _KEPT_SECONDS)
    for folder in (f"cache/{watch.FOLDER}", "cache/folds", "cache/trees", HUSH_FOLDER):
        for entry in list_files(workspace.in_store(folder), ""):
            if entry.stat().st_mtime < time.time() - _KEPT_SECONDS / 4:
                remove(entry.path)
