"""The tool calls of a rollout.

Since version 0.155 most have a row that sums them up. Before that, and in a rollout that Codex has migrated, there are
only the model's request and the text that it got back.
"""

import os
import re
import shlex
from urllib.parse import unquote

from cued.clients.codex.hooks import OWN_TOOLS
from cued.clients.payloads import MCP_SERVER, Fields, bounded, content, decoded, fields, number, paths, text
from cued.clients.plans import whole_plan
from cued.clients.powershell import in_posix_spelling
from cued.shell.patches import patched_paths
from cued.workspace.events import ToolCall

Placed = tuple[ToolCall, str]  # with the folder in which it ran, if it names one

_SHELLS = ("exec_command", "shell_command", "shell")
_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)


class Calls:
    def __init__(self) -> None:
        self._requests: dict[str, Fields] = {}
        self._running: dict[str, Placed] = {}  # commands that the model has yet to poll, by their process

    def summed_up(self, item: Fields) -> Placed | None:
        if (call := _from_item(item)) is None:
            return None
        self._requests.pop(call.id, None)
        self._running = {key: placed for key, placed in self._running.items() if placed[0].id != call.id}
        return call, _folder(text(item.get("cwd")))

    def follow(self, row: Fields) -> Placed | None:
        """The call that this row of the model's conversation completes, unless it has been summed up."""
        kind, call_id = text(row.get("type")), text(row.get("call_id"))
        if kind in ("function_call", "custom_tool_call"):
            self._requests[call_id] = row
        if not kind.endswith("_call_output") or (request := self._requests.pop(call_id, None)) is None:
            return None
        name, arguments = text(request.get("name")), fields(decoded(request.get("arguments")))
        shown = content(row.get("output"))
        if name == "write_stdin":
            polled = self._running.pop(str(arguments.get("session_id")), None)
            return polled and self._ran(polled, shown)
        if name in _SHELLS:
            call = ToolCall("run", call_id, command=_command(arguments.get("cmd") or arguments.get("command")))
            return self._ran((call, "".join(paths(arguments.get("workdir")))), shown)
        other = _from_request(request, arguments, shown)
        return other and (other, "")

    def _ran(self, placed: Placed, shown: str) -> Placed | None:
        call, folder = placed
        heading, output, code = _result(shown)
        call = call._replace(output=bounded(call.output + output), exit_code=code)
        if running := _RUNNING.search(heading):
            self._running[running[1]] = call, folder
            return None
        return call._replace(failed=code is None), folder


def _from_item(item: Fields) -> ToolCall | None:
    kind, call_id, failed = item.get("type"), text(item.get("id")), item.get("status") in ("failed", "declined")
    if kind == "CommandExecution":
        code, output = number(item.get("exit_code")), bounded(text(item.get("aggregated_output")))
        command = _command(item.get("command"))
        return ToolCall("run", call_id, command=command, output=output, exit_code=code, failed=failed and code is None)
    if kind == "FileChange":
        changes = fields(item.get("changes"))
        moved = (fields(change).get("move_path") for change in changes.values())
        return ToolCall("edit", call_id, paths(*changes, *moved), output=text(item.get("stdout")), failed=failed)
    if kind == "CollabAgentToolCall" and item.get("tool") == "spawn_agent":
        return ToolCall("delegate", call_id, query=text(item.get("prompt")), failed=failed)
    if kind == "McpToolCall":
        output = bounded(content(fields(item.get("result")).get("content")))
        return ToolCall("other", call_id, output=output, failed=failed, own=item.get("server") == MCP_SERVER)
    return None


def _from_request(request: Fields, arguments: Fields, shown: str) -> ToolCall | None:
    name, call_id = text(request.get("name")), text(request.get("call_id"))
    if name == "apply_patch":
        _, output, code = _result(shown)
        patched = patched_paths(text(request.get("input") or arguments.get("input")))
        return ToolCall("edit", call_id, paths(*patched), output=bounded(output), failed=code != 0)
    if name == "update_plan":
        return ToolCall("other", call_id, plan=whole_plan(arguments.get("plan"), "step"))
    if name == "spawn_agent":
        return ToolCall("delegate", call_id, query=text(arguments.get("message")))
    full_name = f"{text(request.get('namespace')).removesuffix('__')}__{name}".removeprefix("__")
    own = full_name.startswith(OWN_TOOLS)
    return ToolCall("other", call_id, output=bounded(shown), own=own) if full_name.startswith("mcp__") else None


def _result(shown: str) -> tuple[str, str, int | None]:
    """Codex's heading, the program's own output, and its exit code."""
    if metadata := fields((stored := fields(decoded(shown))).get("metadata")):
        return "", text(stored.get("output")), number(metadata.get("exit_code"))
    heading, separator, output = shown.partition("\nOutput:\n")
    code = _EXIT.search(heading)
    return (heading, output, int(code[1]) if code else None) if separator else ("", shown, None)


def _command(words: object) -> str:
    """What the model wrote, without the shell that Codex put around it."""
    match words:
        case [_, "-c" | "-lc", str(script)]:
            return text(script)
        case [_, *_, "-Command", str(script)]:
            return in_posix_spelling(text(script))
        case list():
            return shlex.join(map(text, words))
    return text(words)


def _folder(place: str) -> str:
    if place.startswith("file://"):
        place = unquote(place.removeprefix("file://"))
        place = place.removeprefix("/") if os.name == "nt" else place  # before a drive letter
    return "".join(paths(place))
