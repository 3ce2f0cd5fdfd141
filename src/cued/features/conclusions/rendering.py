"""What the model reads of a conclusion: the passages that fit the question best, and what was checked."""

import re
from collections.abc import Callable, Mapping, Sequence

from cued.code.anchors import Anchor, Verdict, parse_ref
from cued.features.conclusions.citations import LineCitation, places_in
from cued.features.conclusions.record import AnswerPassage
from cued.notes.judged import JudgedNote, judge
from cued.notes.store import Store, Stored
from cued.recall.render import inert, render_note
from cued.workspace.text import count_tokens, counted, shortened
from cued.workspace.tuples import NamedTuple

UNCHANGED = ("fresh", "moved")
_NEVER_SHOWN = ("other-branch", "revoked", "superseded")
# Models read the code again for a bare `fresh`, and not after this. It never says that the claim is true.
_CHECKED = "The code that this rests on was compared just now and is unchanged"
_QUESTION_CHARACTERS = 90
_CHECKED_CHARACTERS = 220
_MOST_POINTED_TO = 4


class Excerpt(NamedTuple):
    text: str = ""
    state: str = ""  # of the most doubtful passage in it


def excerpt_of(
    store: Store, stored: Stored, passages: Sequence[AnswerPassage], ranked: Sequence[int], budget: int
) -> Excerpt:
    """As many of the `ranked` passages as fit, in the order in which the agent wrote them."""
    chosen: dict[int, JudgedNote] = {}
    best = Excerpt()
    for at in ranked:
        if count_tokens(best.text) + count_tokens(passages[at].text) > budget:
            continue
        judged = judge_passages(store, stored, [passages[at]])
        if judged.state in _NEVER_SHOWN:
            continue
        tried = chosen | {at: judged}
        excerpt = _rendered(store, stored, {passages[each]: tried[each] for each in sorted(tried)}, len(passages))
        if count_tokens(excerpt.text) <= budget:
            chosen, best = tried, excerpt
    return best


def pointer_to(
    store: Store, stored: Stored, passages: Sequence[AnswerPassage], is_known: Callable[[str], bool]
) -> Excerpt:
    """Where the answer lay, without claims that may be wrong by now. Nothing if the best place, or most, are known."""
    judged = judge_passages(store, stored, passages)
    paths = list(dict.fromkeys(parse_ref(verdict.now).path for verdict in judged.verdicts if verdict.now))
    if judged.state in _NEVER_SHOWN or sum(map(is_known, paths)) * 2 >= len(paths) or is_known(paths[0]):
        return Excerpt()
    label = f"{stored.note.id} {judged.state.upper()}, agent-claimed"
    places = ", ".join(paths[:_MOST_POINTED_TO])
    text = f"An earlier {_asked(stored)} is left out, as its code has changed. It lay in {places}."
    return Excerpt(f"- [{label}] {inert(text)}", judged.state)


def _asked(stored: Stored) -> str:
    return f"answer to “{shortened(stored.note.question, _QUESTION_CHARACTERS)}”" if stored.note.question else "answer"


def judge_passages(store: Store, stored: Stored, passages: Sequence[AnswerPassage], text: str = "") -> JudgedNote:
    anchors = tuple(dict.fromkeys(anchor for passage in passages for anchor in passage.anchors))
    text = text or " ".join(passage.text for passage in passages)
    return judge(store, stored._replace(note=stored.note._replace(text=text, anchors=anchors)))


def _rendered(store: Store, stored: Stored, passages: Mapping[AnswerPassage, JudgedNote], total: int) -> Excerpt:
    note = stored.note
    texts = {each: with_todays_lines(each.text, each.anchors, judged.verdicts) for each, judged in passages.items()}
    doubtful = [each for each, judged in passages.items() if judged.state not in UNCHANGED]
    fresh = [each for each in passages if each not in doubtful]
    asked = _asked(stored)
    lines, state = [], "fresh"
    if doubtful:
        lead = f"{'Part of an' if fresh else 'An'} earlier {asked}:"
        judged = judge_passages(store, stored, doubtful, " ".join([lead, *(texts[each] for each in doubtful)]))
        # So that the model checks only what is in doubt.
        sound = [verdict for verdict in judged.verdicts if verdict.state in UNCHANGED]
        in_doubt = tuple(verdict for verdict in judged.verdicts if verdict not in sound)
        lines, state = [render_note(judged._replace(verdicts=in_doubt))], judged.state
        lines += [f"  Of the code that it rests on, this is unchanged: {_places(sound)}."] if sound else []
    if fresh:
        lead = "The rest of that answer:" if doubtful else f"An earlier {inert(asked)}:"
        lines.append(f"- [{note.id} fresh, agent-claimed] {lead}")
        lines += [f"  {_inert_passage(texts[each])}" for each in fresh]
        lines.append(f"  {_CHECKED}: {_places([verdict for each in fresh for verdict in passages[each].verdicts])}.")
    if total > len(passages):
        lines.append(f"  (`cued show {note.id}` has {counted(total - len(passages), 'more passage')}.)")
    return Excerpt("\n".join(lines), state)


def _inert_passage(text: str) -> str:
    """On one line, the lines of a code block would run together, and a comment would swallow those after it."""
    pieces = (
        " ⏎ ".join(piece.strip("\n").split("\n")) if at % 2 else piece for at, piece in enumerate(text.split("```"))
    )
    return inert("```".join(pieces))


def _places(verdicts: Sequence[Verdict]) -> str:
    by_path: dict[str, list[str]] = {}
    for verdict in dict.fromkeys(verdicts):
        ref = parse_ref(verdict.now)
        part = f"{ref.symbol}:{verdict.line}" if ref.symbol else f"from line {verdict.line}"
        was = f", was {verdict.ref}" if verdict.state == "moved" else ""
        by_path.setdefault(ref.path, []).extend([part + was] if ref.symbol or ref.first_line else [])
    every = [f"{path} ({', '.join(parts)})" if parts else path for path, parts in by_path.items()]
    places = [each for at, each in enumerate(every) if not at or len("".join(every[: at + 1])) <= _CHECKED_CHARACTERS]
    places += [f"and {counted(len(every) - len(places), 'more file')}"] * (len(every) > len(places))
    return inert("; ".join(places))


def with_todays_lines(text: str, anchors: Sequence[Anchor], verdicts: Sequence[Verdict]) -> str:
    """Each line number follows the code that stood there, unless that could be more than one thing."""
    shifts = []
    for anchor, verdict in zip(anchors, verdicts, strict=True):
        then = parse_ref(f"{parse_ref(anchor.ref).path}:{anchor.stamps[0].lines}") if anchor.stamps else None
        if then and then.first_line and verdict.line and parse_ref(verdict.now).path == then.path:
            shifts.append((then, verdict.line - then.first_line))
    for cited in reversed([place for place in places_in(text) if isinstance(place, LineCitation) and place.is_certain]):
        ending = "/" + cited.path.removeprefix("./") if cited.path else ""

        def moved(number: re.Match[str], ending: str = ending) -> str:
            line = int(number[0])
            found = {
                by
                for then, by in shifts
                if f"/{then.path}".endswith(ending) and then.first_line <= line <= then.last_line
            }
            return str(line + found.pop()) if len(found) == 1 else number[0]

        text = text[: cited.start] + re.sub(r"\d+", moved, cited.numbers) + text[cited.start + len(cited.numbers) :]
    return text
