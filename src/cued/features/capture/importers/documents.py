"""Instruction files, rule files and a client's own memory, as notes."""

import os
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from cued.code.mentions import Mentions
from cued.features.capture.passages import Passage, passages_in, read_document, split_front_matter
from cued.notes.evidence import anchored_as_of
from cued.notes.identity import text_digest
from cued.notes.note import Cue, Note
from cued.notes.store import Store, Stored
from cued.notes.writing import MAX_TEXT_CHARACTERS
from cued.workspace.redaction import redact
from cued.workspace.text import timestamp

_MOST_ANCHORS = 5
_FEWEST_WORDS = 3


class Document(NamedTuple):
    path: str
    name: str  # from the root of the checkout, or else a label with no path of this machine in it
    loaded_by: tuple[str, ...] = ()
    is_memory: bool = False  # one remembered fact, as of the file's own date


def drafts_in(document: Document, mentions: Mentions) -> Iterator[tuple[str, Note]]:
    """Each statement with its place in the file, anchored to the paths and symbols that it names."""
    content, workspace = read_document(document.path), mentions.checkout.workspace
    fields, body = split_front_matter(content)
    is_whole = document.is_memory and fields and len(body) <= MAX_TEXT_CHARACTERS
    written = os.path.getmtime(document.path) if document.is_memory else None
    cues = tuple(Cue(path=glob) for glob in _globs(fields))
    kind = "directive" if fields.get("alwaysapply", "").lower() == "true" else "finding"
    for passage in [Passage(body.strip(), line=1)] if is_whole else passages_in(content):
        if _says_something(passage):
            text = _with_heading(passage)
            refs = mentions.refs(passage.text, posixpath.dirname(document.name))
            own = [ref for ref in refs if ref.partition("::")[0] != document.name][:_MOST_ANCHORS]
            note = Note(text, kind=kind, source=document.name, loaded_by=document.loaded_by)._replace(
                anchors=anchored_as_of(workspace, own, written),
                cues=(Cue(), *cues) if cues and kind != "directive" else (),
                created=timestamp(written),
            )
            yield f"{document.name}:{passage.line}", note


def outdated(store: Store, document: Document, drafts: list[Note]) -> list[Stored]:
    """The notes from an earlier import whose passage the document no longer has, unless someone made them their own."""
    current = {text_digest(redact(draft.text).text) for draft in drafts}
    return [
        stored
        for stored in store.triggered("source", [document.name])
        if stored.place == "private" and stored.note.evidence == "unknown"
        if text_digest(stored.note.text) not in current
    ]


def _globs(fields: dict[str, str]) -> list[str]:
    written = fields.get("globs") or fields.get("paths") or fields.get("applyto") or ""
    globs = []
    for glob in re.findall(r"(?:[^\s,\"'{}\[\]]|\{[^{}]*\})+", written):
        before, choices, after = re.fullmatch(r"([^{]*)\{?([^}]*)\}?(.*)", glob).groups()  # type: ignore[union-attr]
        globs += [before + choice.strip() + after for choice in choices.split(",")]
    return globs


def _says_something(passage: Passage) -> bool:
    """A line of an index, an `@file` include, the lead-in to a list and the file's own preamble are no claims."""
    if re.match(r"\[[^\]]*\]\([^)]*\.md\)|This file provides guidance to|.*:[*_]*\Z", passage.text):
        return False
    text = f"{passage.lead} {passage.text}".strip()
    return len(text.split()) >= _FEWEST_WORDS or (not text.isascii() and len(text) > 2 * _FEWEST_WORDS)


def _with_heading(passage: Passage) -> str:
    """Out of its document, a list item often makes sense only with its heading. Without "Never:" it is false."""
    heading = "" if passage.heading.lower().endswith(".md") else passage.heading.rstrip(":")
    return ": ".join(filter(None, [heading, passage.lead, passage.text]))
