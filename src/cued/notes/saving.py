"""Saving a note that someone wrote on purpose, whichever front it came through."""

import os

from cued.code.anchors import Anchor, parse_ref
from cued.notes import lifecycle
from cued.notes.evidence import remember_with_evidence
from cued.notes.note import KINDS, Author, Note
from cued.notes.store import Store
from cued.notes.writing import Saved
from cued.workspace.config import Config
from cued.workspace.errors import CuedError
from cued.workspace.paths import Workspace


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
    return saved._replace(remarks=tuple(remarks))


def anchor_from(workspace: Workspace, cwd: str, written: str) -> Anchor:
    """People write paths from where they stand, and agents often from the root."""
    ref = parse_ref(written)
    from_here = workspace.relative(ref.path, cwd) if os.path.lexists(os.path.join(cwd, ref.path)) else None
    return Anchor(str(ref._replace(path=from_here or workspace.relative(ref.path) or ref.path)))
