"""Recording that a command failed, and what then made it work."""

import os
import re
import time
from functools import partial

from cued.features.failures.attempts import Attempt, covers, stands_in_for
from cued.features.failures.names import having, key, record_names, session_key
from cued.features.failures.records import LONGEST_COMMAND, Failure, load, update
from cued.recall.situation import Situation
from cued.workspace.git import head
from cued.workspace.lean.typing import TYPE_CHECKING
from cued.workspace.redaction import excerpt, secrets_in, without_known

if TYPE_CHECKING:
    from cued.features.failures.signatures import Signature

_MOST_CALLS = 60
_MOST_SESSIONS = 10
_MOST_STEPS = 30  # edits or commands in one fix
_SOON = 8  # tool calls within which another command counts as a second try
_LIVE_SECONDS = 600


def window_key(situation: Situation) -> str:
    return key("window", situation.event.session, situation.event.agent, str(situation.ledger.window))


def record_failure(situation: Situation, attempt: Attempt, signature: "Signature") -> None:
    workspace, event, works = situation.workspace, situation.event, situation.fold.works
    # A long fraction is a random draw or a measured time, and differs on every run.
    identity = key("failure", attempt.key, *sorted(re.sub(r"\d+\.\d{6,}", "N", error) for error in signature.errors))
    errors = [key("error", error) for error in signature.telling]
    words = tuple(_storable(situation, " ".join(attempt.words)).split())
    latest = Failure(
        (identity, attempt.key, attempt.program_key, session_key(event.session), *errors),
        command=_storable(situation, attempt.command),
        words=words,
        folder=excerpt(attempt.folder, LONGEST_COMMAND),
        purpose=attempt.purpose,
        errors=signature.errors,
        setup=signature.setup,
        area=signature.files or tuple(word.partition(":")[0] for word in words[1:] if os.path.splitext(word)[1])[:5],
        last_time=event.time,
        sessions=(event.session,),
        step=works.step,
        windows=(window_key(situation),),
        before_edits=works.step > 0 and not works.edits_since(0),
        client=event.client,
        branch=head(workspace).branch,
        worktree=os.path.basename(workspace.git_dir),
        calls=(_call_mark(situation),),
    )
    # A record that is damaged or too new is left alone; `cued doctor` names it.
    names = having(record_names(workspace), {identity})
    if len(load(workspace, names)) == len(names):
        update(workspace, Failure(latest.keys), lambda known: _failed_again(known, latest, _is_live(situation)))


def record_success(situation: Situation, attempt: Attempt, candidates: list[Failure]) -> None:
    """Resolve what this run shows to be mended."""
    ours = [f for f in candidates if f.status == "open" and f.sessions[-1:] == (situation.event.session,)]
    last = max(ours, key=lambda failure: failure.step, default=None)
    for failure in candidates:
        if fixed := _fixed(situation, attempt, failure, failure is last):
            update(situation.workspace, failure, partial(_unless_changed, failure, fixed))


def _unless_changed(old: Failure, new: Failure, current: Failure) -> Failure:
    """Another process may have seen it fail in the meantime."""
    return new if current == old else current


def _failed_again(known: Failure, latest: Failure, is_live: bool) -> Failure:
    is_full = known.status == "forgotten" or len(known.calls) >= _MOST_CALLS
    if latest.calls[0] in known.calls or (is_full and not is_live and latest.last_time <= known.last_time):
        return known
    counted = known._replace(
        times=known.times + 1,
        first_time=min(known.first_time or latest.last_time, latest.last_time),
        calls=(*known.calls, *latest.calls)[-_MOST_CALLS:],
        sessions=(*(other for other in known.sessions if other not in latest.sessions), *latest.sessions)[
            -_MOST_SESSIONS:
        ],
        windows=tuple(dict.fromkeys((*known.windows, *latest.windows)))[-_MOST_SESSIONS:],
    )
    if not is_live and latest.last_time < max(known.last_time, known.fix_time):
        return counted
    fields = ("keys", "command", "words", "folder", "purpose", "errors", "setup", "area", "last_time", "step", "client")
    counted = counted._replace(**{name: getattr(latest, name) for name in (*fields, "branch", "worktree")})
    # A command that is known to need another form has not become an open problem again.
    stays = known.status == "dismissed" or (known.fix_instead != "" and known.fix_instead != latest.command)
    before_edits = known.before_edits if known.times and known.status == "open" else latest.before_edits
    return counted._replace(status=known.status if stays else "open", settled=False, before_edits=before_edits)


def _fixed(situation: Situation, attempt: Attempt, failure: Failure, is_last: bool) -> Failure | None:
    workspace, event, call = situation.workspace, situation.event, _call_mark(situation)
    if call in failure.calls or (event.time < max(failure.last_time, failure.fix_time) and not _is_live(situation)):
        return None
    covered = covers(attempt, failure)
    if failure.status != "open":
        return _confirmed(situation, attempt, failure) if covered else None
    if not covered and not (is_last and stands_in_for(attempt, failure) and _is_soon(situation, failure)):
        return None
    from cued.features.failures.fixes import is_stashed, since  # few runs mend anything

    edits, commands = since(situation, failure)
    command = _storable(situation, attempt.command)
    commands = [other for other in commands if not command.endswith(other) and not failure.command.endswith(other)]
    elsewhere = (failure.branch, failure.worktree) != (head(workspace).branch, os.path.basename(workspace.git_dir))
    rewrapped = attempt.key in failure.keys and attempt.start_of(command) != attempt.start_of(failure.command)
    is_other_form = rewrapped or not covered
    # A program that could not even start is not mended by an edit, and works no better on another branch.
    is_about_starting = failure.setup and is_other_form
    if not is_about_starting and (
        (elsewhere and not edits) or is_stashed(situation, commands) or (edits and not covered)
    ):
        return None  # it passed on other code, or there is no telling what helped
    instead = is_about_starting or (is_other_form and not edits)
    is_witnessed = failure.sessions[-1:] == (event.session,)  # or this session's edits may have nothing to do with it
    return failure._replace(
        status="resolved" if attempt.outcome == "passed" else "cleared",
        calls=(*failure.calls, call)[-_MOST_CALLS:],
        fix_time=event.time,
        fix_session=event.session,
        fix_edits=() if instead or not (is_witnessed or len(edits) == 1) else tuple(edits[-_MOST_STEPS:]),
        fix_commands=tuple(commands[-_MOST_STEPS:]),
        fix_instead=command if instead else "",
        fix_passed=attempt.outcome == "passed",
    )


def _confirmed(situation: Situation, attempt: Attempt, failure: Failure) -> Failure | None:
    """A fixed failure whose command has gone well once more."""
    if failure.status not in ("resolved", "cleared"):
        return None
    if failure.fix_instead and _storable(situation, attempt.command) != failure.command:
        return None
    better = failure._replace(settled=failure.settled or situation.event.session != failure.fix_session)
    if attempt.outcome == "passed" and not failure.fix_passed:
        works = situation.fold.works.works.values()
        if not any(work.last_edit > failure.fix_time for work in works):
            better = better._replace(status="resolved", fix_passed=True)
    return None if better == failure else better


def _is_soon(situation: Situation, failure: Failure) -> bool:
    return situation.fold.works.step - failure.step <= _SOON


def _is_live(situation: Situation) -> bool:
    """A hook's event is the latest whatever its time says. One from a transcript may be older than the record."""
    return not situation.is_late and abs(time.time() - situation.event.time) < _LIVE_SECONDS


def _storable(situation: Situation, text: str) -> str:
    """A word can lose what marks it as a secret once its command is taken apart."""
    known = secrets_in(situation.event.call.command) if situation.event.call else {}
    return excerpt(without_known(text, known), LONGEST_COMMAND)


def _call_mark(situation: Situation) -> str:
    """The same for one tool call, whether it is seen live or in a transcript."""
    event = situation.event
    return key("call", event.session, (event.call and event.call.id) or repr(event.time))
