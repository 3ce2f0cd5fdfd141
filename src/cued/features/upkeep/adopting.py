"""Taking in one note, or a change to one, that a sandboxed shell left in the outbox."""

import os

from cued.features.upkeep.forgetting import forget
from cued.notes.evidence import was_typed
from cued.notes.originals import is_users, keep_original
from cued.notes.outbox import FORGET
from cued.notes.store import Store
from cued.notes.writing import redacted, rewrite, write_new
from cued.workspace.errors import CuedError
from cued.workspace.files import remove


def adopt(store: Store, path: str) -> None:
    """The caller holds the notes' locks."""
    store.reindex([path])
    rows = list(store.index.rows([os.path.basename(path)[: -len(".md")]]))
    if not rows or rows[-1].path != path:
        raise CuedError(f"{path} is not a note")
    written = rows[-1].note
    original = store.stored(rows[0]) if len(rows) > 1 else None
    if written.source == FORGET:
        if original and not is_users(store, original):
            forget(store, original, is_locked=True)
    elif not (original and (original.blocks or original.place == "personal")):
        note = store.get(written.id).note
        if written.quote and was_typed(store.workspace, written.quote, written.session):
            note = note._replace(quote=written.quote)
        if original:
            keep_original(store, original, note)
            rewrite(store, original, redacted(note)[0])
        else:
            store.reindex([write_new(store, redacted(note)[0])])
    remove(path)
    store.reindex([path])
