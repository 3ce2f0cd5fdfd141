"""Gemini CLI's tools and prompts, as hooks and transcripts both describe them."""

import os

from cued.clients.payloads import (
    MCP_SERVER,
    Fields,
    bounded,
    decoded,
    fields,
    fileless_call,
    number,
    paths,
    strings,
    text,
)
from cued.clients.plans import whole_plan
from cued.workspace.events import Action, ToolCall

CLIENT = "gemini-cli"
ACTIONS: dict[str, Action] = {
    "read_file": "read",
    "grep_search": "search",
    "search_file_content": "search",
    "glob": "search",
    "replace": "edit",
    "write_file": "edit",
    "run_shell_command": "run",
    "invoke_agent": "delegate",
}
OWN_TOOLS = f"mcp_{MCP_SERVER}_"
PLANNER = "write_todos"

_OPENING, _CLOSING = "<hook_context>", "</hook_context>"
_ATTACHED_FILES = "--- Content from referenced files ---"
_SHOWN_LINES = "Status: Showing lines "
# What follows a finished command's output, from the last line back. Only the first is always there.
_TRAILER = ("Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: ")


def requested(name: str, arguments: Fields, call_id: str = "") -> ToolCall:
    action = ACTIONS.get(name, "other")
    if name == PLANNER:
        return ToolCall(action, call_id, plan=whole_plan(arguments.get("todos"), "description"))
    if action not in ("read", "edit"):
        return fileless_call(ToolCall(action, call_id, own=name.startswith(OWN_TOOLS)), arguments, "dir_path")
    first, last = max(number(arguments.get("start_line")) or 1, 1), number(arguments.get("end_line"))
    return ToolCall(action, call_id, paths(arguments.get("file_path")), first, last if last and last >= first else None)


def folder_of(call: ToolCall, arguments: Fields, cwd: str) -> str:
    """Where the call's relative paths start."""
    named = paths(arguments.get("dir_path")) if call.action == "run" else ()
    return os.path.normpath(os.path.join(cwd, *named)) if named else cwd


def finished(call: ToolCall, shown: str, displayed: object, failed: bool) -> ToolCall:
    """The call with its result: what the model was `shown`, and what was `displayed` to the user."""
    if failed:
        return call._replace(failed=True, output=bounded(shown), plan=())
    if call.action == "run":
        return _ran(call, shown, text(displayed))
    if call.action == "delegate":
        return call._replace(output=bounded(_report(shown)))
    if call.action == "read" and _SHOWN_LINES in shown[:200]:
        first, _, last = shown[:400].partition(_SHOWN_LINES)[2].partition(" ")[0].partition("-")
        if _is_number(first) and _is_number(last):
            call = call._replace(first_line=int(first), last_line=int(last))
    return call._replace(output=bounded(shown))


def own_words(prompt: str) -> str:
    """A prompt without the context that hooks put around it, or the files that `@path` attached."""
    words, *rest = prompt.partition(_ATTACHED_FILES)[0].split(_OPENING)
    return "".join([words, *(part.partition(_CLOSING)[2] for part in rest)]).strip()


def without_context(result: str) -> str:
    """A stored tool result without what hooks appended to it."""
    return result.rpartition(f"\n\n{_OPENING}")[0] or result if result.endswith(_CLOSING) else result


def _ran(call: ToolCall, shown: str, displayed: str) -> ToolCall:
    """A command that was cancelled or left in the background has no trailer, and so no known exit code."""
    output = shown.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    found = {}
    for label in _TRAILER:
        rest, _, line = output.rpartition("\n")
        # A command may itself end by printing such a line; the user's copy has the bare output.
        if line.startswith(label) and displayed.rstrip() != output.removeprefix("Output: ").rstrip():
            found[label], output = line.removeprefix(label), rest
    code = found.get("Exit Code: ", "0")
    known = _TRAILER[0] in found and "Signal: " not in found and _is_number(code)
    output = "" if output == "Output: (empty)" else output.removeprefix("Output: ")
    return call._replace(output=bounded(output), exit_code=int(code) if known else None)


def _report(shown: str) -> str:
    """A subagent's own words. They follow a heading, and a built-in agent's are the fields of a JSON object."""
    result = shown.partition("\nResult:\n")[2] or shown
    parts = fields(decoded(result))
    return "\n\n".join(strings(parts)) or result


def _is_number(word: str) -> bool:
    return word.isdecimal() and len(word) < 11
