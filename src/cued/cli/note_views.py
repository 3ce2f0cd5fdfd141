"""Notes as a person reads them."""

import os
from collections.abc import Sequence

from cued.cli.common import say, say_json, say_table, tell
from cued.code.anchors import STATES, Verdict
from cued.features.conclusions.record import passages_of
from cued.features.conclusions.rendering import UNCHANGED, with_todays_lines
from cued.notes.copies import is_copy
from cued.notes.cues import OWN_TEXT, effective_cues
from cued.notes.judged import JudgedNote, judge
from cued.notes.note import CONCLUSION, Cue, Note
from cued.notes.store import Store
from cued.recall.asked import summary
from cued.workspace.text import counted, one_line


def say_notes(judged_notes: Sequence[JudgedNote], as_json: bool, if_none: str) -> None:
    if as_json:
        say_json([summary(judged) for judged in judged_notes])
    elif judged_notes:
        say_table(("id", "state", "kind", "evidence", "anchor", "note"), map(_row, judged_notes))
    else:
        tell(if_none)


def say_note(judged: JudgedNote) -> None:
    note = judged.stored.note
    say(f"{note.id}  {note.kind}, {judged.state}\n")
    say(f"{_conclusion(judged) if note.kind == CONCLUSION else note.text}\n")
    for label, value in _facts(judged):
        if value:
            say(f"  {label:<12}{one_line(value)}")
    for verdict in judged.verdicts:
        if verdict.diff:
            say(f"\n  {verdict.ref}, since the note was written:")
            say("\n".join(f"    {line}" for line in verdict.diff.splitlines()))


def say_outcome(store: Store, note_id: str, done: str, as_json: bool) -> None:
    judged = judge(store, store.get(note_id))
    if as_json:
        say_json(summary(judged))
    elif judged.state in ("changed", "suspect", "unchecked"):
        say(f"{done} {note_id}. It is marked {judged.state}; if it holds for the code now, `cued confirm {note_id}`.")
    elif judged.state in ("unanchored", done.lower()):
        say(f"{done} {note_id}.")
    else:
        say(f"{done} {note_id}; it is {judged.state}.")


def describe_cues(note: Note) -> list[str]:
    if note.kind == CONCLUSION:
        return ["a prompt or a delegation like its question and answer"]
    return [describe_cue(cue) for cue in effective_cues(note)]


def describe_cue(cue: Cue) -> str:
    if cue.semantic == OWN_TEXT:
        cue = cue._replace(semantic="this note")
    words = {"semantic": "a prompt like", "not_before": "not before"}
    shown = cue._replace(path=cue.path.lstrip("/"))._asdict()
    return " and ".join(f"{words.get(name, name)} {value}" for name, value in shown.items() if value)


def _conclusion(judged: JudgedNote) -> str:
    """The question, and each passage with today's line numbers and any doubt of its own."""
    note = judged.stored.note
    by_ref = {verdict.ref: verdict for verdict in judged.verdicts}
    paragraphs = [f"Question: {one_line(note.question)}"] if note.question else []
    for passage in passages_of(note):
        verdicts = [by_ref[anchor.ref] for anchor in passage.anchors]
        state = max((verdict.state for verdict in verdicts), key=STATES.index, default="fresh")
        text = with_todays_lines(passage.text, passage.anchors, verdicts)
        paragraphs.append(text if state in UNCHANGED else f"[{state.upper()}] {text}")
    return "\n\n".join(paragraphs)


def _row(judged: JudgedNote) -> tuple[str, ...]:
    note = judged.stored.note
    places = ", ".join(verdict.now or verdict.ref for verdict in judged.verdicts)
    places = "(personal)" if judged.stored.place == "personal" else places  # which has no anchor
    evidence = "imported" if is_copy(judged.stored) else judged.evidence
    return note.id, judged.state, note.kind, evidence, places, note.question or note.text


def _facts(judged: JudgedNote) -> list[tuple[str, str]]:
    stored, check = judged.stored, judged.check
    note = stored.note
    by = "" if judged.evidence.startswith(note.by) or note.source else f"by {note.by}"
    origin = [
        "imported" if is_copy(stored) else judged.evidence,
        by if stored.trusted else "from the repository, not approved here",
    ]
    ran = f" ({'passed' if check.passed else 'FAILED'} on {check.date[:10]})" if check else ""
    cost = f"{counted(note.cost_calls, 'call')}, {counted(note.cost_tokens, 'token')}"
    waiting = " (only cautions until `cued approve`)" if note.guard == "block" and not stored.blocks else ""
    return [
        ("revoked", note.revoked and f"{note.revoked} ({note.revoked_on[:10]})"),
        ("replaced by", judged.successor),
        ("replaces", ", ".join(note.supersedes)),
        *(("anchor", _verdict(verdict)) for verdict in judged.verdicts),
        ("depends on", ", ".join(anchor.ref for anchor in note.depends)),
        *(("", _verdict(verdict)) for verdict in judged.changed_depends),
        *(("fires on", cue) for cue in describe_cues(note)),
        ("guard", note.guard + waiting),
        ("check", note.verify + ran),
        ("user said", note.quote if stored.trusted else ""),
        ("evidence", ", ".join(filter(None, [*origin, note.client, note.source, note.created[:10]]))),
        ("cost", cost if note.cost_calls else ""),
        ("file", f"{stored.path if stored.place == 'personal' else from_here(stored.path)} ({stored.place})"),
    ]


def from_here(path: str) -> str:
    try:
        return os.path.relpath(path)
    except ValueError:  # on another drive
        return path


def _verdict(verdict: Verdict) -> str:
    now = f", now {verdict.now}" if verdict.now not in ("", verdict.ref) else ""
    line = f", line {verdict.line}" if verdict.line and "::" in verdict.now else ""
    if verdict.detail.startswith(verdict.state):
        return f"{verdict.ref}: {verdict.detail}{now}{line}"
    return f"{verdict.ref}: {verdict.state}{now}{line}{verdict.detail and f' ({verdict.detail})'}"
