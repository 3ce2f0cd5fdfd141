"""Observed work in a brief: the handoff, what its agent said was left, how its checks stand, and what has changed."""

from collections.abc import Iterator

from cued.features.progress.handoffs import Handoff
from cued.features.progress.sightings import END
from cued.features.progress.state import CheckedRun, WorkState
from cued.features.tasks.branches import describe_move
from cued.recall.situation import Block
from cued.recall.wording import code, listed, plain, quoted, when
from cued.session.runs import Run, is_routine
from cued.session.work import Work
from cued.shell.selection import unfiltered
from cued.workspace.text import counted

_MOST_FILES = 8
_MOST_COMMANDS = 6
_MOST_PLAN_STEPS = 10
_OUTCOMES = {
    "passed": "passed",
    "failed": "FAILED",
    "unknown": "ran with an UNKNOWN outcome (exit code not seen)",
}


def pointer(state: WorkState, handoff: Handoff) -> Block:
    """All that a session hears of unfinished work until it shows that it means to take it up."""
    work, files = handoff.work, state.uncommitted(handoff)
    steps = len(work.words.steps) or len(work.open_plan)
    parts = [f"left {counted(steps, 'step')} open"] if steps else []
    parts += [f"edited {listed(files, 2)}{' (uncommitted)' * _knows_commits(state)}"] if files else []
    text = f"- [handoff] The last session{_on(work)} {' and '.join(parts)}; `cued resume` has the rest."
    return Block(f"brief:pointer:{work.session}", text)


def handoff_block(state: WorkState, handoff: Handoff, with_goal: bool = True) -> Iterator[Block]:
    work, is_own = handoff.work, handoff is state.own
    uncommitted, committed = state.uncommitted(handoff), state.committed(handoff)
    if not (uncommitted or committed or committed is None or work.has_steps_left):
        return  # it was all undone
    who = "This session" if is_own else f"A session{f' in {plain(work.client, 40)}' * bool(work.client)}{_on(work)}"
    did = (
        [f"edited {listed(uncommitted, _MOST_FILES)}{' (uncommitted)' * _knows_commits(state)}"] if uncommitted else []
    )
    if others := [path for path in committed or () if path not in uncommitted]:
        did.append(f"changed {listed(others, _MOST_FILES - 3 * len(did))} (now committed)")
    if not did:
        did = [
            "edited files" if committed is None else "has no edit left in the tree" if work.edits else "made no edit"
        ]
    if not is_own:
        did.append("ended its turn" if work.answered else "was cut off before its answer, or is still running")
    text = f"{who} {', and '.join(did)}."
    if state.tree is None:
        text += " The files could not be looked at."
    if with_goal and not is_own and (request := open_request(state, handoff)):
        text += f" The request (user-said): {quoted(request)}"
    yield Block(f"brief:handoff:{work.session}", f"- [handoff, observed {when(work.ended)}] {text}", str(work.acted))


def open_request(state: WorkState, handoff: Handoff) -> str:
    """Empty once the request was dealt with, since quoting it could start it again."""
    work = handoff.work
    if work.answered and not (work.has_steps_left or (work.words.question and state.is_unfinished(handoff))):
        return ""
    earlier = state.recent[state.recent.index(handoff) :] if handoff in state.recent else [handoff]
    # A session that was only told to continue worked on the request before it.
    return next((each.work.goal for each in earlier if each.work.goal and each.kind == "edited"), "")


def last_words(work: Work, with_ending: bool = True) -> Iterator[Block]:
    steps, question, rejected, ending = work.words
    parts = (
        ["Left to do: " + " ".join(f"{n}. {quoted(step, 1100)}" for n, step in enumerate(steps, 1))] if steps else []
    )
    parts += [f"Its answer ended: {quoted(ending, 600)}"] if ending and with_ending and work.answered else []
    parts += [f"It asked: {quoted(question)}"] if question and work.answered and question not in "".join(parts) else []
    parts += [f"Ruled out: {', '.join(map(quoted, rejected))}"] if rejected else []
    if parts:
        label = "last words, agent-claimed" + ("" if work.answered else ", from before its last changes")
        yield Block(f"brief:words:{work.session}", f"- [{label}] {' '.join(parts)}", str(work.acted))


def to_do_list(work: Work) -> Iterator[Block]:
    if left := work.open_plan:
        shown = [f"{quoted(step.text, 160)}{' (begun)' * (step.status == 'doing')}" for step in left[:_MOST_PLAN_STEPS]]
        done = sum(step.status == "done" for step in work.plan)
        text = f"{done} of {done + len(left)} ticked off. Open: {', '.join(shown)}{' …' * (len(left) > len(shown))}"
        yield Block(f"brief:plan:{work.session}", f"- [its to-do list, agent-claimed] {text}", f"{done} {len(left)}")


def open_question(work: Work) -> Block:
    request = f" Its request (user-said): {quoted(work.goal)}" if work.goal else ""
    text = f"The last session made no edit.{request} Its answer ended: {quoted(work.words.ending, 600)}"
    return Block(f"brief:question:{work.session}", f"- [last words, agent-claimed] {text}")


def checks(state: WorkState) -> Iterator[Block]:
    if state.checks:
        # The files that outdate one check outdate all older ones too, so they are named once.
        first_outdated = next((check for check in state.checks if check.changed), None)
        lines = "".join(f"\n  {describe_check(check, check is first_outdated)}" for check in state.checks)
        text = f"- [checks, observed {when(state.checks[0].run.time)}] {coverage(state)}".rstrip() + lines
        yield Block("brief:checks", text, " ".join(f"{check.run.time}{check.is_current}" for check in state.checks))


def describe_check(check: CheckedRun, with_files: bool = True) -> str:
    run = check.run
    where = f" in {plain(run.invocation.folder)}" if run.invocation.folder != "." and "cd " not in run.command else ""
    result = _OUTCOMES[run.invocation.outcome]
    if run.invocation.reported_success:
        result = "reported no failure (exit code not seen)"
    elif run.invocation.outcome == "failed" and run.failed_at_first:
        result = "was already failing before the session's first edit"
    seen = f"{code(run.command)}{where} {result}"
    prefix = "OUT OF DATE: " if run.invocation.outcome == "passed" or run.invocation.reported_success else ""
    if check.changed:
        files = f" (changed since: {listed(check.changed, 3)})" if with_files else ""
        order = ". It has not run since the last edit" if run.failed_at_first else ", before the last edit"
        return f"{prefix}{seen}{order}{files}."
    if check.doubt:
        return f"{prefix and 'MAY BE '}{prefix}{seen}; {check.doubt}."
    return f"{seen}; no file has changed since."


def coverage(state: WorkState) -> str:
    tests = [run.invocation.words for run in state.runs if run.invocation.purpose == "test"]
    is_partial = tests and all(unfiltered(words) != words for words in tests) and not any(map(may_check, state.runs))
    return "The full suite was not seen to run, only selected tests." if is_partial else ""


def may_check(run: Run) -> bool:
    """Whether a command that was not recognised as a test could have been one."""
    is_hook = run.invocation.words[0] == "git" and {"commit", "push"}.intersection(run.invocation.words)
    return bool(is_hook) or not (is_routine(run) or run.invocation.purpose == "test")


def changed_since(state: WorkState) -> list[str]:
    """The files that are not as the last session left them."""
    last = next((each for each in state.recent if END in each.trees and each is not state.own), None)
    return (last and state.changed_since(last, END)) or []


def repository_changes(state: WorkState) -> Iterator[Block]:
    if not state.works or state.own:
        return
    last, paths = state.works[0], changed_since(state)
    move = describe_move(state.workspace, last.commit, state.head)
    parts = [f"HEAD moved ({move})."] * bool(move) + [f"Files changed: {listed(paths, 5)}."] * bool(paths)
    if parts:
        text = f"- [since that session, observed] {' '.join(parts)}"
        yield Block("brief:changes", text, f"{last.ended} {state.head.commit} {len(paths)}")


def working_commands(work: Work) -> Iterator[Block]:
    """Checks have their own part, so these are the others: set-up, generators, scripts."""
    runs = [run for run in reversed(work.runs.values()) if run.invocation.outcome == "passed"]
    checked = {run.command for run in runs if run.invocation.purpose}
    commands = dict.fromkeys(code(run.command) for run in runs if not is_routine(run) and run.command not in checked)
    if commands:
        shown = ", ".join(list(commands)[:_MOST_COMMANDS])
        yield Block("brief:commands", f"- [commands that worked, observed] {shown}")


def _knows_commits(state: WorkState) -> bool:
    return state.tree is not None and bool(state.workspace.git_dir)


def _on(work: Work) -> str:
    return f" on {plain(work.branch, 80)}" if work.branch else ""
