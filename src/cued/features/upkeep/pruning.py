"""Which notes no longer earn their place. Age alone is never a reason, and a user's note is never one of them."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from cued.code.anchors import Anchor
from cued.notes.identity import claim_digest
from cued.notes.judged import JudgedNote
from cued.notes.note import EVIDENCE
from cued.workspace.text import counted

_PASSED_OVER = 3  # sessions
_IDLE_DAYS = 60


class Usage(NamedTuple):
    uses: Mapping[str, int]  # by note
    doubts: Mapping[str, int]  # the sessions that had it with a loud caveat
    today: date


class Prunable(NamedTuple):
    judged: JudgedNote
    reason: str


def prunable(
    judged_notes: Sequence[JudgedNote], usage: Usage, holds_elsewhere: Callable[[Anchor], bool] = lambda anchor: False
) -> list[Prunable]:
    """`judged_notes` are those of all notes. One whose code another branch still has is kept for that branch."""
    best: dict[tuple[object, ...], str] = {}
    found: dict[str, Prunable] = {}
    for judged in sorted(judged_notes, key=lambda each: (_is_ours(each), EVIDENCE.index(each.evidence))):
        note = judged.stored.note
        same = (claim_digest(note), note.kind, note.cues, note.verify, note.guard, judged.state)
        original = best.setdefault(same, note.id)
        reason = _reason(judged) or _neglect(judged, usage)
        has_left = any(verdict.state not in ("fresh", "moved") for verdict in judged.verdicts)
        if reason and has_left and _is_ours(judged) and all(map(holds_elsewhere, note.anchors)):
            continue
        reason = reason or (f"it repeats {original}" if original != note.id else "")
        if reason and _is_ours(judged):
            found[note.id] = Prunable(judged, reason)
    # Without its successor, a note that stays would count as true again.
    staying = {judged.stored.note.id for judged in judged_notes} - found.keys()
    while needed := {key for key, each in found.items() if staying.intersection(each.judged.stored.note.supersedes)}:
        staying |= needed
        found = {key: each for key, each in found.items() if key not in needed}
    return list(found.values())


def _is_ours(judged: JudgedNote) -> bool:
    """An agent's or cued's own, with none of the user's words or approval in it."""
    stored, note = judged.stored, judged.stored.note
    is_users = note.by == "user" or note.evidence == "user-said" or note.quote or stored.approved
    return stored.place == "private" and not is_users


def _neglect(judged: JudgedNote, usage: Usage) -> str:
    """A note whose claim is at risk, and that nobody has used or taken the trouble to renew."""
    note = judged.stored.note
    if judged.caveat != "loud" or judged.state == "unchecked" or usage.uses.get(note.id):
        return ""
    if (sessions := usage.doubts.get(note.id, 0)) >= _PASSED_OVER:
        return f"it is {judged.state}, and {counted(sessions, 'session')} passed it over"
    last = max([note.created[:10], *(stamp.date for anchor in note.anchors for stamp in anchor.stamps)])
    is_idle = "" < last < (usage.today - timedelta(_IDLE_DAYS)).isoformat()
    return f"it is {judged.state}, unused, and unconfirmed since {last}" if is_idle else ""


def _reason(judged: JudgedNote) -> str:
    if judged.state == "superseded":
        return f"{judged.successor} has replaced it"
    if judged.verdicts and all(verdict.state == "missing" for verdict in judged.verdicts):
        return "all of its code is gone"
    if judged.evidence == "contradicted" and judged.state != "revoked":
        return "its own check failed"
    return ""
