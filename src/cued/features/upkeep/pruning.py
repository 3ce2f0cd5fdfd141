"""Which notes no longer earn their place. Age alone is never a reason, and a user's note is never one of them."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from cued.code.anchors import Anchor
from cued.notes.identity import claim_digest
from cued.notes.note import EVIDENCE
from cued.notes.standing import Standing
from cued.workspace.text import counted

_PASSED_OVER = 3  # sessions
_IDLE_DAYS = 60


class Usage(NamedTuple):
    uses: Mapping[str, int]  # by note
    doubts: Mapping[str, int]  # the sessions that had it with a loud caveat
    today: date


class Prunable(NamedTuple):
    standing: Standing
    reason: str


def prunable(
    standings: Sequence[Standing], usage: Usage, holds_elsewhere: Callable[[Anchor], bool] = lambda anchor: False
) -> list[Prunable]:
    """`standings` are those of all notes. One whose code another branch still has is kept for that branch."""
    best: dict[tuple[object, ...], str] = {}
    found: dict[str, Prunable] = {}
    for standing in sorted(standings, key=lambda each: (_is_ours(each), EVIDENCE.index(each.evidence))):
        note = standing.stored.note
        same = (claim_digest(note), note.kind, note.cues, note.verify, note.guard, standing.state)
        original = best.setdefault(same, note.id)
        reason = _reason(standing) or _neglect(standing, usage)
        has_left = any(verdict.state not in ("fresh", "moved") for verdict in standing.verdicts)
        if reason and has_left and _is_ours(standing) and all(map(holds_elsewhere, note.anchors)):
            continue
        reason = reason or (f"it repeats {original}" if original != note.id else "")
        if reason and _is_ours(standing):
            found[note.id] = Prunable(standing, reason)
    # Without its successor, a note that stays would count as true again.
    staying = {standing.stored.note.id for standing in standings} - found.keys()
    while needed := {key for key, each in found.items() if staying.intersection(each.standing.stored.note.supersedes)}:
        staying |= needed
        found = {key: each for key, each in found.items() if key not in needed}
    return list(found.values())


def _is_ours(standing: Standing) -> bool:
    """An agent's or cued's own, with none of the user's words or approval in it."""
    stored, note = standing.stored, standing.stored.note
    is_users = note.by == "user" or note.evidence == "user-said" or note.quote or stored.approved
    return stored.place == "private" and not is_users


def _neglect(standing: Standing, usage: Usage) -> str:
    """A note whose claim is at risk, and that nobody has used or taken the trouble to renew."""
    note = standing.stored.note
    if standing.caveat != "loud" or standing.state == "unchecked" or usage.uses.get(note.id):
        return ""
    if (sessions := usage.doubts.get(note.id, 0)) >= _PASSED_OVER:
        return f"it is {standing.state}, and {counted(sessions, 'session')} passed it over"
    last = max([note.created[:10], *(stamp.date for anchor in note.anchors for stamp in anchor.stamps)])
    is_idle = "" < last < (usage.today - timedelta(_IDLE_DAYS)).isoformat()
    return f"it is {standing.state}, unused, and unconfirmed since {last}" if is_idle else ""


def _reason(standing: Standing) -> str:
    if standing.state == "superseded":
        return f"{standing.successor} has replaced it"
    if standing.verdicts and all(verdict.state == "missing" for verdict in standing.verdicts):
        return "all of its code is gone"
    if standing.evidence == "contradicted" and standing.state != "revoked":
        return "its own check failed"
    return ""
