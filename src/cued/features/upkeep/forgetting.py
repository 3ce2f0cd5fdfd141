"""Taking a note's words out of every file that cued keeps."""

import os
import re
import time

from cued.features.capture import unreviewed
from cued.features.failures import lists as failure_lists
from cued.features.upkeep import scrubbing
from cued.features.upkeep.drafts import remove_drafts
from cued.notes.lifecycle import revoke
from cued.notes.note import AUTOMATIC_KINDS, Author, Note
from cued.notes.removal import erase
from cued.notes.standing import judge
from cued.notes.store import Store, Stored
from cued.recall.similarity import drop_unused_vectors
from cued.session import journal
from cued.session.ledger import Session
from cued.workspace.faults import drop_faults
from cued.workspace.files import remove
from cued.workspace.git import git
from cued.workspace.text import one_line

# Other records keep only the start of a long text.
_RECOGNISED_BY = 60


def forget(store: Store, stored: Stored) -> list[str]:
    """Returns a remark on each copy that is beyond cued's reach."""
    workspace, note = store.workspace, stored.note
    for old in store.load(note.supersedes):
        if judge(store, old).successor == note.id and not old.blocks:
            revoke(store, old.note.id, "it was replaced", Author())
    erase(store, stored)
    if workspace.is_sandboxed:
        return ["It is out of use now, and the next hook erases its files."]
    pattern = _pattern(note)
    for other in store.all(AUTOMATIC_KINDS):
        if pattern.search(" ".join([other.note.text, *(cue.semantic for cue in other.note.cues)])):
            erase(store, other)
    _scrub_records(store, note, pattern)
    store.checker.forget(note.anchors + note.depends, store)
    _scrub_caches(store, pattern)
    remarks = [f"Note {each.note.id} says the same; forget it too." for each in _repeating(store, pattern)]
    if git(workspace, "log", "--all", "-1", "--format=%h", "--", f".cued/notes/{os.path.basename(stored.path)}"):
        remarks.append("It was committed, so git history and other clones and worktrees still hold it.")
    return remarks


def _texts(note: Note) -> list[str]:
    return [text for text in (one_line(each).rstrip(". 。") for each in (note.text, note.quote)) if text]


def _pattern(note: Note) -> re.Pattern[str]:
    starts = [r"\s+".join(map(re.escape, text[:_RECOGNISED_BY].split())) for text in _texts(note) or [note.text]]
    ends = ["" if len(text) > _RECOGNISED_BY else "(?![a-z0-9])" for text in _texts(note) or [note.text]]
    return re.compile("|".join(f"(?<![a-z0-9]){start}{end}" for start, end in zip(starts, ends, strict=True)), re.I)


def _scrub_records(store: Store, note: Note, pattern: re.Pattern[str]) -> None:
    workspace = store.workspace
    journal.scrub(workspace, lambda words: bool(pattern.search(words)))
    for text in _texts(note):
        failure_lists.scrub(workspace, text)
        scrubbing.scrub(workspace, text)
    for answer in unreviewed.waiting(workspace):
        if pattern.search(answer.text):
            unreviewed.discard(workspace, answer)


def _scrub_caches(store: Store, pattern: re.Pattern[str]) -> None:
    workspace = store.workspace
    store.index.purge()
    Session(workspace, "", "", time.time()).scrub(lambda value: bool(pattern.search(value)))
    drop_unused_vectors(store)
    in_use = store.index.database.execute("PRAGMA database_list").fetchone()[2]
    for name in os.listdir(workspace.in_store("cache")):
        if name.startswith("notes-") and not name.startswith(os.path.basename(in_use)):
            remove(workspace.in_store("cache", name))  # another version's index
    drop_faults(workspace)
    remove_drafts(workspace, holding=pattern)


def _repeating(store: Store, pattern: re.Pattern[str]) -> list[Stored]:
    return [each for each in store.all() if pattern.search(f"{each.note.text} {each.note.quote}")]
