"""OpenCode's tools and prompts, as the plugin and stored sessions both describe them."""

import os

from cued.clients.payloads import (
    MCP_SERVER,
    Fields,
    bounded,
    content,
    fields,
    fileless_call,
    number,
    paths,
    records,
    text,
)
from cued.clients.plans import whole_plan
from cued.workspace.events import Action, Event, ToolCall

CLIENT = "opencode"
ACTIONS: dict[str, Action] = {
    "read": "read",
    "grep": "search",
    "glob": "search",
    "edit": "edit",
    "write": "edit",
    "apply_patch": "edit",
    "bash": "run",
    "task": "delegate",
}
OWN_TOOLS = f"{MCP_SERVER}_"
PLANNER = "todowrite"


def tool_event(base: Event, name: str, call_id: str, arguments: Fields, result: Fields | None = None) -> Event:
    """`result` has the `output` and `metadata` of a tool that ran, or the `error` of one that could not."""
    call = _requested(name, arguments, call_id)
    folder = paths(arguments.get("workdir")) if call.action == "run" else ()
    return base._replace(
        kind="pre-tool" if result is None else "post-tool",
        call=call if result is None else _finished(call, result),
        cwd=os.path.normpath(os.path.join(base.cwd, *folder)) if folder else base.cwd,
    )


def own_words(parts: object) -> str:
    """A message without what the client or a plugin added to it, or the quotes that `opencode run` puts around it."""
    words = content([part for part in records(parts) if part.get("type") == "text" and not part.get("synthetic")])
    inner = words[1:-1]
    quoted = words == f'"{inner}"' and " " in inner and '"' not in inner.replace('\\"', "")
    return inner.replace('\\"', '"') if quoted else words


def _requested(name: str, arguments: Fields, call_id: str) -> ToolCall:
    action = ACTIONS.get(name, "other")
    if name == PLANNER:
        return ToolCall(action, call_id, plan=whole_plan(arguments.get("todos"), "content"))
    if action not in ("read", "edit"):
        return fileless_call(ToolCall(action, call_id, own=name.startswith(OWN_TOOLS)), arguments, "path")
    if name == "apply_patch":
        from cued.shell.patches import patched_paths

        return ToolCall(action, call_id, paths(*patched_paths(text(arguments.get("patchText")))))
    first, count = max(number(arguments.get("offset")) or 1, 1), number(arguments.get("limit")) or 0
    return ToolCall(action, call_id, paths(arguments.get("filePath")), first, first + count - 1 if count > 0 else None)


def _finished(call: ToolCall, result: Fields) -> ToolCall:
    if "error" in result:
        return call._replace(failed=True, output=bounded(text(result["error"])), plan=())
    metadata = fields(result.get("metadata"))
    output = text(result.get("output")) or content(result.get("content"))
    call = call._replace(output=bounded(output[: len(output) - (number(metadata.get("cuedCharacters")) or 0)]))
    if call.action == "run":
        return call._replace(exit_code=number(metadata.get("exit")))  # null after a timeout or an abort
    if call.action == "delegate" and "<task_result>" in call.output:
        return call._replace(output=call.output.partition("<task_result>")[2].rpartition("</task_result>")[0].strip())
    shown = fields(metadata.get("display"))
    if shown.get("type") == "directory":
        return call._replace(action="other", paths=())
    first, last, total = (number(shown.get(key)) for key in ("lineStart", "lineEnd", "totalLines"))
    if call.action == "read" and first and last:
        return call._replace(first_line=first, last_line=None if last == total and not shown.get("truncated") else last)
    return call
