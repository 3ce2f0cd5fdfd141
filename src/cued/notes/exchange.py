"""Notes as JSON Lines, out and in, with nothing lost on the way."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from cued.notes.identity import claim_digest, content_digest
from cued.notes.judged import JudgedNote
from cued.notes.note import Author, Note
from cued.notes.records import from_record, to_record
from cued.notes.store import Store
from cued.notes.writing import attributed, is_declined, prepare, rewrite, unused_id, write_new
from cued.workspace.database import locked
from cued.workspace.errors import CuedError
from cued.workspace.privacy import refuse_when_off
from cued.workspace.text import timestamp
from cued.workspace.tuples import NamedTuple

MAX_IMPORT_BYTES = 500_000_000
_MAX_LINE_CHARACTERS = 1_000_000

_Outcome = tuple[Note, tuple[str, ...]] | CuedError


class Imported(NamedTuple):
    added: list[Note]
    known: int  # already here, forgotten or pruned
    remarks: list[str]
    problems: list[str]  # one for each record that was refused


def exported(judged: JudgedNote) -> dict[str, Any]:
    """A label that this machine does not trust is not passed on, since the user's import would keep it."""
    note = judged.stored.note._replace(evidence=judged.evidence)
    if not judged.stored.trusted:
        note = note._replace(by="agent", quote="")
    return {"text": note.text, "anchors": [], "cues": [], "verify": ""} | to_record(note)


def parse_lines(text: str, problems: list[str]) -> Iterator[tuple[str, Note]]:
    """Each good record with its place in the file. A bad line is added to `problems` and costs no other."""
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            if len(line) > _MAX_LINE_CHARACTERS:
                raise CuedError(f"it is over the limit of {_MAX_LINE_CHARACTERS:,} characters")
            record = json.loads(line)
            if not isinstance(record, dict):
                raise CuedError('it is not an object such as {"text": "…"}')
            yield f"line {number}", from_record(record)
        except (ValueError, RecursionError) as error:
            problems.append(f"line {number}: it is not JSON ({error}); write one whole object on each line")
        except CuedError as error:
            problems.append(f"line {number}: {error}")


def import_notes(
    store: Store,
    drafts: Iterable[tuple[str, Note]],
    author: Author,
    dry_run: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Imported:
    """Add the notes that are not here yet.

    Evidence labels and guards survive only the user's import, which also gives them back to notes that an agent's
    import brought in without them.
    """
    if not dry_run:
        refuse_when_off()
    added: list[Note] = []
    restored: dict[str, Note] = {}
    remarks: dict[str, None] = {}
    problems: list[str] = []
    known = 0
    claims = set(store.index.values("claim"))
    labelled = [(where, _labelled(draft, author, remarks)) for where, draft in drafts]
    for where, outcome in _prepared(store, labelled, progress):
        if isinstance(outcome, CuedError):
            problems.append(f"{where}: {outcome}")
            continue
        note, said = outcome
        if author.by == "user" and claim_digest(note) in claims and (whole := _with_labels_back(store, note)):
            restored[whole.id] = whole
            remarks["Notes that had been imported as an agent's have their labels and guards back."] = None
            continue
        if claim_digest(note) in claims or is_declined(store, note.text):
            known += 1
            continue
        claims.add(claim_digest(note))
        remarks.update(dict.fromkeys(f"{where}: {remark}" for remark in said))
        added.append(note)
    if not dry_run:
        added = _write_all(store, added, progress)
        for note in restored.values():
            with locked(store.workspace, "notes"):
                rewrite(store, store.get(note.id), note)
    return Imported([*added, *restored.values()], known, list(remarks), problems)


def _with_labels_back(store: Store, note: Note) -> Note | None:
    """Only for a note that is still just as an agent's import left it."""
    stripped = content_digest(_labelled(note, Author("agent"), {}))
    for twin in store.triggered("claim", [claim_digest(note)]):
        if twin.place == "private" and content_digest(twin.note) == stripped != content_digest(note):
            return twin.note._replace(by=note.by, evidence=note.evidence, guard=note.guard, quote=note.quote)
    return None


def _prepared(
    store: Store, drafts: list[tuple[str, Note]], progress: Callable[[int, int], None] | None
) -> list[tuple[str, _Outcome]]:
    """Worked through in order of path, so that each file is parsed once."""
    outcomes: dict[int, _Outcome] = {}
    with store.checker.batch():
        for at in sorted(range(len(drafts)), key=lambda at: [anchor.ref for anchor in drafts[at][1].anchors]):
            if progress:
                progress(len(outcomes), len(drafts))
            try:
                outcomes[at] = prepare(store, drafts[at][1])
            except CuedError as error:
                outcomes[at] = error
    return [(where, outcomes[at]) for at, (where, _) in enumerate(drafts)]


def _labelled(draft: Note, author: Author, remarks: dict[str, None]) -> Note:
    if author.by == "user":
        return draft._replace(created=draft.created or timestamp())
    if draft.guard or draft.quote or draft.evidence not in ("agent-claimed", "unknown"):
        remarks["Evidence labels and guards were dropped; only the user's import keeps them (--by user)."] = None
    is_weaker = draft.evidence == "contradicted" or (draft.evidence == "unknown" and draft.source)
    evidence = draft.evidence if is_weaker else "agent-claimed"
    own = attributed(draft, author._replace(client=draft.client, session=draft.session))
    return own._replace(guard="", quote="", evidence=evidence)


def _write_all(store: Store, notes: list[Note], progress: Callable[[int, int], None] | None) -> list[Note]:
    if not notes:
        return []
    written: dict[str, Note] = {}
    with locked(store.workspace, "notes"):
        for done, note in enumerate(notes):
            if progress:
                progress(done, len(notes))
            while not note.id or note.id in written or note.id in store.index.ids_starting(note.id):
                note = note._replace(id=unused_id(store))
            write_new(store, note)
            written[note.id] = note
    store.sync(progress=progress)
    return list(written.values())
