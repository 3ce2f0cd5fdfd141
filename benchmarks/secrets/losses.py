"""What redaction hides in real sessions. Their authors published them, so all that it hides is counted as ordinary."""

import time

from benchmarks.replay.sessions import load_sessions
from cued.workspace.redaction import redact


def report(repositories: list[str], unseen: bool) -> None:
    every = (session for repository in repositories for session in load_sessions(repository, with_unseen=unseen))
    sessions = [session for session in every if session.is_unseen == unseen]
    steps = [step for session in sessions for step in session.steps]
    texts = {
        "commands": [step.command for session in sessions for step in session.commands],
        "prompts": [step.text for step in steps if step.hook == "UserPromptSubmit"],
        "answers": [step.text for step in steps if step.hook in ("Stop", "SubagentStop") and step.text],
    }
    print(f"{len(sessions)} sessions")
    for kind, found in texts.items():
        started = time.process_time()
        changed = [result.text for result in map(redact, found) if result.found]
        each = (time.process_time() - started) / len(found) * 1000
        print(
            f"{kind}: {len(changed)}/{len(found)} ({len(changed) / len(found):.2%}) lose something; {each:.2f} ms each"
        )
        for text in changed:
            at = max(text.find("[redacted "), 0)
            print(f"    {text[max(at - 60, 0) : at + 50]!r}")
