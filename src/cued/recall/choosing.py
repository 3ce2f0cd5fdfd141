"""Of the notes that an event brings up: which go out, in what order, and which are held back."""

from collections.abc import Sequence

from cued.code.anchors import parse_ref
from cued.notes.judged import WITHDRAWN, JudgedNote, judge_among
from cued.notes.note import EVIDENCE, Note
from cued.notes.store import Stored
from cued.recall.candidates import Candidate
from cued.recall.packing import Packer
from cued.recall.ranking import are_rivals, claimed_evidence, doubts_of, in_view_bonus, is_in_view, worth
from cued.recall.render import render_note
from cued.recall.situation import Block, Packed, Situation
from cued.session import recording
from cued.session.ledger import Ledger
from cued.workspace.database import transaction
from cued.workspace.text import count_tokens

_LABEL_TOKENS = 18  # the least that a note costs beside its text
_NEWS = ("changed", "missing", "suspect", "revoked", "superseded")
_QUIET = " quiet"


def pack(
    situation: Situation, found: list[Candidate], blocks: Sequence[Block], seen: dict[str, str], ledger: Ledger | None
) -> Packed:
    """Directives and guards come first, then the other features' blocks, then the rest by worth."""
    opens_window = situation.opening or any(block.is_long for block in blocks)
    packer = Packer(situation.config.window_budget if opens_window else situation.config.event_budget, ledger)
    with situation.store.checker.batch():
        due = _due(situation, found, seen, packer)
    sent: list[Note] = []
    with transaction(situation.ledger.database):
        for binding in (True, False):
            for candidate, judged in due:
                if _is_binding(judged.stored.note) == binding:
                    _offer(situation, packer, candidate, judged, sent)
            for block in blocks if binding else ():
                if seen.get(block.key) != block.state:
                    packer.offer(block)
        return packer.packed()


def ledger_state(judged: JudgedNote) -> str:
    if judged.evidence == "contradicted":
        return f"{judged.state} contradicted"
    return judged.state + _QUIET * (judged.caveat == "quiet")


def _due(
    situation: Situation, found: list[Candidate], seen: dict[str, str], packer: Packer
) -> list[tuple[Candidate, JudgedNote]]:
    """The notes that should go out if there is room, the best first. The others are held back with their reason."""
    uses = situation.ledger.uses([each.stored.note.id for each in found]) if len(found) > 1 else {}
    doubts = doubts_of(situation.ledger, [each.stored for each in found]) if len(found) > 1 else {}

    def value(candidate: Candidate, judged: JudgedNote | None = None) -> tuple[int, float, str]:
        stored = candidate.stored
        evidence = judged.evidence if judged else claimed_evidence(stored)
        relevance = candidate.relevance * in_view_bonus(stored.note, situation.activity.reads)
        # Until it is judged, a note that others had in doubt is taken to be so still.
        sessions = doubts.get(stored.note.id, 0)
        is_at_risk = judged.caveat == "loud" if judged else sessions > 0
        return worth(stored, evidence, relevance, uses.get(stored.note.id, 0), (1 + sessions) * is_at_risk)

    # Judging reads files, so of hundreds of matches it goes only to the most promising, until they fill the budget.
    room, judge = packer.room, judge_among(situation.store, [each.stored for each in found])
    due: list[tuple[Candidate, JudgedNote]] = []
    for candidate in sorted(found, key=lambda each: (not each.only_if_news, value(each)), reverse=True):
        note = candidate.stored.note
        if why := _why_not_a_copy(situation, candidate.stored):
            packer.hold_back(Block(note.id, "", reason=candidate.reason), why, is_note=True)
            continue
        tokens = count_tokens(note.text) + _LABEL_TOKENS
        if room < tokens and not (note.id in seen or candidate.only_if_news or _may_be_outdated(situation, note)):
            packer.hold_back(Block(note.id, "", reason=candidate.reason), "budget", is_note=True)
            continue
        judged = judge(candidate.stored)
        state = ledger_state(judged)
        if candidate.only_if_news and not _is_news(situation, judged, seen.get(note.id)):
            continue
        is_crowded_out = room < tokens and note.id not in seen and not _is_own_edit(situation, judged)
        if why := _why_not(situation, candidate, judged, seen) or ("budget" if is_crowded_out else ""):
            packer.hold_back(Block(note.id, "", state, candidate.reason), why, is_note=True)
        else:
            due.append((candidate, judged))
            room -= tokens
    due.sort(key=lambda pair: (_is_own_edit(situation, pair[1]), value(*pair)), reverse=True)
    return _rivals_by_evidence(due)


def _rivals_by_evidence(due: list[tuple[Candidate, JudgedNote]]) -> list[tuple[Candidate, JudgedNote]]:
    """Where two notes dispute the same code, evidence decides which is read first, whatever each cost to find."""
    for first in range(len(due)):
        for second in range(first + 1, len(due)):
            one, other = due[first][1], due[second][1]
            weaker = EVIDENCE.index(one.evidence) > EVIDENCE.index(other.evidence)
            if weaker and are_rivals(one.stored.note, other.stored.note):
                due[first], due[second] = due[second], due[first]
    return due


def _is_news(situation: Situation, judged: JudgedNote, seen_as: str | None) -> bool:
    if judged.stored.note.kind in ("trail", "episode"):
        return False
    if seen_as is None:
        return _is_own_edit(situation, judged)
    return not _is_known(judged, seen_as) and (judged.state in _NEWS or judged.evidence == "contradicted")


def _is_known(judged: JudgedNote, seen_as: str) -> bool:
    """The coming or going of a quiet caveat is not worth a second delivery."""
    if judged.caveat == "quiet":
        return seen_as not in WITHDRAWN
    return seen_as == ledger_state(judged) or (seen_as.endswith(_QUIET) and ledger_state(judged) == "fresh")


def _why_not(situation: Situation, candidate: Candidate, judged: JudgedNote, seen: dict[str, str]) -> str:
    note = judged.stored.note
    if note.id in seen and _is_known(judged, seen[note.id]):
        return "seen"
    if judged.state == "other-branch" or (judged.state == "superseded" and note.id not in seen):
        return judged.state
    if not _is_binding(note) and recording.is_held_out(situation.config, situation.event.session):
        return "holdout"
    if note.kind == "trail" and _adds_nothing(situation, judged):
        return "in-view"
    last = situation.ledger.last_delivery(note.id) if candidate.cooldown and note.id not in seen else None
    return "cooldown" if last is not None and situation.event.time - last < candidate.cooldown else ""


def _why_not_a_copy(situation: Situation, stored: Stored) -> str:
    if not (stored.note.source and stored.note.evidence == "unknown"):
        return ""
    from cued.recall.imported import why_held_back

    return why_held_back(situation, stored)


def _adds_nothing(situation: Situation, judged: JudgedNote) -> bool:
    """A trail helps only where the search at hand does not already point straight at its place."""
    call = situation.event.call
    if call is None:
        return False
    if situation.event.kind == "pre-tool":
        return True
    hits = call.output.splitlines()
    paths = [parse_ref(verdict.now).path.rpartition("/")[2] for verdict in judged.verdicts if verdict.now]
    return len(hits) <= 3 and any(path in hit for path in paths for hit in hits)


def _offer(situation: Situation, packer: Packer, candidate: Candidate, judged: JudgedNote, sent: list[Note]) -> None:
    note = judged.stored.note
    rival = next((other.id for other in sent if are_rivals(note, other)), "")
    in_view = is_in_view(judged.verdicts, situation.activity.reads)
    text = render_note(judged, _is_own_edit(situation, judged), rival, in_view=in_view)
    if not packer.fits(text):
        text = render_note(judged, rival=rival, brief=True, in_view=True)
    if packer.offer(Block(note.id, text, ledger_state(judged), candidate.reason), is_note=True):
        sent.append(note)


def _is_binding(note: Note) -> bool:
    return note.kind == "directive" or bool(note.guard)


def _may_be_outdated(situation: Situation, note: Note) -> bool:
    """The agent is told at once of a note that its edit outdated, however little that note promises."""
    edits = situation.activity.edits if situation.has_edited else ()
    return any(parse_ref(anchor.ref).path in edits for anchor in note.anchors)


def _is_own_edit(situation: Situation, judged: JudgedNote) -> bool:
    """Whether this very event put the note's claim at risk."""
    return (situation.has_edited and judged.caveat != "quiet") and any(
        verdict.state in ("changed", "missing")
        and parse_ref(verdict.now or verdict.ref).path in situation.activity.edits
        for verdict in judged.verdicts
    )
