"""A failure as one line for a model or a person."""

from cued.features.failures.records import Failure
from cued.recall.render import inert
from cued.workspace.text import counted, timestamp

_MOST_NAMED = 4
_LONGEST_ERRORS = 260


def render(failure: Failure, lead: str = "") -> str:
    """When it failed, how, and whether and how it was resolved. `lead` says why it comes up now."""
    if failure.status == "abandoned":
        evidence = "user-said" if failure.by == "user" else "agent-claimed"
        return f"- [approach {failure.id} abandoned, {evidence} {_date(failure.last_time)}] {describe(failure)}"
    return f"- [{_label(failure)}] {lead}{describe(failure)}"


def render_fix(failure: Failure) -> str:
    """For a reader who already has the command and the error."""
    return f"- [{_label(failure)}] This is the same error as then. {_resolution(failure)}"


def render_known(failure: Failure, errors: list[str]) -> str:
    """`errors` are those of the run in hand that the earlier one had too."""
    shown = inert("; ".join(errors[:_MOST_NAMED])).rstrip(".") + " …" * (len(errors) > _MOST_NAMED)
    if failure.before_edits:
        then = f"`{inert(failure.command)}` gave this on {_date(failure.first_time)} too, before any edit"
        return f"- [{_label(failure)}] Known to fail: {shown}. {then}. No fix has been seen."
    return f"- [{_label(failure)}] Not new: `{inert(failure.command)}` failed: {shown}. No fix has been seen."


def describe(failure: Failure) -> str:
    if failure.approach:
        where = [f"`{inert(text)}`" for text in (failure.command, *failure.area) if text]
        about = f" ({', '.join(where)})" if where else ""
        return f"Tried and given up{about}: {inert(failure.approach).rstrip('.')}. Why: {inert(failure.why)}"
    times = f" {failure.times} times" if failure.times > 1 else ""
    errors = list(failure.errors)
    while len(errors) > 1 and sum(map(len, errors)) > _LONGEST_ERRORS:
        errors.pop(max(1, len(errors) - 2))  # the last is often the cause, after the names of the tests
    how = ": " + inert("; ".join(errors)).rstrip(".") if errors else ""
    return f"`{inert(failure.command)}` failed{times}{how}. {_resolution(failure)}"


def _label(failure: Failure) -> str:
    place = f" on {inert(failure.branch)}" if failure.branch and failure.status == "open" else ""
    return f"failure {failure.id} {failure.status}, observed {_date(failure.last_time)}{place}"


def _resolution(failure: Failure) -> str:
    if not failure.fix_time:
        return "No fix has been seen."
    when = _date(failure.fix_time)
    steps = [f"editing {_some(failure.fix_edits)}"] if failure.fix_edits else []
    steps += [f"running {_some(tuple(f'`{c}`' for c in failure.fix_commands))}"] if failure.fix_commands else []
    after = f" after {' and '.join(steps)}" if steps else ""
    result = "passed" if failure.fix_passed else "reported no failure (exit code not seen)"
    if failure.fix_instead:
        text = f"`{inert(failure.fix_instead)}` {result} instead on {when}{after}."
    else:
        text = f"It {result} on {when}{after}."
    return text + (" It has failed again since." if failure.status == "open" else "")


def _some(items: tuple[str, ...]) -> str:
    more = f" and {counted(len(items) - _MOST_NAMED, 'other')}" if len(items) > _MOST_NAMED else ""
    return inert(", ".join(items[-_MOST_NAMED:])) + more


def _date(moment: float) -> str:
    return timestamp(moment)[:10]
