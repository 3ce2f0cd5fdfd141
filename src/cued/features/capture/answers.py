"""Turning the model's own answers into notes. Tool output and file content never come this way."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from cued.features.capture import unreviewed
from cued.features.capture.answer_format import blocks_in, parse_block
from cued.features.capture.passages import passages_in
from cued.features.capture.question import EXAMPLE_CLAIM
from cued.notes.evidence import remember_with_evidence
from cued.notes.identity import text_digest
from cued.notes.note import KINDS, Author, Note
from cued.notes.saving import anchor_from
from cued.notes.writing import is_declined
from cued.recall.render import HEADING
from cued.recall.situation import Situation
from cued.workspace.errors import CuedError, OutOfTimeError
from cued.workspace.terms import query_terms
from cued.workspace.text import counted

_ANSWERS_REMEMBERED = 50
# An answer with this share of its words already in one delivered note or instruction is an echo of it.
_ECHO = 0.85


class Taken(NamedTuple):
    is_new: bool = False  # an answer had not been seen before
    saved: tuple[str, ...] = ()
    notice: str = ""


def take_answers(situation: Situation, replies: Sequence[str], instructions: Callable[[], Sequence[str]]) -> Taken:
    """Only an agent that was asked can answer: a block that it merely repeats from a file is no answer."""
    session = situation.ledger
    asked_at = session.get("asked-at")
    taken: list[str] = session.get("answers", [])
    blocks = {f"{text_digest(block)[:12]}": block for reply in replies for block in blocks_in(reply)}
    fresh = {digest: block for digest, block in blocks.items() if digest not in taken}
    if asked_at is None or not fresh:
        return Taken()
    told = [passage.text for text in instructions() for passage in passages_in(text)]
    saved: list[str] = []
    kept = 0
    for block in fresh.values():
        answer = parse_block(block)
        if answer.malformed:
            kept += unreviewed.keep(situation.workspace, Note(answer.malformed), "it is not in the form of a note")
        for draft in answer.notes:
            try:
                saved += [] if _is_echo(situation, draft.text, told) else _save(situation, draft)
            except OutOfTimeError:
                raise
            except (CuedError, OSError) as error:
                kept += unreviewed.keep(situation.workspace, draft, str(error))
    session.put("answers", [*taken, *fresh][-_ANSWERS_REMEMBERED:])
    parts = [f"saved {counted(len(saved), 'note')} ({', '.join(saved)})"] if saved else []
    parts += [f"kept {counted(kept, 'answer')} for `cued review`"] if kept else []
    return Taken(True, tuple(saved), f"cued {' and '.join(parts)}." if parts and situation.event.attended else "")


def _save(situation: Situation, draft: Note) -> list[str]:
    event, store = situation.event, situation.store
    if is_declined(store, draft.text):
        return []
    calls, tokens = situation.ledger.get("cost", (0, 0))
    note = draft._replace(
        kind=draft.kind if draft.kind in KINDS else "finding",
        anchors=tuple(
            anchor_from(situation.workspace, situation.workspace.root, anchor.ref) for anchor in draft.anchors
        ),
        source="compaction" if event.kind == "summary" else "answer",
        cost_calls=calls,
        cost_tokens=tokens,
    )
    saved = remember_with_evidence(store, note, Author("agent", event.client, event.session), event.agent)
    if saved.is_new and situation.config.share_by_default:
        from cued.notes.lifecycle import share

        share(store, saved.note.id)
    # Its author has it in view already.
    if event.kind != "summary":
        situation.ledger.charge(saved.note.id, "fresh" if note.anchors else "unanchored")
    return [saved.note.id] if saved.is_new else []


def _is_echo(situation: Situation, text: str, told: list[str]) -> bool:
    """Whether the claim only repeats what cued, or the client's own instruction files, already told the model."""
    if EXAMPLE_CLAIM in text or HEADING in text:
        return True
    session = situation.ledger
    delivered = situation.store.load([*session.delivered(), *session.delivered(session.window - 1)])
    if any(f"[{stored.note.id} " in text for stored in delivered):
        return True
    known = [stored.note.text for stored in delivered] + told
    return any(_restates(text, other) for other in known)


def _restates(text: str, other: str) -> bool:
    """A changed number, flag or negation makes it a rival claim, which must not be dropped."""
    words = set(query_terms(text))
    if not words or len(words & set(query_terms(other))) < _ECHO * len(words):
        return False
    return _particulars(text) <= _particulars(other) and _is_negated(text) == _is_negated(other)


def _particulars(text: str) -> set[str]:
    return {word for word in (w.strip(".,;:!?`()\"'") for w in text.split()) if not word.isalpha()}


def _is_negated(text: str) -> bool:
    return any(word in ("not", "no", "never") or word.endswith("n't") for word in text.lower().split())
