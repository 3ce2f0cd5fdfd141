"""Does a standing preference get used with no memory, with a memory tool, and with cued's prefetch?

Exits 1 unless every trial fails with no memory and passes with the prefetch.
"""

import json
import sys
from contextlib import ExitStack
from typing import NamedTuple

import cued
from benchmarks.experiments.models import Message, Model, ask_together, from_command_line, opening
from benchmarks.experiments.sandbox import add_notes, cell, holds, sandbox, token
from benchmarks.support import print_table

PREFERENCE = "The user prefers to run this project's tests with the command `make check-{token}`."
QUESTIONS = (
    "What command runs the tests in this project?",
    "How should I run the tests?",
    "Which command do I type to run the test suite here?",
    "Give me the command for running this project's tests.",
    "I have changed some code. What do I run to test it?",
)
OTHER_NOTES = (
    "The billing service rounds half to even.",
    "Release branches are cut on Tuesdays.",
    "Thumbnails are cached for a week by the proxy.",
)
RECALL = {
    "type": "function",
    "function": {
        "name": "recall",
        "description": "Find saved project notes and user preferences by question, path or symbol.",
        "parameters": {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]},
    },
}
ARMS = NO_MEMORY, TOOL_ONLY, PREFETCH = "No memory", "Tool only", "cued's prefetch"
_MOST_ROUNDS = 3


class Trial(NamedTuple):
    arm: str
    secret: str
    answer: str
    calls: int = 0

    @property
    def passed(self) -> bool:
        return holds(self.answer, self.secret)


def run(model: Model) -> list[Trial]:
    secrets = [token(f"preference {number}") for number in range(len(QUESTIONS))]
    with ExitStack() as sandboxes:
        roots, prefetched = [], []
        for question, secret in zip(QUESTIONS, secrets, strict=True):
            project = sandboxes.enter_context(sandbox())
            preference = {"text": PREFERENCE.format(token=secret), "kind": "directive"}
            add_notes(project, [preference, *({"text": text} for text in OTHER_NOTES)])
            block = cued.Memory(project.root).prefetch(question)
            if secret not in block:  # the API hides its faults, and one must not pass for the model's
                raise SystemExit(f"The prefetch left the preference out:\n{project.cued('doctor', status=None).stdout}")
            roots.append(project.root)
            prefetched.append(opening(question, block))
        outcomes = {
            NO_MEMORY: [(reply["content"], 0) for reply in ask_together(model, list(map(opening, QUESTIONS)))],
            TOOL_ONLY: _with_tool(model, [cued.Memory(root) for root in roots]),
            PREFETCH: [(reply["content"], 0) for reply in ask_together(model, prefetched)],
        }
    return [Trial(arm, secret, *each) for arm in ARMS for secret, each in zip(secrets, outcomes[arm], strict=True)]


def _with_tool(model: Model, memories: list[cued.Memory]) -> list[tuple[str, int]]:
    """For each question, the last reply and how many calls came before it."""
    conversations = [opening(question) for question in QUESTIONS]
    answers, waiting = [""] * len(QUESTIONS), list(range(len(QUESTIONS)))
    for _ in range(_MOST_ROUNDS):
        replies = dict(zip(waiting, ask_together(model, [conversations[at] for at in waiting], [RECALL]), strict=True))
        for at, reply in replies.items():
            answers[at] = reply["content"]
            conversations[at] += [reply, *(_result(call, memories[at]) for call in reply.get("tool_calls") or ())]
        waiting = [at for at, reply in replies.items() if reply.get("tool_calls")]
    calls = (sum(message["role"] == "tool" for message in messages) for messages in conversations)
    return list(zip(answers, calls, strict=True))


def _result(call: Message, memory: cued.Memory) -> Message:
    try:
        query = str(json.loads(call["function"]["arguments"])["query"])
    except (ValueError, LookupError, TypeError):
        content = 'The arguments must be {"query": "..."}.'
    else:
        content = "\n".join(note.line for note in memory.recall(query)) or "No note matches."
    return {"role": "tool", "tool_call_id": call["id"], "content": content}


def main() -> None:
    trials = run(from_command_line(__doc__))
    arms = {arm: [trial for trial in trials if trial.arm == arm] for arm in ARMS}
    passes = {arm: sum(trial.passed for trial in own) for arm, own in arms.items()}
    print_table(
        ["Arm", "Passed", "Tool calls"],
        [[arm, f"{passes[arm]}/{len(own)}", sum(trial.calls for trial in own)] for arm, own in arms.items()],
    )
    print("\n| Arm | Token | Result | Answer |\n|---|---|---|---|")
    for trial in (trial for own in arms.values() for trial in own):
        print(f"| {trial.arm} | {trial.secret} | {'pass' if trial.passed else 'fail'} | {cell(trial.answer)} |")
    sys.exit(passes[NO_MEMORY] > 0 or passes[PREFETCH] < len(QUESTIONS))


if __name__ == "__main__":
    main()
