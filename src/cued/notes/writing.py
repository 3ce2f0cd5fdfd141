"""Saving notes: checked, redacted, stamped, and never twice."""

import os
from collections.abc import Iterable

from cued.code.anchors import Anchor, Stamp
from cued.notes.cues import effective_cues
from cued.notes.identity import claim_digest, content_digest, text_digest
from cued.notes.note import AUTOMATIC_KINDS, CONCLUSION, DEFAULT_EVIDENCE, EVIDENCE, Author, Cue, Note
from cued.notes.note_file import MAX_FILE_BYTES, format_new_note, format_note
from cued.notes.records import MAX_CONCLUSION_CHARACTERS, checked
from cued.notes.store import Store, Stored
from cued.workspace.database import locked
from cued.workspace.errors import CuedError
from cued.workspace.files import append_line, read_text, remove, write_atomic
from cued.workspace.privacy import refuse_when_off
from cued.workspace.redaction import redact
from cued.workspace.text import timestamp
from cued.workspace.toml_text import has_too_many_dots
from cued.workspace.tuples import NamedTuple

# A note comes whole or not at all, and this is what fits the budget of one event.
MAX_TEXT_CHARACTERS = 2000
_ID_LETTERS = "abcdefghjkmnpqrstuvwxyz"


class Saved(NamedTuple):
    note: Note
    is_new: bool
    remarks: tuple[str, ...] = ()  # what the author should be told


def remember(store: Store, note: Note, author: Author) -> Saved:
    """Save a note privately. The same claim about the same code stays one note."""
    refuse_when_off()
    note, remarks = prepare(store, attributed(note, author))
    with locked(store.workspace, _folder_name(note)):
        store.sync(thorough=False)
        for twin in store.triggered("claim", [claim_digest(note)]):
            if (merged := _merged(twin, note)) is not None:
                if merged != twin.note:
                    rewrite(store, twin, merged)
                return Saved(merged, False, (*remarks, f"This was already saved as {merged.id}."))
        note = note._replace(id=unused_id(store))
        with store.writing():
            store.reindex([write_new(store, note)])
    if not store.workspace.is_sandboxed:
        remove(declined_marker(store, note.text))
    return Saved(note, True, remarks)


def attributed(note: Note, author: Author) -> Note:
    """The note under its real author. Only the user's own note can be `user-said` as a whole."""
    return note._replace(
        by=author.by,
        evidence=DEFAULT_EVIDENCE[author.by],
        client=author.client,
        session=author.session,
        created=note.created or timestamp(),
    )


def prepare(store: Store, note: Note) -> tuple[Note, tuple[str, ...]]:
    """The note as it may be written, and what was done to it. Anchors with no stamp get their first."""
    limit = MAX_CONCLUSION_CHARACTERS if note.kind == CONCLUSION else MAX_TEXT_CHARACTERS
    if len(note.text) > limit:
        raise CuedError(
            f"the text has {len(note.text):,} characters and the limit is {limit:,}; "
            "split it, or anchor a short note to a document"
        )
    note, secrets_found = redacted(checked(note))
    if note.guard and not any(cue.path or cue.command for cue in effective_cues(note._replace(kind="finding"))):
        raise CuedError("a guard needs something to guard; add --command, --path or --anchor")
    note = note._replace(anchors=_stamped(store, note.anchors), depends=_stamped(store, note.depends))
    return note, (f"Redacted before saving: {', '.join(secrets_found)}.",) if secrets_found else ()


def redacted(note: Note) -> tuple[Note, list[str]]:
    found: list[str] = []

    def clean(text: str) -> str:
        result = redact(text)
        found.extend(kind for kind in result.found if kind not in found)
        return result.text

    return note._replace(
        text=clean(note.text),
        verify=clean(note.verify),
        quote=clean(note.quote),
        revoked=clean(note.revoked),
        source=clean(note.source),
        question=clean(note.question),
        cues=tuple(Cue._make(map(clean, cue)) for cue in note.cues),
    ), found


def unused_id(store: Store) -> str:
    """Six characters that spell nothing and cannot be read as a number."""
    while True:
        note_id = _any_of(_ID_LETTERS) + "".join(_any_of(_ID_LETTERS + "23456789") for _ in range(5))
        if not note_id.isalpha() and not store.index.ids_starting(note_id):
            return note_id


def write_new(store: Store, note: Note) -> str:
    path = os.path.join(store.workspace.set_up(), _folder_name(note), f"{note.id}.md")
    _write(path, format_new_note(note))
    return path


def rewrite(store: Store, stored: Stored, note: Note) -> None:
    """Replace a note's file. The caller holds the `notes` lock. In a sandbox a private note's change waits."""
    if stored.place == "private" and store.workspace.is_sandboxed:
        store.reindex([write_new(store, note)])
        return
    with store.writing():
        _write(stored.path, format_note(note, read_text(stored.path)), private=stored.place != "shared")
        store.reindex([stored.path])


def record_approval(store: Store, note: Note) -> None:
    # Earlier approvals stay, since another branch may hold the earlier content.
    store.workspace.set_up()
    append_line(store.workspace.in_store("approvals", note.id), content_digest(note))


def declined_marker(store: Store, text: str) -> str:
    """Exists for a text that was forgotten or pruned, which imports and captures then pass over."""
    return store.workspace.in_store("declined", text_digest(text))


def is_declined(store: Store, text: str) -> bool:
    return os.path.exists(declined_marker(store, redact(text).text))


def _any_of(characters: str) -> str:
    return characters[int.from_bytes(os.urandom(4)) % len(characters)]


def _write(path: str, content: str, private: bool = True) -> None:
    if len(content.encode("utf-8", "replace")) > MAX_FILE_BYTES:
        raise CuedError(f"the note's file would pass the limit of {MAX_FILE_BYTES:,} bytes; give it fewer anchors")
    if has_too_many_dots(content):
        raise CuedError("the note holds too many dots to be read back; shorten it")
    write_atomic(path, content, private=private)


def _folder_name(note: Note) -> str:
    return f"{note.kind}s" if note.kind in AUTOMATIC_KINDS else "notes"


def _stamped(store: Store, anchors: Iterable[Anchor]) -> tuple[Anchor, ...]:
    stamped = []
    for anchor in anchors:
        is_blank = anchor.stamps == (Stamp(),)
        if is_blank or not anchor.stamps:
            anchor = store.checker.stamp(anchor.ref, quick=is_blank)
        stamped.append(anchor._replace(stamps=(Stamp(),)) if is_blank else anchor)
    return tuple({anchor.ref: anchor for anchor in stamped}.values())


def _merged(twin: Stored, new: Note) -> Note | None:
    """One note that does the work of both, or None where the new one's author may not alter the old."""
    if twin.place == "personal":
        return None
    old = twin.note
    cues = old.cues
    if set(effective_cues(new)) - set(effective_cues(old)):
        kept_defaults = effective_cues(new) if new.kind != old.kind and not new.cues else new.cues or [Cue()]
        cues = tuple(dict.fromkeys([*(old.cues or [Cue()]), *kept_defaults]))
    merged = old._replace(
        cues=cues,
        verify=new.verify or old.verify,
        guard=new.guard or old.guard,
        quote=old.quote or new.quote,
        depends=tuple({anchor.ref: anchor for anchor in new.depends + old.depends}.values()),
        supersedes=tuple(dict.fromkeys(old.supersedes + tuple(set(new.supersedes) - {old.id}))),
    )
    if new.by == "user" and EVIDENCE.index(new.evidence) < EVIDENCE.index(old.evidence):
        merged = merged._replace(by=new.by, evidence=new.evidence)
    if merged == old:
        return old
    return merged if twin.place != "shared" and (new.by == "user" or not (merged.guard or old.by == "user")) else None
