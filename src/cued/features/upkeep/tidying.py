"""The upkeep that hooks do: moving in what a sandbox wrote, and dropping what nothing needs any more."""

import os
import time

from cued.features import AFTER_CALLS, BEFORE_CALLS, TURN_ENDS
from cued.recall.situation import Said, Situation
from cued.session import journal, watch
from cued.workspace.files import list_files, remove

_KEPT_SECONDS = 30 * 86_400


def observe(situation: Situation) -> Said:
    workspace = situation.workspace
    if workspace.is_sandboxed:
        return Said()
    if os.path.isdir(workspace.outbox):
        _collect_outbox(situation)
    if situation.event.kind == "session-start":
        _drop_leftovers(situation)
    return Said(sleeps_on=f"{TURN_ENDS} {BEFORE_CALLS} {AFTER_CALLS}")


def _collect_outbox(situation: Situation) -> None:
    workspace, store = situation.workspace, situation.store
    if list_files(os.path.join(workspace.outbox, "notes"), ".md"):
        from cued.features.upkeep.forgetting import forget
        from cued.notes.evidence import was_typed
        from cued.notes.removal import collect_outbox

        for stored in collect_outbox(store, lambda note: was_typed(workspace, note.quote, note.session)):
            forget(store, stored)
    if list_files(os.path.join(workspace.outbox, "tasks"), ""):
        from cued.features.tasks import store as task_store

        task_store.collect_outbox(workspace)
    if list_files(os.path.join(workspace.outbox, "failures"), ".json"):
        from cued.features.failures.records import adopt_outbox

        adopt_outbox(workspace)


def _drop_leftovers(situation: Situation) -> None:
    from cued.notes.indexing import drop_vanished_worktrees

    workspace = situation.workspace
    drop_vanished_worktrees(situation.store.index)
    journal.trim(workspace, situation.config.journal_megabytes)
    situation.ledger.drop_older_than(situation.event.time - _KEPT_SECONDS)
    for folder in (watch.FOLDER, "folds"):
        for entry in list_files(workspace.in_store("cache", folder), ""):
            if entry.stat().st_mtime < time.time() - _KEPT_SECONDS / 4:
                remove(entry.path)
