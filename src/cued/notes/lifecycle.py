"""The explicit records that change a note after it was saved."""

import os
from collections.abc import Callable

from cued.code.anchors import Anchor
from cued.notes.identity import content_digest
from cued.notes.judged import Check, JudgedNote, check_file, judge, replaced_file
from cued.notes.note import CONCLUSION, Author, Note
from cued.notes.note_file import format_note
from cued.notes.originals import drop_original, keep_original, original_of
from cued.notes.store import Store, Stored
from cued.notes.writing import Saved, prepare, record_approval, redacted, rewrite
from cued.workspace.database import locked
from cued.workspace.errors import CuedError
from cued.workspace.files import read_text, remove, write_atomic
from cued.workspace.lean import json
from cued.workspace.privacy import is_off, refuse_when_off
from cued.workspace.redaction import excerpt
from cued.workspace.text import timestamp

_STAMPS_KEPT = 10


def confirm(store: Store, note_id: str, author: Author) -> Note:
    """Stamp a reviewed note against the code as it is now. Earlier stamps stay, for other branches."""

    def restamped(stored: Stored) -> Note:
        note = stored.note
        if note.revoked:
            raise CuedError(f"{note.id} is revoked; `cued reinstate {note.id}` brings it back")
        return note._replace(
            anchors=tuple(_restamped(store, note.id, anchor) for anchor in note.anchors),
            depends=tuple(_restamped(store, note.id, anchor) for anchor in note.depends),
            evidence="agent-claimed" if note.evidence == "contradicted" else note.evidence,
        )

    note = _change(store, note_id, author, restamped)
    check = judge(store, store.get(note.id)).check
    if check and not check.passed and not store.workspace.is_sandboxed:
        remove(check_file(store, note.id))
    return note


def revoke(store: Store, note_id: str, reason: str, author: Author) -> Note:
    because = excerpt(reason.strip(), 300) or "no reason given"
    return _change(store, note_id, author, lambda stored: stored.note._replace(revoked=because, revoked_on=timestamp()))


def reinstate(store: Store, note_id: str, author: Author) -> Note:
    """Undo a revocation and an agent's changes to a note of the user's, and release it from any successor."""

    def restored(stored: Stored) -> Note:
        original = None if store.workspace.is_sandboxed else original_of(store, stored.note.id)
        is_changed = original and content_digest(original) != content_digest(stored.note)
        return (original if original and is_changed else stored.note)._replace(revoked="", revoked_on="")

    note = _change(store, note_id, author, restored)
    drop_original(store, note.id)
    if not store.workspace.is_sandboxed:
        remove(replaced_file(store, note.id))

    def released(stored: Stored) -> Note:
        return stored.note._replace(supersedes=tuple(other for other in stored.note.supersedes if other != note.id))

    for successor in store.triggered("supersedes", [note.id]):
        _change(store, successor.note.id, author, released)
    return note


def successor_of(store: Store, old_id: str, new: Note, author: Author) -> Note:
    """A draft that replaces a note. Given no anchor or cue of its own, it takes the old note's place."""
    old = store.get(old_id)
    refuse_agent_on_guard(old, author)
    new = new._replace(supersedes=(old.note.id,))
    if new.anchors or new.cues:
        return new
    judged = judge(store, old)
    return new._replace(anchors=tuple(Anchor(v.now) for v in judged.verdicts if v.now), cues=old.note.cues)


def revise(store: Store, note_id: str, revision: Callable[[Note], Note], author: Author) -> Saved:
    """Change what a note says. New words are their author's, whoever wrote the old ones."""
    remarks: list[str] = []

    def revised(stored: Stored) -> Note:
        old = stored.note
        note, said = prepare(store, revision(old)._replace(id=old.id))
        remarks.extend(said)
        if author.by != "user" and content_digest(note) != content_digest(old):
            quote = old.quote or (old.text if old.evidence == "user-said" and stored.trusted else "")
            return note._replace(by="agent", evidence="agent-claimed", quote="" if quote == note.text else quote)
        is_own = note.text != old.text or (note.guard == "block" != old.guard and stored.trusted)
        return note._replace(by="user", evidence="user-said") if is_own else note

    before = store.get(note_id)
    note = _change(store, note_id, author, revised)
    if note.text != before.note.text and not store.workspace.is_sandboxed:
        remove(check_file(store, note.id))
    return Saved(note, False, tuple(remarks))


def make_users(store: Store, note_id: str) -> Note:
    """The user has read it and stands behind it, so it is delivered and protected as theirs."""
    user = Author("user")
    return _change(store, note_id, user, lambda stored: stored.note._replace(by="user", evidence="user-said"))


def share(store: Store, note_id: str) -> Stored:
    """Move a note into the work tree, where git can carry it to others."""
    workspace = store.workspace
    if workspace.is_sandboxed:
        raise CuedError("a note cannot be shared from a sandbox; run this in your own terminal")
    with locked(workspace, "notes"):
        stored = store.get(note_id)
        if stored.place == "shared":
            return stored
        if stored.place == "personal":
            raise CuedError(
                f"{stored.note.id} is personal; save a copy for this repository with `cued remember --share`"
            )
        if stored.note.kind == CONCLUSION:
            raise CuedError(f"a conclusion stays private; `cued review {stored.note.id}` makes it a note to share")
        # The session's id means nothing on another machine.
        note = redacted(stored.note)[0]._replace(session="")
        path = os.path.join(workspace.folder_to_share_in("notes"), f"{note.id}.md")
        write_atomic(path, format_note(note, read_text(stored.path)), private=False)
        # Sharing is not approval: a guard that did not block before does not start to.
        if stored.trusted and (note.guard != "block" or stored.blocks):
            record_approval(store, note)
        store.reindex([path])
        store.delete(stored)
    return store.get(note.id)


def record_check(store: Store, judged: JudgedNote, passed: bool) -> None:
    if is_off():
        return
    note = judged.stored.note
    store.workspace.set_up()
    check = Check(note.verify, passed, timestamp(), judged.code)
    write_atomic(check_file(store, note.id), json.dumps(check._asdict()), durable=False)


def refuse_agent_on_guard(stored: Stored, author: Author) -> None:
    if stored.blocks and author.by != "user":
        raise CuedError(f"{stored.note.id} is a guard that the user set, so only the user can change it; ask them")
    # The user's own script has no terminal, and no client either.
    if stored.place == "personal" and author.by != "user" and author.client:
        raise CuedError(f"{stored.note.id} is a personal note, so only the user can change it; ask them")


def _change(store: Store, note_id: str, author: Author, change: Callable[[Stored], Note]) -> Note:
    refuse_when_off()
    with locked(store.workspace, "notes"):
        store.sync(thorough=False)
        stored = store.get(note_id)
        refuse_agent_on_guard(stored, author)
        note = change(stored)
        if note != stored.note:
            if author.by != "user":
                keep_original(store, stored, note)
            rewrite(store, stored, note)
            if author.by == "user" and content_digest(note) != content_digest(stored.note):
                drop_original(store, note.id)
            if stored.approved and author.by == "user" and content_digest(note) != content_digest(stored.note):
                record_approval(store, note)
    return note


def _restamped(store: Store, note_id: str, anchor: Anchor) -> Anchor:
    verdict = store.checker.judge(anchor)
    if verdict.state in ("missing", "other-branch"):
        raise CuedError(
            f"{anchor.ref} is not here to confirm; point the note elsewhere with `cued edit {note_id} --anchor REF`, "
            "or revoke it"
        )
    if verdict.state == "fresh" and verdict.now == anchor.ref:
        return anchor
    current = store.checker.stamp(verdict.now or anchor.ref)
    return Anchor(current.ref, (*anchor.stamps, *current.stamps)[-_STAMPS_KEPT:])
