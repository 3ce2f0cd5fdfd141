"""Does a standing preference get used with no memory, with a memory tool, and with cued's prefetch?

Exits 1 unless every trial fails with no memory and passes with the prefetch.
"""

import json
import sys
from typing import NamedTuple

import cued
from benchmarks.experiments.models import Message, Model, from_command_line, opening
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
    trials = []
    for number, question in enumerate(QUESTIONS):
        secret = token(f"preference {number}")
        with sandbox() as project:
            preference = {"text": PREFERENCE.format(token=secret), "kind": "directive"}
            add_notes(project, [preference, *({"text": text} for text in OTHER_NOTES)])
            block = cued.Memory(project.root).prefetch(question)
            if secret not in block:  # the API hides its faults, and one must not pass for the model's
                raise SystemExit(f"The prefetch left the preference out:\n{project.cued('doctor', status=None).stdout}")
            trials += [
                Trial(NO_MEMORY, secret, model(opening(question), ())["content"]),
                Trial(TOOL_ONLY, secret, *_with_tool(model, question, cued.Memory(project.root))),
                Trial(PREFETCH, secret, model(opening(question, block), ())["content"]),
            ]
    return trials


def _with_tool(model: Model, question: str, memory: cued.Memory) -> tuple[str, int]:
    """The last reply, and how many calls came before it."""
    messages = opening(question)
    for _ in range(_MOST_ROUNDS):
        reply = model(messages, [RECALL])
        if not reply.get("tool_calls"):
            break
        messages += [reply, *(_result(call, memory) for call in reply["tool_calls"])]
    return reply["content"], sum(message["role"] == "tool" for message in messages)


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
