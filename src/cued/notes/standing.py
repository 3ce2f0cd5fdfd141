"""Where a note stands now: its state against the code, and the evidence for it."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from cued.code.anchors import STATES, Verdict
from cued.notes.store import Store, Stored

DOUBTFUL = ("suspect", "changed", "missing", "unchecked")
WITHDRAWN = ("revoked", "superseded")


class Check(NamedTuple):
    """The last time that a note's check was seen to run."""

    command: str
    passed: bool
    date: str
    code: str  # stands for the anchored code as it was then


class Standing(NamedTuple):
    stored: Stored
    state: str
    evidence: str
    verdicts: tuple[Verdict, ...] = ()  # one for each anchor
    changed_depends: tuple[Verdict, ...] = ()
    check: Check | None = None
    successor: str = ""

    @property
    def code(self) -> str:
        return " ".join(verdict.digest for verdict in self.verdicts + self.changed_depends)


def judge(store: Store, stored: Stored) -> Standing:
    note = stored.note
    verdicts = [store.checker.judge(anchor) for anchor in note.anchors + note.depends]
    return _standing(store, stored, verdicts, store.triggered("supersedes", [note.id]))


def judge_all(store: Store, notes: Sequence[Stored]) -> list[Standing]:
    anchors = [anchor for stored in notes for anchor in stored.note.anchors + stored.note.depends]
    verdicts = iter(store.checker.judge_all(anchors) if anchors else ())
    superseded = set(store.index.values("supersedes"))
    return [
        _standing(
            store,
            stored,
            [next(verdicts) for _ in stored.note.anchors + stored.note.depends],
            store.triggered("supersedes", [stored.note.id]) if stored.note.id in superseded else [],
        )
        for stored in notes
    ]


def dated(store: Store, standing: Standing) -> Standing:
    """With the commits that changed its code, for a person. Finding them is too slow for a hook."""
    anchors = {anchor.ref: anchor for anchor in standing.stored.note.depends + standing.stored.note.anchors}
    own, depends = (
        tuple(
            store.checker.dated(anchors[verdict.ref]) if verdict.state != "fresh" else verdict for verdict in verdicts
        )
        for verdicts in (standing.verdicts, standing.changed_depends)
    )
    return standing._replace(verdicts=own, changed_depends=depends)


def check_file(store: Store, note_id: str) -> str:
    """Kept apart from the note, so that checking never rewrites a shared file."""
    return store.workspace.in_store("checks", f"{note_id}.json")


def _standing(store: Store, stored: Stored, verdicts: list[Verdict], successors: list[Stored]) -> Standing:
    note = stored.note
    own, depends = verdicts[: len(note.anchors)], verdicts[len(note.anchors) :]
    changed = tuple(verdict for verdict in depends if verdict.state not in ("fresh", "moved"))
    states = [verdict.state for verdict in own]
    states += ["unchecked" if verdict.state == "unchecked" else "suspect" for verdict in changed]
    state = max(states, key=STATES.index, default="fresh" if depends else "unanchored")
    successor = next((other.note.id for other in successors if _may_supersede(other, stored)), "")
    state = "revoked" if note.revoked else "superseded" if successor else state
    standing = Standing(stored, state, "", tuple(own), changed, _last_check(store, stored), successor)
    return standing._replace(evidence=_evidence(standing))


def _may_supersede(successor: Stored, old: Stored) -> bool:
    if old.blocks and not (successor.approved or (successor.trusted and successor.note.by == "user")):
        return False
    return successor.note.id != old.note.id and (successor.trusted or old.place == "shared")


def _last_check(store: Store, stored: Stored) -> Check | None:
    if not stored.note.verify:
        return None
    try:
        with open(check_file(store, stored.note.id), "rb") as file:
            check = Check(**json.load(file))
    except (OSError, ValueError, TypeError):
        return None
    return check if check.command == stored.note.verify else None


def _evidence(standing: Standing) -> str:
    note, check = standing.stored.note, standing.check
    evidence = note.evidence
    if not standing.stored.trusted and evidence in ("user-said", "validated", "observed"):
        evidence = "unknown"
    if evidence == "validated" and (not note.verify or standing.state in DOUBTFUL):
        evidence = "agent-claimed"
    if check and not check.passed:
        return "contradicted"
    if check and check.code == standing.code and evidence != "user-said":
        return "validated"
    return evidence
