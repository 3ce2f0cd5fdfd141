"""Instruction files, rule files and a client's own memory, as notes."""

import os
import posixpath
import re
from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from cued.code.anchors import Anchor, parse_ref
from cued.code.judging.history import History
from cued.code.mentions import Mentions
from cued.features.importing.statements import Statement, read_document, split_front_matter, statements_in
from cued.notes.copies import COPY_FROM, GOES_ON
from cued.notes.evidence import anchored_as_of
from cued.notes.identity import claim_digest, text_digest
from cued.notes.note import Cue, Note
from cued.notes.records import MAX_ITEMS
from cued.notes.store import Store, Stored
from cued.notes.writing import MAX_TEXT_CHARACTERS, is_declined
from cued.recall.imported import REST_OF_A_RULE
from cued.workspace.git import git
from cued.workspace.loading import folder_of
from cued.workspace.redaction import redact, without_private
from cued.workspace.text import shortened, timestamp

_MOST_ANCHORS = 5
_FEWEST_WORDS = 3
_LONGEST_HEADING = 100
_LONGEST_STATEMENT = MAX_TEXT_CHARACTERS - 400  # with its heading and lead-in it still fits a note
_TOP_OF_A_RULE = 1000  # characters


class Document(NamedTuple):
    path: str
    name: str  # from the root of the checkout, or else a label with no path of this machine in it
    loaded_by: tuple[str, ...] = ()
    is_memory: bool = False  # remembered facts, as of the file's own date
    is_about_all_projects: bool = False
    folder: str = ""  # the one that it speaks for; empty for the whole checkout


def instruction_document(root: str, name: str, loaded_by: tuple[str, ...], included_by: str = "") -> Document:
    folder = folder_of(included_by or name) if loaded_by else ""
    return Document(os.path.join(root, name), name, loaded_by, folder=folder)


def drafts_in(store: Store, document: Document, mentions: Mentions) -> Iterator[tuple[str, Note]]:
    """Each note with its place in the file, anchored to the paths and symbols that it names."""
    fields, statements = _read(document)
    written = os.path.getmtime(document.path) if document.is_memory else None
    blank = Note("", source=document.name, loaded_by=document.loaded_by, created=timestamp(written))
    rule = _as_rule(blank, fields, document.folder)
    if rule:
        # In pieces, a rule would reach the model in no order and with gaps.
        statements = [each for each in statements if not is_declined(store, _with_heading(each))]
        text, count = _top_of(statements, document.name)
        top, statements = statements[:count], statements[count:]
        refs = [ref for each in top for ref in _refs(each, document, mentions) if "::" in ref or count == 1]
        if top:
            anchors = tuple(map(Anchor, list(dict.fromkeys(refs))[:_MOST_ANCHORS]))
            yield f"{document.name}:{top[0].line}", rule._replace(text=text, anchors=anchors)
        blank = blank._replace(kind=REST_OF_A_RULE)
    for statement in filter(_stands_alone, statements):
        refs = _refs(statement, document, mentions)
        if refs or not (rule or document.is_about_all_projects):
            note = blank._replace(text=_with_heading(statement), anchors=_anchors(mentions, refs, written))
            yield f"{document.name}:{statement.line}", note


def kept_apart(store: Store, draft: Note, earlier: list[Note]) -> Note:
    """The store holds a claim once, so a rule that two files give for different paths would reach only the first."""
    if not draft.cues:
        return draft
    digest = claim_digest(draft)
    twins = [stored.note for stored in store.triggered("claim", [digest])]
    twins += [other for other in earlier if other.text == draft.text]
    is_taken = any(twin.source != draft.source and twin.cues != draft.cues for twin in twins)
    return draft._replace(text=f"{draft.text}\n{COPY_FROM}{draft.source}.)") if is_taken else draft


def outdated(store: Store, source: str, drafts: list[Note]) -> list[Stored]:
    """The notes from an earlier import that the document no longer gives, unless someone made them their own."""
    current = {(text_digest(redact(draft.text).text), draft.kind, draft.cues) for draft in drafts}
    return [
        stored
        for stored in store.triggered("source", [source])
        if stored.place == "private" and stored.note.evidence == "unknown"
        if (text_digest(stored.note.text), stored.note.kind, stored.note.cues) not in current
    ]


def _read(document: Document) -> tuple[dict[str, str], list[Statement]]:
    # Hermes parts its memories with a line that holds only this sign.
    content = re.sub(r"(?m)^§$", "", without_private(read_document(document.path)))
    fields, body = split_front_matter(content)
    is_one_memory = document.is_memory and fields and len(body) <= MAX_TEXT_CHARACTERS
    statements = [Statement(body.strip(), line=1)] if is_one_memory else statements_in(content, _LONGEST_STATEMENT)
    return fields, list(filter(_says_something, statements))


def _as_rule(blank: Note, fields: dict[str, str], folder: str) -> Note | None:
    """An empty note with the cues of a file that says where it applies, or None for any other file."""
    is_always = fields.get("alwaysapply", "").strip("\"'").lower() in ("true", "yes")
    globs = [] if is_always else _globs(fields)
    if folder:
        inside = [glob if "/" in glob.rstrip("/") else f"**/{glob}" for glob in globs] or ["**"]
        return blank._replace(cues=tuple(Cue(path=f"{folder}/{glob.removeprefix(f'{folder}/')}") for glob in inside))
    if globs:
        return blank._replace(cues=(Cue(), *(Cue(path=glob) for glob in globs)))
    return blank._replace(kind="directive") if is_always else None


def _top_of(statements: list[Statement], name: str) -> tuple[str, int]:
    """As many statements as fit, in order, with a pointer to the rest; and how many those are."""
    if len(statements) == 1:
        return _with_heading(statements[0]), 1
    lines: list[str] = []
    title = ""
    for count, statement in enumerate(statements):
        own_title = _with_heading(statement._replace(text=""))
        more = [f"{own_title}:"] if own_title and own_title != title else []
        more += [f"• {statement.text}"]
        if count and len("\n".join(lines + more)) > _TOP_OF_A_RULE:
            return "\n".join([*lines, f"{GOES_ON}{name}, at line {statement.line}.)"]), count
        lines, title = lines + more, own_title
    return "\n".join(lines), len(statements)


def _refs(statement: Statement, document: Document, mentions: Mentions) -> list[str]:
    refs = mentions.refs(statement.text, posixpath.dirname(document.name))
    if document.is_about_all_projects:  # any project has a README.md
        refs = [ref for ref in refs if "::" in ref or ("/" in ref and ref in statement.text)]
    return [ref for ref in refs if parse_ref(ref).path != document.name][:_MOST_ANCHORS]


def _anchors(mentions: Mentions, refs: list[str], written: float | None) -> tuple[Anchor, ...]:
    """A switch of branch makes a file newer than a memory and leaves it the same, which git can tell."""
    workspace = mentions.checkout.workspace
    anchors = anchored_as_of(workspace, refs, written)
    if written is None or not any(anchor.stamps for anchor in anchors):
        return anchors
    commit = (git(workspace, "rev-list", "-1", "--first-parent", f"--before=@{written:.0f}", "HEAD") or "").strip()
    return tuple(Anchor(each.ref) if commit and _is_as_at(mentions, each.ref, commit) else each for each in anchors)


def _is_as_at(mentions: Mentions, written_ref: str, commit: str) -> bool:
    ref = parse_ref(written_ref)
    then, now = History(mentions.checkout.workspace).version(commit, ref.path), mentions.checkout.read(ref.path)
    return bool(then and now and then.text == now.text)


def _globs(fields: dict[str, str]) -> list[str]:
    written = fields.get("globs") or fields.get("paths") or fields.get("applyto") or ""
    globs = re.findall(r"(?:[^\s,\"'{}\[\]]|\{[^{}]*\}|(?<=/)\[[\w.]+\])+", written)
    return list(islice((each for glob in globs for each in _without_braces(glob)), MAX_ITEMS + 1))


def _without_braces(glob: str) -> Iterator[str]:
    parts = re.split(r"\{([^{}]*)\}", glob)
    choices = ([choice.strip() for choice in part.split(",")] for part in parts)
    return map("".join, product(*choices))


def _says_something(statement: Statement) -> bool:
    """A line of an index, an `@file` include, the lead-in to a list and the file's own preamble are no claims."""
    no_claim = r"\[[^\]]*\]\([^)]*\.md\)|This file provides guidance to|.*:[*_]*\Z|(?:@\S+\s*)+\Z"
    return not re.match(no_claim, statement.text)


def _stands_alone(statement: Statement) -> bool:
    text = f"{statement.lead} {statement.text}".strip()
    return len(text.split()) >= _FEWEST_WORDS or (not text.isascii() and len(text) > 2 * _FEWEST_WORDS)


def _with_heading(statement: Statement) -> str:
    """Out of its document, a list item often makes sense only with its heading. Without "Never:" it is false."""
    heading = "" if statement.heading.lower().endswith(".md") else statement.heading.rstrip(":")
    return ": ".join(filter(None, [shortened(heading, _LONGEST_HEADING), statement.lead, statement.text]))
