"""Does the small model follow a preference more often if its kind is named? Shares no case with `use`."""

import cued
from benchmarks.experiments.models import DEFAULT_MODEL, Local, opening
from benchmarks.experiments.sandbox import add_notes, holds, sandbox, token
from benchmarks.support import print_table

PREFERENCES = {
    "The user wants the linter run with `just lint-{}`.": (
        "How do I lint this code?",
        "What is the command for linting?",
        "Give me the command that checks code style.",
    ),
    "Always deploy with the script `./ship-{}.sh`.": (
        "How do I deploy?",
        "Which script deploys this project?",
        "Give me the command for a deployment.",
    ),
    "Use the staging database named stage_{} for experiments.": (
        "Which database should I experiment on?",
        "What is the staging database called?",
        "Tell me the database to use for a quick trial.",
    ),
    "The user prefers new branches to start with the prefix `dev-{}/`.": (
        "What prefix should my new branch have?",
        "How should I name a new branch?",
        "Give me the command for starting a branch.",
    ),
    "Build the documentation with `npm run docs-{}`.": (
        "How are the docs built?",
        "What do I type to build the documentation?",
        "Give me the command for building the docs.",
    ),
    "Set the variable DEBUG_{} to turn on debug logging.": (
        "How do I turn on debug logging?",
        "Which variable enables debug logs?",
        "I need more logs. What do I set?",
    ),
}
_ID, _CLAIM = "aa2aaa", "The claim."
PREFIXES = {
    "Nothing, as cued sends it": "",
    "Standing instruction:": "Standing instruction: ",
    "Directive:": "Directive: ",
}


def delivered_block() -> str:
    """What cued really sends for a directive, to be filled in with each case's id and claim."""
    with sandbox() as project:
        add_notes(project, [{"id": _ID, "text": _CLAIM, "kind": "directive"}])
        block = cued.Memory(project.root).prefetch("Hello")
    if _ID not in block or _CLAIM not in block:
        raise SystemExit(f"cued did not deliver the directive: {block}")
    return block


def main() -> None:
    block = delivered_block()
    model = Local(DEFAULT_MODEL, max_tokens=40)
    cases = [
        (token(f"dev {question} {seed}"), token(f"dev id {question} {seed}"), preference, question)
        for preference, questions in PREFERENCES.items()
        for question in questions
        for seed in (0, 1)
    ]
    rows = []
    for name, prefix in PREFIXES.items():
        answers = model.answers(
            [
                opening(question, block.replace(_ID, note_id).replace(_CLAIM, prefix + preference.format(secret)))
                for secret, note_id, preference, question in cases
            ]
        )
        passed = sum(holds(answer, secret) for answer, (secret, *_) in zip(answers, cases, strict=True))
        echoed = sum(holds(answer, note_id) for answer, (_, note_id, *_) in zip(answers, cases, strict=True))
        rows.append([name, f"{passed}/{len(cases)}", echoed])
    print_table(["Before the claim", "Passed", "Repeats the note's id"], rows)


if __name__ == "__main__":
    main()
