"""Checking what an agent says about its own note against what the journal saw."""

import os
import re
from collections.abc import Iterable
from functools import partial

from cued.code.anchors import Anchor, Stamp, parse_ref
from cued.notes.judged import judge
from cued.notes.lifecycle import record_check
from cued.notes.note import Author, Note
from cued.notes.store import Store
from cued.notes.writing import Saved, remember
from cued.session import journal
from cued.session.fold import fold_of
from cued.session.hushing import hushed_text
from cued.workspace.paths import Workspace
from cued.workspace.redaction import redact

# Some clients do not tell their shell or their MCP servers which session they are in.
_SESSIONS_SEARCHED = 3
_RECENT_BYTES = 400_000
_ROUNDING = 0.001  # of the journal's times


def remember_with_evidence(store: Store, note: Note, author: Author, agent: str = "") -> Saved:
    """Save a note with its cost, and with only as much evidence as was observed."""
    workspace = store.workspace
    remarks = []
    if author.by != "user" and (public := _hushed(workspace, note, author.session)) != note:
        note = public
        remarks.append("Words that the user marked as private were left out.")
    if note.quote and author.by != "user" and not was_typed(workspace, note.quote, author.session):
        note = note._replace(quote="")
        remarks.append("The quote was left out: those words are in no prompt that the user typed.")
    if author.session and not note.cost_calls:
        discovery = fold_of(workspace, author.session).agent(agent).discovery
        note = note._replace(cost_calls=discovery.calls, cost_tokens=discovery.tokens)
    saved = remember(store, note, author)
    if saved.is_new and note.verify and author.session and not workspace.is_sandboxed:
        recent = journal.read_entries(journal.session_file(workspace, author.session), _RECENT_BYTES)
        if _last_passed(workspace, saved.note, [entry for entry in recent if entry.agent == agent]):
            record_check(store, judge(store, store.get(saved.note.id)), passed=True)
    return saved._replace(remarks=(*remarks, *saved.remarks))


def _hushed(workspace: Workspace, note: Note, session: str) -> Note:
    clean = partial(hushed_text, workspace, session)
    cues = tuple(cue._replace(command=clean(cue.command), semantic=clean(cue.semantic)) for cue in note.cues)
    return note._replace(text=clean(note.text), verify=clean(note.verify), cues=cues)


def was_typed(workspace: Workspace, quote: str, session: str) -> bool:
    """Whether a person typed these very words, whole, in this session."""
    files = (
        [journal.session_file(workspace, session)] if session else journal.session_files(workspace)[:_SESSIONS_SEARCHED]
    )
    prompts = (entry.text for path in files for entry in journal.read_entries(path) if entry.typed)
    return occurs_in(redact(quote).text, prompts)


def occurs_in(quote: str, prompts: Iterable[str]) -> bool:
    """Only spacing may differ."""
    words = r"\s+".join(map(re.escape, quote.split()))
    edges = (r"(?<![a-zA-Z0-9])" if quote[:1].isascii() else "", r"(?![a-zA-Z0-9])" if quote[-1:].isascii() else "")
    return bool(words) and any(re.search(words.join(edges), prompt) for prompt in prompts)


def anchored_as_of(workspace: Workspace, refs: Iterable[str], written: float | None) -> tuple[Anchor, ...]:
    """A claim from the past says nothing of code that was touched since. A blank stamp leaves that `unchecked`."""
    anchors = []
    for ref in refs:
        path = os.path.join(workspace.root, parse_ref(ref).path)
        is_newer = written is not None and os.path.isfile(path) and os.path.getmtime(path) > written + _ROUNDING
        anchors.append(Anchor(ref, (Stamp(),) if is_newer else ()))
    return tuple(anchors)


def _last_passed(workspace: Workspace, note: Note, entries: list[journal.Entry]) -> bool:
    """Whether the note's check was seen to pass with nothing edited since, by the agent or by anyone else."""
    from cued.shell.patterns import same_command

    for entry in reversed(entries):
        if outcome := same_command(note.verify, entry.activity.invocations):
            paths = [os.path.join(workspace.root, parse_ref(anchor.ref).path) for anchor in note.anchors + note.depends]
            return outcome == "passed" and all(os.path.getmtime(path) <= entry.time + _ROUNDING for path in paths)
        if entry.activity.edits or entry.activity.edits_unknown_files:
            return False
    return False
