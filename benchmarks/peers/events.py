"""One step of a Claude Code session, as every hook that a tool has registered for it."""

import json
import shlex
import uuid
from pathlib import Path

from benchmarks.peers.mcp_client import Json
from benchmarks.peers.tool import Tool
from benchmarks.support import Run


def session_start() -> list[Json]:
    return [{"hook_event_name": "SessionStart", "source": "startup"}]


def prompt(text: str) -> list[Json]:
    return [{"hook_event_name": "UserPromptSubmit", "prompt": text}]


def read(file: Path) -> list[Json]:
    return _call("Read", {"file_path": str(file)}, {"type": "text", "file": {"content": file.read_text()}})


def edit(file: Path) -> list[Json]:
    return _call("Edit", {"file_path": str(file), "old_string": "old", "new_string": "new"}, {"filePath": str(file)})


def shell(command: str) -> list[Json]:
    return _call("Bash", {"command": command}, {"stdout": "", "stderr": "", "interrupted": False})


def _call(tool: str, given: Json, result: Json) -> list[Json]:
    call = {"tool_name": tool, "tool_input": given, "tool_use_id": f"toolu_{uuid.uuid4().hex}"}
    return [
        call | {"hook_event_name": "PreToolUse"},
        call | {"hook_event_name": "PostToolUse", "tool_response": result},
    ]


def hooks_run(tool: Tool, payloads: list[Json], session: str = "") -> Run | None:
    """One shell that runs the hooks in turn, or None if the tool has none for this step. The default session is new."""
    common = {"cwd": str(tool.root), "session_id": session or str(uuid.uuid4())}
    commands = []
    for number, payload in enumerate(payloads):
        (file := tool.root.with_name(f"payload-{number}.json")).write_text(json.dumps(common | payload))
        commands += [f"{{ {command}; }} < {shlex.quote(str(file))}" for command in tool.hooks(payload)]
    variables = shlex.join(map("=".join, (tool.environment | {"CLAUDE_PROJECT_DIR": str(tool.root)}).items()))
    script = " && ".join([f"cd {shlex.quote(str(tool.root))}", f"export {variables}", *commands])
    return Run(["sh", "-c", script]) if commands else None
