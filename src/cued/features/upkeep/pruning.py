"""Which notes no longer earn their place. Age is never a reason, and a user's note is never one of them."""

from collections.abc import Sequence
from typing import NamedTuple

from cued.notes.identity import claim_digest
from cued.notes.note import EVIDENCE
from cued.notes.standing import Standing


class Prunable(NamedTuple):
    standing: Standing
    reason: str


def prunable(standings: Sequence[Standing]) -> list[Prunable]:
    """`standings` are those of all notes."""
    best: dict[tuple[object, ...], str] = {}
    found: dict[str, Prunable] = {}
    for standing in sorted(standings, key=lambda each: (_is_ours(each), EVIDENCE.index(each.evidence))):
        note = standing.stored.note
        same = (claim_digest(note), note.kind, note.cues, note.verify, note.guard, standing.state)
        original = best.setdefault(same, note.id)
        reason = _reason(standing) or (f"it repeats {original}" if original != note.id else "")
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


def _reason(standing: Standing) -> str:
    if standing.state == "superseded":
        return f"{standing.successor} has replaced it"
    if standing.verdicts and all(verdict.state == "missing" for verdict in standing.verdicts):
        return "all of its code is gone"
    if standing.evidence == "contradicted" and standing.state != "revoked":
        return "its own check failed"
    return ""
