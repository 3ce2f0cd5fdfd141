"""Forgetting one note: its own files, its traces in the logs and caches, and no other record."""

import os
import re

from cued.features.capture import unreviewed
from cued.features.upkeep.drafts import remove_drafts
from cued.features.upkeep.holdings import HOLDINGS, Holding
from cued.features.upkeep.rewriting import FORGOTTEN, Edit, purge_caches, rewrite_file, would_change
from cued.notes.identity import text_digest
from cued.notes.note import Note
from cued.notes.originals import original_of
from cued.notes.removal import erase
from cued.notes.store import Store, Stored
from cued.workspace.faults import drop_faults
from cued.workspace.git import git

# Fewer words than this may well be someone else's.
_FEWEST_WORDS, _FEWEST_BYTES = 4, 20
_MOST_NAMED = 5


def forget(store: Store, stored: Stored, is_locked: bool = False) -> list[str]:
    """Returns a remark on each copy that stays. `is_locked` says that the caller holds the notes' lock."""
    workspace, note = store.workspace, stored.note
    pattern = _own_words([note, *filter(None, [original_of(store, note.id)])])
    erase(store, stored, is_locked)
    if workspace.is_sandboxed:
        return ["It is out of use now, and the next hook erases its files."]
    for answer in unreviewed.waiting(workspace):
        if text_digest(answer.text) == text_digest(note.text):
            unreviewed.discard(workspace, answer)
    remarks = _clear_logs(store, lambda text: pattern.sub(FORGOTTEN, text)) if pattern else []
    store.checker.forget(note.anchors + note.depends, store)
    purge_caches(store)
    drop_faults(workspace)
    remove_drafts(
        workspace, holding=re.compile(f'id = "{re.escape(note.id)}"' + (f"|{pattern.pattern}" if pattern else ""))
    )
    if stored.place == "personal":
        remarks.append("Other repositories drop their indexed copy at their next use of cued.")
    if git(workspace, "log", "--all", "-1", "--format=%h", "--", f".cued/notes/{os.path.basename(stored.path)}"):
        remarks.append("It was committed, so git history and other clones and worktrees still hold it.")
    return remarks


def _own_words(versions: list[Note]) -> re.Pattern[str] | None:
    """Its whole text or quote, as whole words, where that is too long to be said twice by chance."""
    texts = {text.rstrip(". 。") for note in versions for text in (note.text, note.quote)}
    telling = [
        r"\s+".join(map(re.escape, text.split()))
        for text in sorted(texts, key=len, reverse=True)
        if len(text.encode("utf-8", "replace")) >= _FEWEST_BYTES
        and (len(text.split()) >= _FEWEST_WORDS or not text.isascii())
    ]
    return re.compile(f"(?<![a-z0-9])(?:{'|'.join(telling)})(?![a-z0-9])", re.IGNORECASE) if telling else None


def _clear_logs(store: Store, edit: Edit) -> list[str]:
    """A log holds the prompt or the answer that the note was made from. A record with the same words is only named."""
    workspace = store.workspace
    others: list[tuple[Holding, str]] = []
    for holding in HOLDINGS:
        if holding.is_log:
            for file in holding.files(workspace):
                rewrite_file(workspace, holding, file, edit)
        elif holding.form in ("note", "json") and workspace.time_left() == float("inf"):  # a hook tells nobody
            others += [(holding, file.path) for file in holding.files(workspace) if would_change(holding, file, edit)]
    if not others:
        return []
    names = ", ".join(holding.name_of(path) for holding, path in others[:_MOST_NAMED])
    more = f" and {len(others) - _MOST_NAMED:,} more" * (len(others) > _MOST_NAMED)
    return [f"The same words are in {names}{more}, left as they are. `cued forget --matching TEXT` takes them out."]
