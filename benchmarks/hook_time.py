"""Times the installed hook against a bare interpreter: `uv run python -m benchmarks.hook_time`."""

import argparse
import itertools
import json
import shlex
import tempfile
import time
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path

from benchmarks.hook_repository import REPARSED, anchored_files, build
from benchmarks.support import Run, clean_environment, execute, install_cued, interleaved, peak_megabytes, print_table

_FILE, _SHELL, _REPARSE, _OPENING, _PROMPT = 4.5, 7, 9, 15, 30
AT_A_TERMINAL = {"CLAUDE_CODE_SESSION_ATTENDED": "1"}


def delivers(output: str) -> bool:
    return " fresh, " in output or " unanchored, " in output


def is_sound(output: str) -> bool:
    return "skipped an event" not in output and "UNCHECKED" not in output


class Cases:
    """Each method prepares one run. A session is under way before a tool event is timed in it."""

    def __init__(self, root: Path, python: Path, environment: Mapping[str, str]) -> None:
        self.root, self.python, self.environment = root, python, environment
        self._files = itertools.cycle(anchored_files(root))
        self._session = ""
        self._session = self._under_way()

    def all(self) -> dict[str, tuple[float, Callable[[], Run]]]:
        return {
            "Read, no note": (_FILE, lambda: self._read("README.md", self._session, lambda output: not output)),
            "Read, notes delivered": (_FILE, lambda: self._read(next(self._files), self._started(), delivers)),
            "Before an edit": (_FILE, lambda: self._tool("PreToolUse", "Edit", self._file("README.md"))),
            "Before a turn's first edit": (_FILE, self._first_edit),
            "After an edit": (_FILE, self._edited_plain),
            "Shell command, no note": (_SHELL, lambda: self._shell("git status --short | head", self._session)),
            "Shell read, notes delivered": (_SHELL, self._shell_read),
            "Edit of a 1,500-line anchored file": (_REPARSE, self._edited_anchored),
            "Session start": (_OPENING, lambda: self._opening("startup", self._new_session())),
            "After a compaction": (_OPENING, lambda: self._opening("compact", self._under_way())),
            "Prompt, with the model": (_PROMPT, self._prompt),
            "Read, no note, through `sh -c`": (_FILE, self._through_a_shell),
            "Codex: shell read": (_SHELL, lambda: self._shell_read("codex")),
            "Gemini CLI: read": (_FILE, self._gemini_read),
            "OpenCode: read": (_FILE, self._opencode_read),
            "Hermes: read": (_FILE, self._hermes_read),
        }

    def _new_session(self) -> str:
        return str(uuid.uuid4())

    def _started(self) -> str:
        session = self._new_session()
        execute(self._opening("startup", session), self.root, self.environment)
        return session

    def _under_way(self) -> str:
        session = self._started()
        execute(self._read(next(self._files), session, is_sound), self.root, self.environment)
        return session

    def _hook(self, payload: dict[str, object], expect: Callable[[str], bool], client: str = "claude-code") -> Run:
        command = [str(self.python), "-E", "-P", "-m", "cued.hook", client]
        sent = json.dumps({"cwd": str(self.root), "session_id": self._session} | payload)
        return Run(command, sent, lambda output: is_sound(output) and expect(output))

    def _file(self, path: str) -> dict[str, object]:
        return {"file_path": str(self.root / path)}

    def _tool(self, event: str, tool: str, arguments: dict[str, object], expect=is_sound, **more: object) -> Run:
        payload = {"hook_event_name": event, "tool_name": tool, "tool_input": arguments, "tool_use_id": "call"}
        return self._hook(payload | more, expect)

    def _read(self, path: str, session: str, expect: Callable[[str], bool]) -> Run:
        response = {"type": "text", "file": {"content": (self.root / path).read_text()}}
        return self._tool("PostToolUse", "Read", self._file(path), expect, session_id=session, tool_response=response)

    def _shell(self, command: str, session: str) -> Run:
        return self._tool("PostToolUse", "Bash", {"command": command}, session_id=session, tool_response={"stdout": ""})

    def _shell_read(self, client: str = "claude-code") -> Run:
        run = self._shell(f"cd . && sed -n 1,80p {next(self._files)}", self._started())
        return self._hook(json.loads(run.stdin), delivers, client)

    def _through_a_shell(self) -> Run:
        run = self._read("README.md", self._session, lambda output: not output)
        return run._replace(command=["sh", "-c", f"{shlex.join(run.command)} 2>/dev/null || true"])

    def _first_edit(self) -> Run:
        return self._tool("PreToolUse", "Edit", self._file("README.md"), session_id=self._started())

    def _edited_plain(self) -> Run:
        self._change("README.md")
        return self._tool("PostToolUse", "Edit", self._file("README.md"))

    def _edited_anchored(self) -> Run:
        session = self._started()
        first_edit = self._tool("PreToolUse", "Edit", self._file("README.md"), session_id=session)
        execute(first_edit, self.root, self.environment)
        self._change(REPARSED)
        return self._tool("PostToolUse", "Edit", self._file(REPARSED), delivers, session_id=session)

    def _change(self, path: str) -> None:
        (self.root / path).write_text(f"# {uuid.uuid4()}\n{(self.root / path).read_text()}")
        time.sleep(0.03)  # a client takes longer than this to report its edit

    def _opening(self, source: str, session: str) -> Run:
        return self._hook({"hook_event_name": "SessionStart", "source": source, "session_id": session}, delivers)

    def _prompt(self) -> Run:
        prompt = f"Why does connecting to the host and port hang in {next(self._files)}?"
        payload = {"hook_event_name": "UserPromptSubmit", "prompt": prompt, "session_id": self._new_session()}
        return self._hook(payload, delivers)

    def _gemini_read(self) -> Run:
        payload = {"hook_event_name": "AfterTool", "tool_name": "read_file", "session_id": self._started()}
        return self._hook(payload | {"tool_input": self._file(next(self._files))}, delivers, "gemini-cli")

    def _opencode_read(self) -> Run:
        given = {"tool": "read", "sessionID": self._started(), "args": {"filePath": next(self._files)}}
        return self._hook(
            {"hook": "tool.execute.after", "input": given, "output": {"output": "…"}}, delivers, "opencode"
        )

    def _hermes_read(self) -> Run:
        payload = {"hook": "post-tool", "call": "1", "tool": "read_file", "session_id": self._started()}
        return self._hook(payload | {"args": {"path": next(self._files)}, "result": "{}"}, delivers, "hermes")


def measure(folder: Path, sizes: list[int], events: int, rounds: int, only: str) -> None:
    python, environment = install_cued(folder / "environment"), clean_environment(folder / "home")
    environment |= AT_A_TERMINAL
    columns, limits, memory = [], {}, {}
    for size in sizes:
        root = folder / f"repository-{size}-{events}"
        if not root.exists():
            build(root, python, environment, size, events)
        doctor = json.loads(execute(Run([python.with_name("cued"), "doctor", "--json"]), root, environment).stdout)
        if any(check["topic"] == "model" and check["level"] != "ok" for check in doctor):
            raise SystemExit("The embedding model is not here, so the prompt row would flatter cued.")
        cases = {name: case for name, case in Cases(root, python, environment).all().items() if only in name}
        limits = {name: limit for name, (limit, _) in cases.items()}
        columns.append(
            interleaved({name: case for name, (_, case) in cases.items()}, python, root, environment, rounds)
        )
        memory = {name: peak_megabytes(case(), root, environment) for name, (_, case) in cases.items()}
    print_table(
        ["Event", *(f"{size:,} notes" for size in sizes), "Target", "ms", "Peak MB"],
        [
            [
                name,
                *(f"{c[name].ratio:.1f}" for c in columns),
                limit,
                f"{columns[-1][name].milliseconds:.0f}",
                f"{memory[name]:.0f}",
            ]
            for name, limit in limits.items()
        ],
    )
    print(f"\nThe last two columns are of the largest size. The unit took {columns[-1][''].milliseconds:.1f} ms.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, nargs="+", default=[100, 1000, 10_000])
    parser.add_argument("--events", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=31)
    parser.add_argument("--only", default="", help="only the events whose name holds this")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the repositories for the next run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        measure(folder, arguments.notes, arguments.events, arguments.rounds, arguments.only)


if __name__ == "__main__":
    main()
