"""What each tool's hooks cost a step of the agent, in time and in memory."""

import itertools
import json
import time
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import psutil

from benchmarks.peers import events
from benchmarks.peers.mcp_client import Json
from benchmarks.peers.tool import Note, Tool
from benchmarks.support import Run, Timing, execute, interleaved, peak_megabytes

# A step's events, and the notes of which one should come back.
Step = tuple[list[Json], Sequence[Note]]
NO_HOOK = "no hook"
_SECONDS_BETWEEN = 0.1  # for work that an earlier hook left running in the background


class Steps:
    """Prepares one tool's runs, and counts those that delivered a note, since a hook that does nothing is quick."""

    def __init__(self, tool: Tool, notes: Sequence[Note]) -> None:
        self.tool, self.due, self.delivered = tool, Counter(), Counter()
        self._notes, self._subjects = notes, itertools.cycle([note for note in notes if note.path])
        self._session, self._plain = str(uuid.uuid4()), tool.root / "README.md"
        execute(events.hooks_run(tool, events.session_start(), self._session), tool.root, tool.environment)
        self.steps: dict[str, Callable[[], Step]] = {
            "Read of a file with notes": self._read,
            "Read of a file with none": lambda: (events.read(self._plain), ()),
            "Edit of a file with none": self._edit,
            "Shell command": lambda: (events.shell("git status --short | head"), ()),
            "Session start": lambda: (events.session_start(), [note for note in notes if not note.path]),
            "Prompt": self._prompt,
        }

    def run(self, name: str) -> Run | None:
        payloads, wanted = self.steps[name]()
        run = events.hooks_run(self.tool, payloads, "" if wanted else self._session)
        time.sleep(_SECONDS_BETWEEN)

        def count(output: str) -> bool:
            self.due[name] += bool(wanted)
            self.delivered[name] += delivers(output, wanted)
            return True

        return run and run._replace(expect=count)

    def _read(self) -> Step:
        path = next(self._subjects).path
        return events.read(self.tool.root / path), [note for note in self._notes if note.path == path]

    def _edit(self) -> Step:
        self._plain.write_text(f"# {uuid.uuid4()}\n")
        return events.edit(self._plain), ()

    def _prompt(self) -> Step:
        note = next(self._subjects)
        return events.prompt(f"Is this still so? {note.text}"), [note]


def delivers(output: str, notes: Sequence[Note]) -> bool:
    """The start of a note is enough, since one tool sends only titles with a prompt."""
    return any(note.text[:25] in context(output) for note in notes)


def context(output: str) -> str:
    """What hooks add for the model, from their replies, one after another."""
    texts = []
    while output := output.lstrip():
        reply, end = json.JSONDecoder().raw_decode(output)
        texts.append(reply.get("hookSpecificOutput", {}).get("additionalContext", ""))
        output = output[end:]
    return "".join(texts)


def time_hooks(tools: Sequence[Tool], notes: Sequence[Note], rounds: int) -> tuple[dict[str, list[str]], float]:
    """A cell for each step and tool, and the milliseconds of the unit."""
    every, first = [Steps(tool, notes) for tool in tools], tools[0]
    cases = {
        f"{steps.tool.name} {name}": partial(steps.run, name)
        for steps in every
        for name in steps.steps
        if steps.run(name)
    }
    timings = interleaved(cases, first.programs / "python", first.root, first.environment, rounds)
    cells = {
        name: [
            _cell(timings.get(f"{steps.tool.name} {name}"), steps.delivered[name], steps.due[name]) for steps in every
        ]
        for name in every[0].steps
    }
    return cells, timings[""].milliseconds


def _cell(timing: Timing | None, delivered: int, due: int) -> str:
    if timing is None:
        return NO_HOOK
    return f"{timing.ratio:.1f}" + (f" (a note in {delivered} of {due})" if delivered < due else "")


def megabytes(tool: Tool, notes: Sequence[Note]) -> dict[str, str]:
    steps = Steps(tool, notes)
    peaks = {
        f"Peak of the hooks: {name.lower()}": peak_megabytes(steps.run(name), tool.root, tool.environment)
        for name in ("Edit of a file with none", "Prompt")
    }
    before = _resident(tool)
    tool.recall(notes[-1].text)
    lasting = {"Daemon or MCP server, before any recall by a tool": before, "The same, after one": _resident(tool)}
    return {name: f"{size:,.0f}" for name, size in (peaks | lasting).items()}


def _resident(tool: Tool) -> float:
    process = psutil.Process(tool.resident)
    return sum(each.memory_info().rss for each in (process, *process.children(recursive=True))) / 2**20
