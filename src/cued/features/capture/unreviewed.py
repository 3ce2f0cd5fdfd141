"""Answers that could not become notes, kept until someone reviews them."""

import os

from cued.code.anchors import Anchor
from cued.notes.identity import text_digest
from cued.notes.note import Note
from cued.workspace.files import remove
from cued.workspace.lean import json
from cued.workspace.paths import Workspace
from cued.workspace.records import UNREVIEWED
from cued.workspace.redaction import excerpt, redact
from cued.workspace.text import timestamp
from cued.workspace.tuples import NamedTuple

_MOST_KEPT = 200


class Unreviewed(NamedTuple):
    id: str
    text: str
    problem: str
    kind: str
    anchors: list[str]
    verify: str
    created: str
    session: str = ""

    def as_note(self) -> Note:
        return Note(self.text, kind=self.kind, anchors=tuple(map(Anchor, self.anchors)), verify=self.verify)


def keep(workspace: Workspace, draft: Note, problem: str) -> bool:
    """False if this text is already waiting, or too many are."""
    name = text_digest(draft.text)[:8]
    if not draft.text.strip() or os.path.exists(_file(workspace, name)) or len(waiting(workspace)) >= _MOST_KEPT:
        return False
    anchors = [excerpt(anchor.ref, 300) for anchor in draft.anchors]
    text, verify = redact(draft.text).text, redact(draft.verify).text
    record = Unreviewed(name, text, excerpt(problem, 500), excerpt(draft.kind, 40), anchors, verify, timestamp())
    record = record._replace(session=draft.session)
    UNREVIEWED.write(workspace, f"{name}.json", json.dumps({"format": 1, **record._asdict()}, ensure_ascii=False))
    return True


def waiting(workspace: Workspace) -> list[Unreviewed]:
    found = []
    for path, _ in UNREVIEWED.files(workspace):
        try:
            with open(path, "rb") as file:
                record = json.load(file)
            found.append(Unreviewed(**{name: record[name] for name in Unreviewed._fields if name in record}))
        except (ValueError, KeyError, TypeError):
            continue
    return sorted(found, key=lambda each: each.created)


def discard(workspace: Workspace, answer: Unreviewed) -> None:
    remove(_file(workspace, answer.id))


def _file(workspace: Workspace, name: str) -> str:
    return workspace.in_store(UNREVIEWED.name, f"{name}.json")
