"""Where a note stands now: its state against the code, and the evidence for it."""

import os
from collections.abc import Callable, Sequence

from cued.code.anchors import STATES, Verdict
from cued.notes.store import Store, Stored
from cued.workspace.files import read_text
from cued.workspace.lean import json
from cued.workspace.text import one_line
from cued.workspace.tuples import NamedTuple

DOUBTFUL = ("suspect", "changed", "missing", "unchecked")
WITHDRAWN = ("revoked", "superseded")
_LONGEST_CHAIN = 20


class Check(NamedTuple):
    """The last time that a note's check was seen to run."""

    command: str
    passed: bool
    date: str
    code: str  # stands for the anchored code as it was then


class JudgedNote(NamedTuple):
    stored: Stored
    state: str
    evidence: str
    verdicts: tuple[Verdict, ...] = ()  # one for each anchor
    changed_depends: tuple[Verdict, ...] = ()
    check: Check | None = None
    successor: str = ""
    caveat: str = ""  # for a doubtful note: "loud" if its claim is at risk, else "quiet"

    @property
    def code(self) -> str:
        return " ".join(verdict.digest for verdict in self.verdicts + self.changed_depends)


def judge(store: Store, stored: Stored, predecessors: tuple[str, ...] = ()) -> JudgedNote:
    """`predecessors` are the notes that this one is being judged for, as their successor."""
    note = stored.note
    verdicts = [store.checker.judge(anchor) for anchor in note.anchors + note.depends]
    return _judged(store, stored, verdicts, store.triggered("supersedes", [note.id]), predecessors)


def judge_among(store: Store, notes: Sequence[Stored]) -> Callable[[Stored], JudgedNote]:
    """`judge` for any of these notes, with one look for the successors of all."""
    superseded = store.index.in_use("supersedes", [stored.note.id for stored in notes])

    def judge_one(stored: Stored) -> JudgedNote:
        note = stored.note
        if note.id in superseded:
            return judge(store, stored)
        return _judged(store, stored, [store.checker.judge(anchor) for anchor in note.anchors + note.depends], [])

    return judge_one


def judge_all(store: Store, notes: Sequence[Stored]) -> list[JudgedNote]:
    anchors = [anchor for stored in notes for anchor in stored.note.anchors + stored.note.depends]
    verdicts = iter(store.checker.judge_all(anchors) if anchors else ())
    superseded = set(store.index.values("supersedes"))
    return [
        _judged(
            store,
            stored,
            [next(verdicts) for _ in stored.note.anchors + stored.note.depends],
            store.triggered("supersedes", [stored.note.id]) if stored.note.id in superseded else [],
        )
        for stored in notes
    ]


def dated(store: Store, judged: JudgedNote) -> JudgedNote:
    """With the commits that changed its code, for a person. Finding them is too slow for a hook."""
    anchors = {anchor.ref: anchor for anchor in judged.stored.note.depends + judged.stored.note.anchors}
    own, depends = (
        tuple(
            store.checker.dated(anchors[verdict.ref]) if verdict.state != "fresh" else verdict for verdict in verdicts
        )
        for verdicts in (judged.verdicts, judged.changed_depends)
    )
    return judged._replace(verdicts=own, changed_depends=depends)


def check_file(store: Store, note_id: str) -> str:
    """Kept apart from the note, so that checking never rewrites a shared file."""
    return store.workspace.in_store("checks", f"{note_id}.json")


def replaced_file(store: Store, note_id: str) -> str:
    """Holds the id of a successor that was forgotten, so that the old claim does not come back."""
    return store.workspace.in_store("replaced", note_id)


def _judged(
    store: Store, stored: Stored, verdicts: list[Verdict], successors: list[Stored], predecessors: tuple[str, ...] = ()
) -> JudgedNote:
    note = stored.note
    own, depends = verdicts[: len(note.anchors)], verdicts[len(note.anchors) :]
    changed = tuple(verdict for verdict in depends if verdict.state not in ("fresh", "moved"))
    states = [verdict.state for verdict in own]
    states += ["unchecked" if verdict.state == "unchecked" else "suspect" for verdict in changed]
    state = max(states, key=STATES.index, default="fresh" if depends else "unanchored")
    successors = [other for other in successors if _may_supersede(other, stored)]
    in_force = (each for each in successors if _is_in_force(store, each, own, (*predecessors, note.id)))
    successor = next((each.note.id for each in in_force), "") or _forgotten_successor(store, stored)
    successor = successor or _rewritten_source(store, stored)
    state = "revoked" if note.revoked else "superseded" if successor else state
    judged = JudgedNote(stored, state, "", tuple(own), changed, _last_check(store, stored), successor)
    return judged._replace(evidence=_evidence(judged), caveat=_caveat(judged))


def _rewritten_source(store: Store, stored: Stored) -> str:
    """An imported passage is superseded by its document, once that no longer says it."""
    if not (stored.note.source and stored.note.evidence == "unknown"):
        return ""
    from cued.notes.copies import has_left_its_source, is_copy

    return stored.note.source if is_copy(stored) and has_left_its_source(store.workspace, stored) else ""


def _may_supersede(successor: Stored, old: Stored) -> bool:
    is_users = successor.place == "personal" or (successor.place == "private" and successor.note.by == "user")
    if old.place == "personal" and not is_users:
        return False
    if old.blocks and not (successor.approved or (successor.trusted and successor.note.by == "user")):
        return False
    return successor.note.id != old.note.id and (successor.trusted or old.place == "shared")


def _is_in_force(store: Store, successor: Stored, old: list[Verdict], predecessors: tuple[str, ...]) -> bool:
    """A note that was replaced because its code changed still holds wherever that change is absent."""
    if not successor.note.anchors or successor.note.id in predecessors or len(predecessors) > _LONGEST_CHAIN:
        return True
    judged = judge(store, successor, predecessors)
    if judged.state == "superseded":
        return True
    unchanged = {verdict.ref for verdict in old if verdict.state in ("fresh", "moved")}
    is_undone = len(unchanged) == len(old) and any(
        verdict.ref in unchanged and verdict.state in ("changed", "suspect") for verdict in judged.verdicts
    )
    return not is_undone and all(verdict.state != "other-branch" for verdict in judged.verdicts)


def _forgotten_successor(store: Store, stored: Stored) -> str:
    if stored.blocks or not os.path.isfile(path := replaced_file(store, stored.note.id)):
        return ""
    return one_line(read_text(path))[:40]


def _caveat(judged: JudgedNote) -> str:
    if judged.state not in DOUBTFUL:
        return ""
    from cued.code.bearing import LOUD, QUIET, strength_of

    note = judged.stored.note
    is_refuted = judged.check and not judged.check.passed
    strengths = (strength_of(f"{note.text} {note.quote}", verdict) for verdict in judged.verdicts)
    return LOUD if is_refuted or judged.changed_depends or LOUD in strengths else QUIET


def _last_check(store: Store, stored: Stored) -> Check | None:
    if not stored.note.verify:
        return None
    try:
        with open(check_file(store, stored.note.id), "rb") as file:
            check = Check(**json.load(file))
    except (OSError, ValueError, TypeError):
        return None
    return check if check.command == stored.note.verify else None


def _evidence(judged: JudgedNote) -> str:
    note, check = judged.stored.note, judged.check
    evidence = note.evidence
    if not judged.stored.trusted and evidence in ("user-said", "validated", "observed"):
        evidence = "unknown"
    if evidence == "validated" and (not note.verify or judged.state in DOUBTFUL):
        evidence = "agent-claimed"
    if check and not check.passed:
        return "contradicted"
    if check and check.code == judged.code and evidence != "user-said":
        return "validated"
    return evidence
