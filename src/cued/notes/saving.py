"""Saving a note that someone wrote on purpose, whichever front it came through."""

import os

from cued.code.anchors import Anchor, parse_ref
from cued.notes import lifecycle
from cued.notes.evidence import remember_with_evidence
from cued.notes.judged import WITHDRAWN, judge
from cued.notes.note import KINDS, Author, Note
from cued.notes.store import Store
from cued.notes.writing import Saved
from cued.recall.duplicates import near_duplicates
from cued.recall.ranking import are_rivals
from cued.workspace.config import Config
from cued.workspace.errors import CuedError
from cued.workspace.paths import Workspace
from cued.workspace.text import shortened

_MOST_POINTED_OUT = 3


def save(store: Store, config: Config, draft: Note, author: Author, share: bool = False) -> Saved:
    """`draft.supersedes` may hold the start of an id."""
    if draft.kind.strip().lower() not in KINDS:
        raise CuedError(f"`{draft.kind}` is not a valid kind; use one of {', '.join(KINDS)}")
    for old_id in draft.supersedes:
        draft = lifecycle.successor_of(store, old_id, draft, author)
    saved = remember_with_evidence(store, draft, author)
    note, remarks = saved.note, list(saved.remarks)
    if (config.share_by_default or (share and author.by == "user")) and not store.workspace.is_sandboxed:
        lifecycle.share(store, note.id)
        remarks.append(f"It is shared as .cued/notes/{note.id}.md; commit that file.")
    elif share:
        remarks.append(f"It stays private, since sharing takes the user: `cued share {note.id}`.")
    if note.guard == "block" and not store.get(note.id).blocks:
        remarks.append(f"It only cautions until the user runs `cued approve {note.id}`.")
    return saved._replace(remarks=(*remarks, *(_lookalikes(store, config, note) if saved.is_new else ())))


def anchor_from(workspace: Workspace, cwd: str, written: str) -> Anchor:
    """People write paths from where they stand, and agents often from the root."""
    ref = parse_ref(written)
    from_here = workspace.relative(ref.path, cwd) if os.path.lexists(os.path.join(cwd, ref.path)) else None
    return Anchor(str(ref._replace(path=from_here or workspace.relative(ref.path) or ref.path)))


def _lookalikes(store: Store, config: Config, note: Note) -> list[str]:
    paths = {parse_ref(anchor.ref).path for anchor in note.anchors}
    rivals = [each for each in store.triggered("anchor", paths) if are_rivals(note, each.note)]
    found = {each.note.id: each for each in rivals + store.load(near_duplicates(store, config, note.text)[:10])}
    others = [each for each in found.values() if each.note.id != note.id and each.note.kind in KINDS]
    return [
        f"It resembles {each.note.id}: “{shortened(each.note.text, 100)}” Both are kept; "
        f"if that one is now wrong, `cued revoke {each.note.id}`."
        for each in others[:_MOST_POINTED_OUT]
        if judge(store, each).state not in WITHDRAWN
    ]
