"""Observed work in a brief: the handoff, how its checks stand, and what has changed since."""

from collections.abc import Iterator, Sequence

from cued.features.progress.state import Check, WorkState
from cued.features.tasks.branches import describe_move
from cued.recall.lexical import topic_words
from cued.recall.situation import Block
from cued.recall.wording import code, listed, plain, quoted, when
from cued.session.runs import is_filtered, is_routine
from cued.session.work import Work

_MOST_FILES = 12
_MOST_COMMANDS = 6
_OUTCOMES = {
    "passed": "passed",
    "failed": "FAILED",
    "unknown": "ran with an UNKNOWN outcome (exit code not seen)",
}
_REPORTED = "reported no failure, but its outcome is UNKNOWN (exit code not seen)"


def handoff(state: WorkState, work: Work, with_goal: bool = True) -> Block:
    files = listed(list(reversed(work.edits)), _MOST_FILES)
    if work.session == state.session:
        text = f"This session has edited {files}."
    else:
        who = f"A session in {plain(work.client, 40)}" if work.client else "A session"
        ending = "ended its turn" if work.answered else "was cut off before its answer, or is still running"
        text = f"{who} edited {files}, and {ending}."
    if work.commit != work.edit_commit:
        text += f" It then moved HEAD to {work.commit[:7]}."
    if with_goal and work.session != state.session and topic_words(work.goal) and not is_finished(state, work):
        about = "The request that it had already answered" if work.answered else "It was working on"
        text += f" {about} (user-said): {quoted(work.goal)}"
    return Block(
        f"brief:handoff:{work.session}", f"- [handoff, observed {when(work.ended)}] {text}", str(work.last_edit)
    )


def is_finished(state: WorkState, work: Work) -> bool:
    """Whether the request was answered, and its edits then committed or tested. Quoting it could start it again."""
    if not work.answered:
        return False
    tests = [run for run in state.runs if run.invocation.purpose == "test" and run.time >= work.last_edit]
    is_tested = bool(tests) and all(run.invocation.outcome == "passed" for run in tests)
    return is_tested or work.edit_commit != state.head.commit


def checks(state: WorkState) -> Iterator[Block]:
    if state.checks:
        # The files that outdate one check outdate all older ones too, so they are named once.
        first_outdated = next((check for check in state.checks if check.changed), None)
        lines = "".join(f"\n  {describe_check(check, check is first_outdated)}" for check in state.checks)
        text = f"- [checks, observed {when(state.checks[0].run.time)}] {coverage(state)}".rstrip() + lines
        yield Block("brief:checks", text, " ".join(f"{check.run.time}{check.is_current}" for check in state.checks))
    elif state.handoffs:
        yield Block(
            "brief:checks", "- [checks, observed] UNVERIFIED: no test, build, lint or type check was seen to run."
        )


def describe_check(check: Check, with_files: bool = True) -> str:
    run = check.run
    where = f" in {plain(run.invocation.folder)}" if run.invocation.folder != "." and "cd " not in run.command else ""
    result = _REPORTED if run.invocation.reported_success else _OUTCOMES[run.invocation.outcome]
    seen = f"{code(run.command)}{where} {result}"
    prefix = "OUT OF DATE: " if run.invocation.outcome == "passed" else ""
    if check.changed:
        files = f" (changed since: {listed(check.changed, 3)})" if with_files else ""
        return f"{prefix}{seen}, before the last edit{files}."
    if check.doubt:
        return f"{prefix and 'MAY BE '}{prefix}{seen}; {check.doubt}."
    return f"{seen}; no file has changed since."


def coverage(state: WorkState) -> str:
    tests = [run for run in state.runs if run.invocation.purpose == "test"]
    if not tests:
        return "No test run was seen."
    return "The full suite was not seen to run, only selected tests." if all(map(is_filtered, tests)) else ""


def changed_since(state: WorkState) -> list[str]:
    """The files that changed after the last session's last tool call, the latest first."""
    times = state.changes or {}
    return sorted((path for path in times if times[path] > state.works[0].ended), key=lambda path: (-times[path], path))


def repository_changes(state: WorkState) -> Iterator[Block]:
    if not state.works:
        return
    last, paths = state.works[0], changed_since(state)
    move = describe_move(state.workspace, last.commit, state.head)
    parts = [f"HEAD moved ({move})."] * bool(move) + [f"Files changed: {listed(paths)}."] * bool(paths)
    if parts:
        text = f"- [since the last tool call here, observed] {' '.join(parts)}"
        yield Block("brief:changes", text, f"{last.ended} {state.head.commit} {len(paths)}")


def working_commands(works: Sequence[Work]) -> Iterator[Block]:
    """Checks have their own part, so these are the others: set-up, generators, scripts."""
    runs = [run for work in works for run in reversed(work.runs.values()) if run.invocation.outcome == "passed"]
    checked = {run.command for run in runs if run.invocation.purpose}
    commands = dict.fromkeys(code(run.command) for run in runs if not is_routine(run) and run.command not in checked)
    if commands:
        yield Block(
            "brief:commands", f"- [commands that worked, observed] {', '.join(list(commands)[:_MOST_COMMANDS])}"
        )
