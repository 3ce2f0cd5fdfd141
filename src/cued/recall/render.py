"""What the model reads: plain facts that it can check, with any doubt first."""

from collections.abc import Sequence

from cued.code.anchors import DiffLine, Verdict, parse_ref
from cued.notes.judged import WITHDRAWN, JudgedNote
from cued.workspace.lean import re
from cued.workspace.text import counted, one_line, shortened

HEADING = "Project memory:"

_STATES = {
    "changed": "CHANGED since written",
    "missing": "MISSING: its code is gone",
    "suspect": "SUSPECT: what it relies on changed",
    "unchecked": "UNCHECKED against the code",
    "other-branch": "OTHER-BRANCH",
}
_MOST_PLACES = 3
_MOST_IDS = 5
_RETRACTED_CHARACTERS = 70
_DIFF_LINES, _WIDEST_LINE, _LONGEST_DIFF = 6, 120, 400
_CHECKED = "compared just now and unchanged"
# A quote that points at something, or is a word or two, says too little without its paraphrase.
_POINTING = (
    r"(?i)\b(?:this|that|these|those|it|them|so)\b(?:\W*$|\s*[,.;!]| (?:again|here|way|any ?more|from|instead)\b)"
)
_FEWEST_WORDS = 4


def render_note(
    judged: JudgedNote, own_edit: bool = False, rival: str = "", brief: bool = False, in_view: bool = False
) -> str:
    """One line. `own_edit` adds a second, on settling a note that the agent has outdated; `brief` drops the diff.

    Unless the code is `in_view`, a fresh note says what was checked, which spares the model reading it again.
    """
    note = judged.stored.note
    if judged.state in WITHDRAWN:
        return _retraction(judged)
    places = _places(judged.verdicts)
    if judged.state in ("fresh", "moved") and places and not in_view and note.kind != "trail":
        places += f", {_CHECKED}"
    label = ", ".join(filter(None, [_state(judged), _origin(judged), places]))
    parts = [f"- [{note.id} {label}] {_wording(judged)}"]
    if judged.caveat == "loud":
        parts += _caveats(judged, brief or note.kind == "episode")  # it claims nothing that a diff could bear on
    if rival:
        parts.append(f"(Compare {rival}, on the same code.)")
    # Nothing follows the check on its line, or a reader could take it for part of the command.
    parts += [_check(judged)] if note.verify else []
    if parts[1:] and parts[0][-1].isalnum():
        parts[0] += "."
    line = " ".join(parts)
    if not own_edit or judged.caveat == "quiet":
        return line
    return f"{line}\n  This edit changed it. {how_to_renew(note.id)}"


def how_to_renew(note_id: str) -> str:
    return f'If it still holds: `cued confirm {note_id}`. If not: `cued remember "NEW CLAIM" --supersedes {note_id}`.'


def render_left_out(ids: Sequence[str]) -> str:
    listed = ", ".join(ids[:_MOST_IDS]) + (", …" if len(ids) > _MOST_IDS else "")
    return f"({counted(len(ids), 'more note')} left out for space: {listed}. `cued show ID` prints one.)"


def _with_code_lines_marked(text: str) -> str:
    """On one line, a code block's commands would run together, and a comment would swallow those after it."""
    pieces = text.split("```")
    return "```".join(" ⏎ ".join(piece.splitlines()) if at % 2 else piece for at, piece in enumerate(pieces))


def _wording(judged: JudgedNote) -> str:
    """A user's rule comes once, in the user's words."""
    note = judged.stored.note
    text = inert(_with_code_lines_marked(note.text))
    if not note.quote or not judged.stored.trusted or (quote := inert(note.quote)) == text:
        return text
    if _is_in_the_users_words(judged):
        return f"“{quote}”"
    return f"{text}{'.' * text[-1:].isalnum()} The user's own words (user-said): “{quote}”"


def _is_in_the_users_words(judged: JudgedNote) -> bool:
    note = judged.stored.note
    is_whole = len(note.quote.split()) >= _FEWEST_WORDS and not re.search(_POINTING, note.quote)
    return note.kind == "directive" and judged.stored.trusted and is_whole and judged.evidence != "contradicted"


def _state(judged: JudgedNote) -> str:
    state = _STATES.get(judged.state, judged.state)
    if judged.caveat == "quiet":
        state = _quiet_state(judged)
    if judged.evidence == "contradicted":
        return f"CONTRADICTED by its check, {state}"
    is_rule = judged.stored.note.kind == "directive" and judged.stored.trusted
    return "" if is_rule and state == "unanchored" else state  # a rule is about no code


def _quiet_state(judged: JudgedNote) -> str:
    from cued.code.bearing import alters_behaviour

    if judged.state == "suspect":
        return "suspect: what changed seems unrelated"
    is_elsewhere = any(map(alters_behaviour, judged.verdicts))
    return "changed in form, and in helpers that seem unrelated" if is_elsewhere else "changed in form only"


def _origin(judged: JudgedNote) -> str:
    """The date is given only where nothing better says how current a claim is."""
    stored, check = judged.stored, judged.check
    is_dated = not judged.verdicts and stored.note.kind != "directive"
    date = stored.note.created[:10] * (is_dated or stored.note.kind == "episode")
    if judged.evidence == "validated" and check:
        origin = f"validated {check.date[:10]}"
    elif not stored.trusted:
        origin = date
    else:
        evidence = judged.evidence if judged.evidence != "contradicted" else f"{stored.note.by}'s note"
        if evidence == "unknown":
            evidence = f"from {_label(stored.note.source)}" if stored.note.source else "unknown origin"
        origin = f"{'user-said' if _is_in_the_users_words(judged) else evidence} {date}"
    origin = (origin if stored.trusted else f"repository file {origin}").strip()
    return f"{origin}, for all projects" if stored.place == "personal" else origin


def _places(verdicts: Sequence[Verdict]) -> str:
    doubtful_first = sorted(verdicts, key=lambda verdict: verdict.state == "fresh")
    places = [_place(verdict) for verdict in doubtful_first[:_MOST_PLACES]]
    more = [f"and {len(verdicts) - _MOST_PLACES} more"] if len(verdicts) > _MOST_PLACES else []
    return _label("; ".join(places + more))


def _label(text: str) -> str:
    """Stored text inside the brackets, which it can neither close nor add a label to."""
    return inert(text).replace("] ", ") ")


def _place(verdict: Verdict) -> str:
    ref = parse_ref(verdict.now or verdict.ref)
    place = f"{ref.path}:{verdict.line} {ref.symbol}" if ref.symbol and verdict.now and verdict.line else str(ref)
    return f"{place} (was {verdict.ref})" if verdict.state == "moved" else place


def _caveats(judged: JudgedNote, brief: bool) -> list[str]:
    from cued.code.bearing import LOUD, strength_of

    claim = f"{judged.stored.note.text} {judged.stored.note.quote}"
    doubtful = [verdict for verdict in judged.verdicts if strength_of(claim, verdict) == LOUD][:_MOST_PLACES]
    details = [verdict.detail for verdict in doubtful if verdict.detail]
    details += [f"{verdict.ref} is {verdict.state}" for verdict in judged.changed_depends[:_MOST_PLACES]]
    # One anchor may be suspect for the very change that another shows.
    shown: set[tuple[str, str]] = set()
    diff = "" if brief else inert(" ".join(_diff(claim, verdict, shown) for verdict in doubtful))
    if len(diff) > _LONGEST_DIFF:
        diff = diff[:_LONGEST_DIFF] + "…"
    caveats = [f"Since then: {diff}"] if diff else []
    return [*caveats, f"({inert('; '.join(details))})"] if details else caveats


def _diff(claim: str, verdict: Verdict, shown: set[tuple[str, str]]) -> str:
    """Without the runs of lines that are in `shown`, to which it adds its own."""
    from cued.code.bearing import telling_lines

    if not (runs := telling_lines(claim, verdict, _DIFF_LINES)):
        return verdict.diff
    more = sum(bool(line.words) for line in verdict.lines) - sum(map(len, runs))
    runs = [run for run in runs if not shown.issuperset((line.sign, line.text) for line in run)]
    shown.update((line.sign, line.text) for run in runs for line in run)
    pieces = []
    for run in runs:
        pieces += [f"in {run[0].source}:"] * bool(run[0].source) + [f"{line.sign}{_clipped(line)}" for line in run]
    return " ".join(pieces + [f"(and {counted(more, 'more line')})"] * (more > 0 and bool(runs)))


def _clipped(line: DiffLine) -> str:
    """A long line is shown from just before what differs."""
    text = line.text.strip()
    start = max(text.find(line.words.partition(" ")[0]) - _WIDEST_LINE // 3, 0) if len(text) > _WIDEST_LINE else 0
    return "…" * bool(start) + shortened(text[start:], _WIDEST_LINE)


def _check(judged: JudgedNote) -> str:
    command, check = inert(judged.stored.note.verify), judged.check
    if check and not check.passed:
        return f"Check, which FAILED on {check.date[:10]}: {command}"
    if check and check.code == judged.code:
        return f"Check, seen to pass on this code: {command}"
    return f"Check: {command}" if judged.stored.trusted else f"Check, as the repository gives it: {command}"


def _retraction(judged: JudgedNote) -> str:
    note = judged.stored.note
    claim = inert(note.text)
    if len(claim) > _RETRACTED_CHARACTERS:
        claim = claim[:_RETRACTED_CHARACTERS] + "…"
    # An approval does not cover the reason for a revocation, which may have come later.
    origin = "" if judged.stored.trusted and judged.stored.place != "shared" else ", repository file"
    if judged.state == "superseded":
        return f"- [{note.id} SUPERSEDED by {judged.successor}{origin}] No longer holds: “{claim}”"
    label = f"{note.id} REVOKED {note.revoked_on[:10]}".strip()
    return f"- [{label}{origin}] No longer holds: “{claim}” Reason: {inert(note.revoked)}"


def inert(text: str) -> str:
    """Stored text that cannot pass for another note, for the heading, or for the end of a client's wrapper."""
    line = one_line(text).replace("- [", "- (").replace(HEADING, HEADING.lower()).replace("</", "<\\/")
    return re.sub(r"(?i)(user)[-\u2010-\u2015\u2212](said)", r"\1 \2", line) if "said" in line.lower() else line
