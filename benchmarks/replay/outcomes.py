"""What the session did after an injection. The recorded agent never saw it, so this shows need, and not effect."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from benchmarks.replay.outputs import Injection, named_files
from benchmarks.replay.records import EDITING_TOOLS, ROOT, RecordedSession, Step
from cued.workspace.text import count_tokens

_SHOWS_FILES = re.compile(r"(?:^|&&|;)\s*(?:cat|head|tail|sed -n|nl)\s[^|&;>]*")
_QUOTED_COMMAND = re.compile(r"`([a-z./][^`\n]* [^`\n]+)`")
_STEPS_BEFORE, _STEPS_AFTER = 6, 30


class Outcome(NamedTuple):
    news: list[str]  # the files and commands that it named, and that were not yet anywhere in the agent's window
    used: list[str]  # those of the news that the agent opened, edited or ran in the rest of the turn
    files_read: list[str]  # the named files, new or not, that were read in the rest of the turn
    reads: dict[str, int]  # the tokens of that reading, by step, so that no read is counted twice
    is_read_later: bool  # a named file was read in the rest of the session


def outcome_of(session: RecordedSession, injection: Injection) -> Outcome:
    window = "\n".join(_words(step) for step in _window(session.steps, injection.position))
    commands = [command for command in _QUOTED_COMMAND.findall(injection.text) if not command.startswith("cued ")]
    news = [name for name in dict.fromkeys([*injection.files, *commands]) if name not in window]
    turn = [(at, step) for at, step in _rest_of_turn(session.steps, injection.position) if step.is_result]
    read = {at: files for at, step in turn if (files := _read_in(step, injection.files))}
    files_read = sorted({path for files in read.values() for path in files})
    touched = {*files_read, *(step.path for _, step in turn if step.tool in EDITING_TOOLS)}
    touched.update(command for command in commands if any(command in step.command for _, step in turn))
    return Outcome(
        news,
        [name for name in news if name in touched],
        files_read,
        {str(at): count_tokens(session.steps[at].output) for at in read},
        any(_read_in(step, injection.files) for step in session.steps[injection.position + 1 :]),
    )


def surroundings(session: RecordedSession, position: int) -> dict[str, Any]:
    """For a reader who is to judge an injection: the task, the last steps, and what the session did next."""
    steps, agent = session.steps, session.steps[position].agent
    own = [step for step in steps[: position + 1] if step.agent == agent]
    tasks = [step.text for step in own if step.hook in ("UserPromptSubmit", "SubagentStart")]
    later = (step for step in steps[position + 1 :] if not agent or step.agent == agent)
    after = [step for step in later if _is_worth_showing(step)]
    ending = [step for step in after[_STEPS_AFTER:] if step.hook in ("Stop", "SubagentStop")][:1]
    return {
        "task": _short(tasks[-1], 900) if tasks else "",
        "before": [_line(step) for step in own[:-1] if _is_worth_showing(step)][-_STEPS_BEFORE:],
        "moment": _line(steps[position]),
        "after": [_line(step) for step in after[:_STEPS_AFTER] + ending],
    }


def _window(steps: Sequence[Step], position: int) -> Iterator[Step]:
    agent = steps[position].agent
    for step in reversed(steps[: position + 1]):
        if step.agent == agent:
            yield step
            if step.hook == "SessionStart":
                return


def _rest_of_turn(steps: Sequence[Step], position: int) -> Iterator[tuple[int, Step]]:
    """A subagent's turn is its own steps. The main agent's includes those of the subagents that it starts."""
    agent, has_begun = steps[position].agent, steps[position].hook not in ("SessionStart", "Stop")
    for at, step in enumerate(steps[position + 1 :], position + 1):
        if agent and step.agent != agent:
            continue
        if not agent and (step.hook == "Stop" or (step.hook == "UserPromptSubmit" and has_begun)):
            return
        has_begun |= step.hook in ("UserPromptSubmit", "PreToolUse")
        yield at, step


def _read_in(step: Step, files: Sequence[str]) -> list[str]:
    if step.hook != "PostToolUse":
        return []
    if step.tool == "Read":
        return [step.path] if step.path in files else []
    return named_files(" ".join(_SHOWS_FILES.findall(step.command)), files)


def _words(step: Step) -> str:
    return "\n".join([step.text, step.output, *map(str, step.arguments.values())])


def _is_worth_showing(step: Step) -> bool:
    return step.is_result or step.hook in ("UserPromptSubmit", "Stop", "SubagentStart", "SubagentStop", "PostCompact")


def _line(step: Step) -> str:
    who = "(subagent) " if step.agent else ""
    if not step.tool:
        return f"{who}{step.hook}: {_short(step.text, 700)}"
    subject = _short(step.command or step.path or json.dumps(step.arguments, ensure_ascii=False), 160)
    if not step.is_result:
        return f"{who}about to use {step.tool}: {subject}"
    failed = " FAILED" if step.hook == "PostToolUseFailure" else ""
    result = f"{count_tokens(step.output)} tokens" if step.path and not failed else _short(step.output[-1000:], 160)
    return f"{who}{step.tool}{failed}: {subject} -> {result}"


def _short(text: str, length: int) -> str:
    line = " ".join(text.replace(ROOT + "/", "").split())
    return line if len(line) <= length else f"{line[: length * 2 // 3]} … {line[-length // 3 :]}"
