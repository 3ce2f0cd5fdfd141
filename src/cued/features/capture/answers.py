"""Turning the model's own answers into notes. Tool output and file content never come this way."""

import contextlib
import re
from collections.abc import Sequence

from cued.clients.instructions import instruction_files
from cued.features.capture import unreviewed
from cued.features.capture.answer_format import blocks_in, parse_block
from cued.features.capture.question import EXAMPLE_CLAIM, EXAMPLE_RULE
from cued.features.capture.rules import rules_in
from cued.notes.evidence import remember_with_evidence
from cued.notes.identity import text_digest
from cued.notes.note import KINDS, Author, Note
from cued.notes.saving import anchor_from
from cued.notes.writing import is_declined
from cued.recall.render import HEADING
from cued.recall.situation import Situation
from cued.session.discovery import RULE
from cued.workspace.errors import CuedError, OutOfTimeError
from cued.workspace.files import read_text
from cued.workspace.paths import Workspace
from cued.workspace.terms import query_terms
from cued.workspace.text import counted
from cued.workspace.tuples import NamedTuple

# An answer with this share of its words already in one delivered note or instruction is an echo of it.
_ECHO = 0.85
_LARGEST_INSTRUCTIONS = 1_000_000  # bytes


class Taken(NamedTuple):
    is_new: bool = False  # an answer had not been seen before
    saved: tuple[str, ...] = ()
    notice: str = ""


def take_answers(situation: Situation, replies: Sequence[str]) -> Taken:
    ledger, event = situation.ledger, situation.event
    blocks = {
        f"answer:{text_digest(f'{event.session} {block}')[:12]}": block
        for reply in replies
        for block in blocks_in(reply)
    }
    fresh = {key: block for key, block in blocks.items() if ledger.last_delivery(key) is None}
    if not fresh:
        return Taken()
    told = _instructions(situation.workspace)
    saved: list[str] = []
    kept = 0
    for block in fresh.values():
        answer = parse_block(block)
        if answer.malformed:
            kept += _keep(situation, Note(answer.malformed), "it is not in the form of a note")
        for draft in answer.notes:
            try:
                saved += [] if _is_echo(situation, draft.text, told) else _save(situation, draft)
            except OutOfTimeError:
                raise
            except (CuedError, OSError) as error:
                kept += _keep(situation, draft, str(error))
    for key in fresh:
        ledger.charge(key)
    parts = [f"saved {counted(len(saved), 'note')} ({', '.join(saved)})"] if saved else []
    parts += [f"kept {counted(kept, 'answer')} for `cued review`"] if kept else []
    return Taken(True, tuple(saved), f"cued {' and '.join(parts)}." if parts and situation.event.attended else "")


def keep_rules_for_review(situation: Situation) -> None:
    """A headless model that made no tool call had nowhere to answer, and the user's rule would be lost."""
    for rule in rules_in(situation.agent.turn.prompt):
        draft = Note(rule, kind="directive")
        if not is_declined(situation.store, rule):
            _keep(situation, draft, "it reads like a rule, and no model confirmed that it is one")


def _keep(situation: Situation, draft: Note, problem: str) -> bool:
    return unreviewed.keep(situation.workspace, draft._replace(session=situation.event.session), problem)


def _instructions(workspace: Workspace) -> list[str]:
    """Each paragraph and list item of the files that clients load by themselves."""
    texts = []
    for path in instruction_files(workspace):
        with contextlib.suppress(CuedError):  # a file that cannot be read was not loaded either
            texts += re.split(r"\n(?=\s*\n|[-*+|] |\d+[.)] )", read_text(workspace.inside(path), _LARGEST_INSTRUCTIONS))
    return texts


def _save(situation: Situation, draft: Note) -> list[str]:
    event, store = situation.event, situation.store
    if is_declined(store, draft.text):
        return []
    discovery = situation.agent.discovery
    calls, tokens = discovery.cost_when_asked
    if discovery.open_question == RULE:
        rules = rules_in(situation.agent.turn.prompt)
        kind = "directive" if draft.kind == Note("").kind else draft.kind
        draft = draft._replace(kind=kind, quote=draft.quote or (rules[0] if len(rules) == 1 else ""))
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
    if any(own in text for own in (EXAMPLE_CLAIM, EXAMPLE_RULE, HEADING)):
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
