"""What the user can do about the figures, the most useful first."""

import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cued.code.anchors import parse_ref
from cued.features.report.measure import UsageReport
from cued.features.report.questions import RepeatedQuestion
from cued.notes.judged import DOUBTFUL, WITHDRAWN, JudgedNote
from cued.notes.note import CONCLUSION, KINDS
from cued.recall.staleness import needs_review
from cued.workspace.text import counted, one_line, shortened

_MOST_QUESTIONS = 2
# Below these, acting would cost the user more than it spares.
_FEWEST_REREADS, _FEWEST_TOKENS, _FEWEST_DELIVERIES, _FEWEST_SESSIONS = 3, 2000, 10, 10
_LONGEST_PATH = 120
_SET_UP = "Run `cued init`, then `cued import`, to keep those sessions' answers for the next one."


class Advice(NamedTuple):
    finding: str
    action: str  # commands stand between backticks


def advise(report: UsageReport, is_set_up: bool) -> list[Advice]:
    questions = report.questions.repeated()[:_MOST_QUESTIONS]
    found = [Advice(_explored_again(each), _for_question(each, report.notes, is_set_up)) for each in questions]
    if not is_set_up and not found and (tokens := report.discovery.total.tokens["across_sessions"]):
        finding = f"Sessions spent {counted(tokens, 'token')} on what an earlier one had found."
        found.append(Advice(finding, _SET_UP))
    found += _stale_notes(report.notes)
    if is_set_up:
        found += _reread_file(report, {path for each in questions for path in each.files})
    return [*found, *_cost(report)]


def _explored_again(repeated: RepeatedQuestion) -> str:
    again = counted(repeated.tokens, "token")
    return f"“{repeated.question}” was explored in {repeated.sessions:,} sessions, which read {again} over again."


def _for_question(repeated: RepeatedQuestion, notes: Sequence[JudgedNote], is_set_up: bool) -> str:
    if not is_set_up:
        return _SET_UP
    conclusions = [each for each in notes if each.stored.note.kind == CONCLUSION]
    if sent := [each.stored.note.id for each in conclusions if each.stored.note.id in repeated.notes]:
        return (
            f"The last agent was given an earlier answer and read on. See what it lacks with `cued show {sent[0]}`, "
            "and save the rest with `cued remember`."
        )
    kept = [each for each in conclusions if each.state not in (*DOUBTFUL, *WITHDRAWN) and _answers(each, repeated)]
    if kept:
        return f"An answer is kept for next time. Check it with `cued show {kept[-1].stored.note.id}`."
    return f'Save the answer with `cued remember "ANSWER"{_anchor_option(repeated.files)}`.'


def _answers(conclusion: JudgedNote, repeated: RepeatedQuestion) -> bool:
    return one_line(conclusion.stored.note.question).startswith(repeated.question.removesuffix("…"))


def _anchor_option(paths: Sequence[str]) -> str:
    """A file's name is the repository's text, so an odd one is never put into a command."""
    plain = (path for path in paths if path.isprintable() and "`" not in path and len(path) <= _LONGEST_PATH)
    return next((f" --anchor {shlex.quote(path)}" for path in plain), "")


def _stale_notes(notes: Sequence[JudgedNote]) -> Iterator[Advice]:
    if count := sum(map(needs_review, notes)):
        finding = f"The code behind {counted(count, 'note')} has changed, so agents get a warning in place of a fact."
        yield Advice(finding, "Confirm or retire each with `cued review`.")


def _reread_file(report: UsageReport, named: set[str]) -> Iterator[Advice]:
    live = (each.stored.note for each in report.notes if each.state not in WITHDRAWN)
    covered = {
        parse_ref(anchor.ref).path for note in live if note.kind in (*KINDS, CONCLUSION) for anchor in note.anchors
    }
    for path, tokens in report.questions.reread_tokens.most_common():
        rereads = report.questions.rereads[path]
        if tokens >= _FEWEST_TOKENS and rereads >= _FEWEST_REREADS and path not in covered | named:
            name = shortened(path, _LONGEST_PATH)
            yield Advice(
                f"{name} was read again unchanged {rereads:,} times in later sessions, with no edit to it, "
                f"for {counted(tokens, 'token')}.",
                f'If they all need the same fact, save it with `cued remember "FACT"{_anchor_option([path])}`.',
            )
            return


def _cost(report: UsageReport) -> Iterator[Advice]:
    deliveries, saving = report.deliveries, report.saving
    if not deliveries or not saving:
        return
    optional = {each.stored.note.id for each in report.notes if _is_optional(each)}
    for key, tokens in deliveries.tokens_by_note.most_common():
        count = deliveries.by_note[key]
        if (
            key in optional
            and not report.savings.uses[key]
            and count >= _FEWEST_DELIVERIES
            and tokens >= _FEWEST_TOKENS
        ):
            finding = f"Note {key} cost {counted(tokens, 'token')} in {count:,} deliveries, and no answer drew on it."
            yield Advice(finding, f"Read it with `cued show {key}`. If it does not help, run `cued forget {key}`.")
            break
    if saving.net_tokens < -_FEWEST_TOKENS and len(report.sessions.records) >= _FEWEST_SESSIONS and not report.holdout:
        finding = f"cued injected {counted(-saving.net_tokens, 'token')} more than it was seen to save."
        yield Advice(finding, "To measure its whole effect, set `holdout = 0.2` in .git/cued/config.toml.")


def _is_optional(judged: JudgedNote) -> bool:
    """A rule works by being followed, which no answer shows."""
    note = judged.stored.note
    return note.kind != "directive" and not note.guard and judged.state not in WITHDRAWN
