"""What the benchmark asks of a memory tool, and the part that is the same for all: Claude Code's hooks."""

import json
import re
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from benchmarks.peers.mcp_client import Connection, Json, over_pipes
from benchmarks.support import Run, execute


class Note(NamedTuple):
    text: str
    path: str = ""  # empty for a standing instruction
    symbol: str = ""


class Tool:
    """One tool in one repository. Whatever it starts ends with `stack`."""

    name = ""
    settings = ".claude/settings.json"
    server: Connection
    resident: int  # the process that lasts as long as a session

    def __init__(self, cache: Path, root: Path, environment: Mapping[str, str], stack: ExitStack) -> None:
        self.cache, self.root, self.stack = cache, root, stack
        self.programs = cache / self.name / "bin"
        self.environment = {**environment, "PATH": f"{self.programs}:{environment['PATH']}"}

    def set_up(self, with_code_index: bool) -> None:
        raise NotImplementedError

    def remember(self, notes: Sequence[Note]) -> None:
        raise NotImplementedError

    def recall(self, query: str) -> str:
        """What an agent gets when it asks."""
        raise NotImplementedError

    def catch_up(self) -> None:
        """Wait for any background work that changed files have caused."""

    def verdicts(self, note: Note) -> dict[str, str]:
        """The state of a note in the tool's own word, for each way in which it can tie a note to code."""
        raise NotImplementedError

    def required_call(self, task: str) -> str:
        """The result of any call that the tool's instructions tell the agent to begin each session with."""
        return ""

    def run(self, *words: object, stdin: str = "") -> str:
        return execute(Run([self.programs / self.name, *words], stdin), self.root, self.environment).stdout

    def start_server(self, *command: object) -> None:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        process = subprocess.Popen([*map(str, command)], cwd=self.root, env=self.environment, **pipes)
        self.stack.enter_context(process)
        self.server, self.resident = Connection(over_pipes(process)), process.pid

    def hooks(self, payload: Json) -> list[str]:
        return hooks_for(json.loads((self.root / self.settings).read_text()), payload)


def hooks_for(settings: Json, payload: Json) -> list[str]:
    """The commands that Claude Code would run for an event."""
    subject = payload.get("tool_name") or payload.get("source", "")
    return [
        hook["command"]
        for group in settings["hooks"].get(payload["hook_event_name"], ())
        if group.get("matcher", "") in ("", "*") or re.fullmatch(group["matcher"], subject)
        for hook in group["hooks"]
    ]
