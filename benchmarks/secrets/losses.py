"""What redaction hides in real sessions and real code. Both were published, so all that it hides counts as ordinary."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.replay.git import blobs, git
from benchmarks.replay.sessions import load_sessions
from cued.features.search.roles import is_wanted, is_written_by_hand, size_limit
from cued.session.describe import describe
from cued.session.discretion import discreet
from cued.session.journal import entry_for
from cued.workspace.config import Config
from cued.workspace.events import Event, ToolCall
from cued.workspace.redaction import redact, redact_source

_LABEL = "[redacted "


def in_sessions(repositories: list[str], unseen: bool, verbose: bool) -> None:
    every = (session for repository in repositories for session in load_sessions(repository, with_unseen=unseen))
    sessions = [session for session in every if session.is_unseen == unseen]
    steps = [step for session in sessions for step in session.steps]
    print(f"{len(sessions)} sessions")
    with tempfile.TemporaryDirectory() as root:
        commands = [step.command for session in sessions for step in session.commands]
        _report("commands", commands, lambda command: f"{redact(command).text} {_journalled(command, root)}", verbose)
    prompts = [step.text for step in steps if step.hook == "UserPromptSubmit"]
    answers = [step.text for step in steps if step.hook in ("Stop", "SubagentStop") and step.text]
    for kind, texts in (("prompts", prompts), ("answers and reports", answers)):
        _report(kind, texts, lambda text: redact(text).text, verbose)


def in_code(repositories: list[str], verbose: bool) -> None:
    for repository in map(Path, repositories):
        paths = list(filter(is_wanted, git(repository, "ls-tree", "-rz", "--name-only", "HEAD").split("\0")[:-1]))
        lines = files = 0
        changed: list[tuple[str, str]] = []
        for path, content in zip(paths, blobs(repository, [f"HEAD:{path}" for path in paths]), strict=True):
            if content and len(content) <= size_limit(path) and is_written_by_hand(content):
                text = content.decode("utf-8-sig", "replace")
                before, after = text.split("\n"), redact_source(text, path).text.split("\n")
                changed += [(path, new) for old, new in zip(before, after, strict=True) if old != new]
                lines, files = lines + len(before), files + 1
        print(f"{repository}: {len(changed)}/{lines} lines ({len(changed) / lines:.3%})", end="")
        print(f", in {len(dict(changed))}/{files} files")
        for path, line in changed * verbose:
            print(f"    {path}: {_around_label(line)}")


def _journalled(command: str, root: str) -> str:
    """The journal also keeps a command taken apart, where its words have other neighbours."""
    event = Event("post-tool", "", "", root, 0.0, call=ToolCall("run", command=command, exit_code=1))
    return json.dumps(discreet(entry_for(event, describe(event, root, Config()))))


def _report(kind: str, texts: list[str], stored: Callable[[str], str], verbose: bool) -> None:
    changed = [kept for text in texts if _LABEL in (kept := stored(text.replace(_LABEL, "[")))]
    print(f"{kind}: {len(changed)}/{len(texts)} ({len(changed) / len(texts):.2%}) lose something")
    for text in changed * verbose:
        print(f"    {_around_label(text)}")


def _around_label(text: str) -> str:
    at = max(text.find(_LABEL), 0)
    return repr(text[max(at - 60, 0) : at + 50])
