"""Recording that a command failed, and what then made it work."""

import re
from functools import partial

from cued.features.failures.changes import changes_between, worktree_of
from cued.features.failures.names import having, key, record_names
from cued.features.failures.records import LONGEST_COMMAND, Failure, load, update
from cued.features.failures.runs import Run, covers, stands_in_for
from cued.features.failures.signatures import Signature, files_among
from cued.recall.situation import Situation
from cued.workspace.git import head
from cued.workspace.redaction import excerpt

_MOST_CALLS = 60
_MOST_SESSIONS = 10
_MOST_STEPS = 30  # edits or commands in one fix
_SOON = 600  # seconds within which another command counts as a second try


def failure_id(run: Run, signature: Signature) -> str:
    # A long fraction is a random draw or a measured time, and differs on every run.
    return key("failure", run.key, *sorted(re.sub(r"\d+\.\d{6,}", "N", error) for error in signature.errors))


def error_keys(signature: Signature) -> list[str]:
    return [key("error", error) for error in signature.telling]


def record_failure(situation: Situation, run: Run, signature: Signature) -> None:
    workspace, event, call = situation.workspace, situation.event, _call_mark(situation)
    keys = (failure_id(run, signature), run.key, run.program_key, *error_keys(signature))
    words = tuple(excerpt(" ".join(run.words), LONGEST_COMMAND).split())
    latest = Failure(
        keys,
        command=excerpt(run.command, LONGEST_COMMAND),
        words=words,
        folder=excerpt(run.folder, LONGEST_COMMAND),
        purpose=run.purpose,
        errors=signature.errors,
        setup=signature.setup,
        area=signature.files or files_among(list(words[1:]))[:5],
        last_time=event.time,
        client=event.client,
        branch=head(workspace).branch,
        worktree=worktree_of(workspace),
    )
    # A record that is damaged or too new is left alone; `cued doctor` names it.
    names = having(record_names(workspace), {keys[0]})
    if len(load(workspace, names)) == len(names):
        update(workspace, Failure(keys), lambda known: _failed_again(known, latest, call, event.session))


def record_success(situation: Situation, run: Run, candidates: list[Failure], last_failed: str) -> list[Failure]:
    """Resolve what this run shows to be mended. `last_failed` is the id of the agent's own latest failure."""
    resolved = []
    for failure in candidates:
        fixed = _fixed(situation, run, failure, failure.id == last_failed)
        if fixed is None:
            continue
        changed = update(situation.workspace, failure, partial(_unless_changed, failure, fixed))
        if changed and failure.status == "open":
            resolved.append(changed)
    return resolved


def _unless_changed(old: Failure, new: Failure, current: Failure) -> Failure:
    """Another process may have seen it fail in the meantime."""
    return new if current == old else current


def _failed_again(known: Failure, latest: Failure, call: str, session: str) -> Failure:
    too_old = latest.last_time <= known.last_time and (known.status == "forgotten" or len(known.calls) >= _MOST_CALLS)
    if call in known.calls or too_old:
        return known
    counted = known._replace(
        times=known.times + 1,
        first_time=min(known.first_time or latest.last_time, latest.last_time),
        calls=(*known.calls, call)[-_MOST_CALLS:],
        sessions=(*(other for other in known.sessions if other != session), session)[-_MOST_SESSIONS:],
    )
    if latest.last_time < max(known.last_time, known.fix_time):
        return counted
    fields = ("command", "words", "folder", "purpose", "errors", "setup", "area", "last_time", "client", "branch")
    counted = counted._replace(**{name: getattr(latest, name) for name in (*fields, "worktree")})
    # A command that is known to need another form has not become an open problem again.
    stays = known.status == "dismissed" or (known.fix_instead != "" and known.fix_instead != latest.command)
    return counted._replace(status=known.status if stays else "open", settled=False)


def _fixed(situation: Situation, run: Run, failure: Failure, is_last: bool) -> Failure | None:
    workspace, event, call = situation.workspace, situation.event, _call_mark(situation)
    if event.time < failure.last_time or call in failure.calls:
        return None
    covered = covers(run, failure)
    if failure.status != "open":
        return _confirmed(situation, run, failure) if covered else None
    if not covered and not (is_last and event.time - failure.last_time < _SOON and stands_in_for(run, failure)):
        return None
    edits, commands = changes_between(workspace, failure.last_time, event.time)
    command = excerpt(run.command, LONGEST_COMMAND)
    commands = [other for other in commands if not command.endswith(other) and not failure.command.endswith(other)]
    elsewhere = (failure.branch, failure.worktree) != (head(workspace).branch, worktree_of(workspace))
    if (elsewhere and not edits) or _is_stashed(situation, commands) or (edits and not covered):
        return None  # it passed on other code, or there is no telling what helped
    rewrapped = run.key in failure.keys and run.start_of(command) != run.start_of(failure.command)
    instead = not edits and (rewrapped or not covered)
    return failure._replace(
        status="resolved" if run.outcome == "passed" else "cleared",
        calls=(*failure.calls, call)[-_MOST_CALLS:],
        fix_time=event.time,
        fix_session=event.session,
        fix_edits=tuple(edits[-_MOST_STEPS:]),
        fix_commands=tuple(commands[-_MOST_STEPS:]),
        fix_instead=command if instead else "",
        fix_passed=run.outcome == "passed",
    )


def _confirmed(situation: Situation, run: Run, failure: Failure) -> Failure | None:
    """A fixed failure whose command has gone well once more."""
    if failure.status not in ("resolved", "cleared") or situation.event.time < failure.fix_time:
        return None
    if failure.fix_instead and excerpt(run.command, LONGEST_COMMAND) != failure.command:
        return None
    better = failure._replace(settled=failure.settled or situation.event.session != failure.fix_session)
    if run.outcome == "passed" and not failure.fix_passed:
        edits, _ = changes_between(situation.workspace, failure.fix_time, situation.event.time)
        better = better if edits else better._replace(status="resolved", fix_passed=True)
    return None if better == failure else better


def _is_stashed(situation: Situation, commands: list[str]) -> bool:
    """Whether the work was put aside for this run, to see how the code did without it."""
    if any(
        i.words[:2] == ("git", "stash") and not {"pop", "apply"} & set(i.words) for i in situation.activity.invocations
    ):
        return True
    stashes = [command.split() for command in commands if command.startswith("git stash")]
    return bool(stashes) and not {"pop", "apply"} & set(stashes[-1])


def _call_mark(situation: Situation) -> str:
    """The same for one tool call, whether it is seen live or in a transcript."""
    event = situation.event
    return key("call", event.session, (event.call and event.call.id) or repr(event.time))
