"""Times the installed hook against a bare interpreter: `uv run python -m benchmarks.hook_time`."""

import argparse
import itertools
import json
import tempfile
import time
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path

from benchmarks.hook_repository import REPARSED, anchored_files, build
from benchmarks.support import Run, clean_environment, execute, install_cued, interleaved, peak_megabytes, print_table

AT_A_TERMINAL = {"CLAUDE_CODE_SESSION_ATTENDED": "1"}
_PLAIN = "docs/guide/plain.md"
_INVESTIGATED = ("http/cookies.py", "http/server.py")
_ANSWER = """\
A cookie's value is quoted on its way out. `Morsel.OutputString` in http/cookies.py writes the key and the coded value,
and then each attribute in sorted order. It leaves out an attribute whose value is empty. `_quote` adds the quotes,
and only when the value holds a character outside `_LegalChars`.

The server takes no part in this. `BaseHTTPRequestHandler.send_header` in http/server.py only appends the line to a
buffer, which `flush_headers` writes in one piece after `end_headers`. So a header that is sent later is lost.
"""
Case = Callable[[], Run | list[Run]]


def delivers(output: str) -> bool:
    return "- [" in output


def is_silent(output: str) -> bool:
    return not output


def is_sound(output: str) -> bool:
    return "skipped an event" not in output and "unchecked" not in output.lower()


class Cases:
    """Each method prepares the hooks of one event or tool call. A session is under way before a call is timed in it."""

    def __init__(self, root: Path, environment: Mapping[str, str]) -> None:
        self.root, self.environment = root, environment
        settings = json.loads((root / ".claude" / "settings.local.json").read_text())
        self.installed = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
        self._files = itertools.cycle(anchored_files(root))
        self._numbers = itertools.count()
        (root / _PLAIN).parent.mkdir(parents=True, exist_ok=True)
        (root / _PLAIN).write_text("# No note is about this file either\n")

    def all(self) -> dict[str, tuple[float | str, Case]]:
        """Each with the ratio that it is meant to stay under at 10,000 notes."""
        return {
            "A read that delivers nothing": (2.5, lambda: self._read(_PLAIN, self._under_way(), is_silent)),
            "The same, after a file was created beside it": (2.5, self._read_beside_a_new_file),
            "A read that delivers": (5, lambda: self._read(next(self._files), self._under_way(), delivers)),
            "An edit that delivers nothing, before and after": (5, lambda: self._edit("README.md", self._editing())),
            "A command that delivers nothing, before and after": (7, lambda: self._command("git status --short")),
            "A prompt with no topic": (5, lambda: self._prompt("yes, go ahead", self._under_way(), is_sound)),
            "Session start": (8, lambda: self._opening("startup", str(uuid.uuid4()))),
            "After a compaction": (8, lambda: self._opening("compact", self._editing())),
            "A prompt, with the embedding model": (15, self._question),
            "A stop that keeps a conclusion": (15, self._stop),
            "A turn's first edit, before and after": ("", lambda: self._edit("README.md", self._under_way())),
            "A test run that passes, before and after": ("", lambda: self._command("pytest -q", "12 passed in 0.3s")),
            "An edit of a 1,500-line file with notes": ("", lambda: self._edit(REPARSED, self._editing(), delivers)),
            "Codex: a shell read that delivers": ("", self._codex_read),
            "Gemini CLI: a read that delivers": ("", self._gemini_read),
            "OpenCode: a read that delivers": ("", self._opencode_read),
            "Hermes: a read that delivers": ("", self._hermes_read),
        }

    def _play(self, *runs: Run) -> None:
        for run in runs:
            execute(run, self.root, self.environment)

    def _under_way(self) -> str:
        session = str(uuid.uuid4())
        self._play(self._opening("startup", session), self._prompt("go on", session, is_sound))
        return session

    def _editing(self) -> str:
        session = self._under_way()
        self._play(self._read(next(self._files), session, is_sound), *self._edit("README.md", session, is_sound))
        return session

    def _hook(self, payload: dict[str, object], expect: Callable[[str], bool], client: str = "claude-code") -> Run:
        command = ["sh", "-c", self.installed.replace("claude-code", client)]
        return Run(command, json.dumps({"cwd": str(self.root)} | payload), lambda out: is_sound(out) and expect(out))

    def _file(self, path: str) -> dict[str, object]:
        return {"file_path": str(self.root / path)}

    def _tool(
        self, event: str, tool: str, arguments: object, session: str, expect: Callable, result: object = None
    ) -> Run:
        payload = {"hook_event_name": event, "tool_name": tool, "tool_input": arguments, "tool_use_id": "call"}
        return self._hook(payload | {"session_id": session} | ({"tool_response": result} if result else {}), expect)

    def _read(self, path: str, session: str, expect: Callable[[str], bool]) -> Run:
        result = {"type": "text", "file": {"content": (self.root / path).read_text()}}
        return self._tool("PostToolUse", "Read", self._file(path), session, expect, result)

    def _read_beside_a_new_file(self) -> Run:
        session = self._under_way()
        (self.root / _PLAIN).with_name(f"{uuid.uuid4()}.md").write_text("New\n")
        time.sleep(0.03)
        return self._read(_PLAIN, session, is_silent)

    def _edit(self, path: str, session: str, expect: Callable[[str], bool] = is_silent) -> list[Run]:
        (self.root / path).write_text(f"# {uuid.uuid4()}\n{(self.root / path).read_text()}")
        time.sleep(0.03)  # a client takes longer than this to report its edit
        before = self._tool("PreToolUse", "Edit", self._file(path), session, expect)
        return [before, self._tool("PostToolUse", "Edit", self._file(path), session, is_sound)]

    def _command(self, command: str, output: str = "") -> list[Run]:
        session, arguments = self._under_way(), {"command": command}
        before = self._tool("PreToolUse", "Bash", arguments, session, is_silent)
        return [before, self._tool("PostToolUse", "Bash", arguments, session, is_silent, {"stdout": output})]

    def _opening(self, source: str, session: str) -> Run:
        return self._hook({"hook_event_name": "SessionStart", "source": source, "session_id": session}, delivers)

    def _prompt(self, text: str, session: str, expect: Callable[[str], bool]) -> Run:
        return self._hook({"hook_event_name": "UserPromptSubmit", "prompt": text, "session_id": session}, expect)

    def _question(self) -> Run:
        text = f"Why does connecting to the host and port hang in {next(self._files)}?"
        return self._prompt(text, self._under_way(), delivers)

    def _stop(self) -> Run:
        session, kept = self._under_way(), self.root / ".git" / "cued" / "conclusions"
        for file in kept.glob("*.md"):  # or this answer would be no news
            file.unlink()
        self._play(self._prompt("How is a cookie quoted, and when is its header written?", session, is_sound))
        self._play(*(self._read(path, session, is_sound) for path in _INVESTIGATED))
        payload = {"hook_event_name": "Stop", "session_id": session, "last_assistant_message": _ANSWER}
        return self._hook(payload, lambda output: any(kept.glob("*.md")))

    def _codex_read(self) -> Run:
        arguments = {"command": f"sed -n 1,80p {next(self._files)}"}
        run = self._tool("PostToolUse", "Bash", arguments, self._under_way(), delivers, "…")
        return self._hook(json.loads(run.stdin), delivers, "codex")

    def _gemini_read(self) -> Run:
        payload = {"hook_event_name": "AfterTool", "tool_name": "read_file", "session_id": self._under_way()}
        return self._hook(payload | {"tool_input": self._file(next(self._files))}, delivers, "gemini-cli")

    def _opencode_read(self) -> Run:
        given = {"tool": "read", "sessionID": self._under_way(), "args": {"filePath": next(self._files)}}
        payload = {"hook": "tool.execute.after", "input": given, "output": {"output": "…"}}
        return self._hook(payload, delivers, "opencode")

    def _hermes_read(self) -> Run:
        payload = {"hook": "post-tool", "call": "1", "tool": "read_file", "session_id": self._under_way()}
        return self._hook(payload | {"args": {"path": next(self._files)}, "result": "{}"}, delivers, "hermes")


def _peak(runs: Run | list[Run], root: Path, environment: Mapping[str, str]) -> float:
    return max(peak_megabytes(run, root, environment) for run in (runs if isinstance(runs, list) else [runs]))


def measure(folder: Path, sizes: list[int], events: int, rounds: int, only: list[str]) -> None:
    python, environment = install_cued(folder / "environment"), clean_environment(folder / "home")
    environment |= AT_A_TERMINAL
    cued, columns, limits, memory = python.with_name("cued"), [], {}, {}
    for size in sizes:
        root = folder / f"repository-{size}-{events}"
        if not root.exists():
            build(root, python, environment, size, events)
        execute(Run([cued, "init", "--harness", "claude-code", "--no-mcp"]), root, environment)
        doctor = json.loads(execute(Run([cued, "doctor", "--json"]), root, environment).stdout)
        if any(check["topic"] == "model" and check["level"] != "ok" for check in doctor):
            raise SystemExit("The embedding model is not here, so the prompt row would flatter cued.")
        every = Cases(root, environment).all()
        cases = {name: case for name, case in every.items() if any(word in name for word in only)}
        limits = {name: limit for name, (limit, _) in cases.items()}
        timed = {name: case for name, (_, case) in cases.items()}
        columns.append(interleaved(timed, python, root, environment, rounds))
        memory = {name: _peak(case(), root, environment) for name, case in timed.items()}
    last = columns[-1]
    print_table(
        ["Event", *(f"{size:,} notes" for size in sizes), "Allowed at 10,000", "ms", "Peak MB"],
        [
            [
                name,
                *(f"{c[name].ratio:.1f}" for c in columns),
                limit,
                f"{last[name].milliseconds:.0f}",
                round(memory[name]),
            ]
            for name, limit in limits.items()
        ],
    )
    print(f"\nThe last two columns are of the last size. The unit took {last[''].milliseconds:.1f} ms.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--events", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--only", nargs="+", default=[""], help="only the events whose name holds one of these")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the repositories for the next run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        measure(folder, arguments.notes, arguments.events, arguments.rounds, arguments.only)


if __name__ == "__main__":
    main()
