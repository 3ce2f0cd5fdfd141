"""What a command's exit code and output show about each program in it."""

from cued.shell.arguments import program_of
from cued.shell.checks import Checks
from cued.shell.steps import ELSEWHERE, Plan, ShellStep
from cued.workspace.activity import Outcome

_INTERRUPTED = (124, 130, 137, 141, 143)  # a timeout, or a signal from outside
_NO_FOLDER = ("No such file or directory", "no such file or directory", "can't cd to", "Not a directory")


def step_outcomes(plan: Plan, exit_code: int | None, output: str, checks: Checks) -> list[Outcome]:
    steps = plan.steps
    outcomes: list[Outcome] = ["unknown"] * len(steps)
    if exit_code == 0:
        for at in plan.status.proven:
            outcomes[at] = "passed"
    if exit_code is not None and _was_interrupted(exit_code):
        return outcomes
    failed = _plainly_failed(steps, outcomes, output, checks)
    if exit_code and not failed & plan.status.suspects and ELSEWHERE not in plan.status.suspects:
        suspects = _suspects(plan, failed)
        if len(suspects) == 1 and not _is_answer(steps[suspects[0]], exit_code):
            failed.add(suspects[0])
    for at in failed:
        for earlier in steps[at].requires:
            outcomes[earlier] = "passed"
    return ["failed" if at in failed else outcome for at, outcome in enumerate(outcomes)]


def overall(plan: Plan, outcomes: list[Outcome], checks: list[int], exit_code: int | None) -> Outcome:
    """The outcome of the whole command. `checks` are the steps that test, build, lint or type-check."""
    if "failed" in outcomes:
        return "failed"
    if exit_code == 0:
        work = checks or [at for at, step in enumerate(plan.steps) if _is_work(step)]
        proven = plan.status.proven and all(outcomes[at] == "passed" for at in work)
        return "passed" if proven else "unknown"
    if exit_code is None or _was_interrupted(exit_code):
        return "unknown"
    suspects = range(len(plan.steps)) if ELSEWHERE in plan.status.suspects else _suspects(plan, set())
    return "unknown" if any(_is_answer(plan.steps[at], exit_code) for at in suspects) else "failed"


def _plainly_failed(steps: list[ShellStep], outcomes: list[Outcome], output: str, checks: Checks) -> set[int]:
    """The steps whose failure is there to read in the output."""
    if not output:
        return set()
    undecided = [at for at, step in enumerate(steps) if outcomes[at] == "unknown" and step.words]
    lost = [at for at in undecided if steps[at].words[0] == "cd" and _has_no_folder(steps[at], output)]
    missing = [at for at in undecided if f"{steps[at].words[0]}: command not found" in output[-2000:]]
    return {*lost[:1], *missing[:1], *checks.failed(set(undecided))}


def _has_no_folder(step: ShellStep, output: str) -> bool:
    lines = output[:2000].splitlines()
    return any("cd:" in line and step.words[-1] in line and any(m in line for m in _NO_FOLDER) for line in lines)


def _suspects(plan: Plan, failed: set[int]) -> list[int]:
    """The steps that may have given the command its exit code."""
    named = [at for at in sorted(plan.status.suspects) if at != ELSEWHERE and plan.steps[at].words]
    ran = [at for at in named if not plan.steps[at].requires & failed]
    return [at for at in ran if _is_work(plan.steps[at])] or ran


def _is_work(step: ShellStep) -> bool:
    return bool(step.words) and program_of(step.words).role != "scaffolding"


def _is_answer(step: ShellStep, exit_code: int) -> bool:
    # xargs turns its program's 1 into 123.
    return exit_code in (1, 123) and bool(step.words) and program_of(step.words).answers


def _was_interrupted(exit_code: int) -> bool:
    return exit_code < 0 or exit_code in _INTERRUPTED
