"""Hermes's tools and messages, as the plugin and stored sessions both describe them."""

import json
import os

from cued.clients.payloads import MCP_SERVER, Fields, bounded, fields, number, paths, records, text
from cued.clients.plans import whole_plan
from cued.workspace.events import Action, Event, ToolCall

CLIENT = "hermes"
ACTIONS: dict[str, Action] = {
    "read_file": "read",
    "search_files": "search",
    "write_file": "edit",
    "patch": "edit",
    "terminal": "run",
    "delegate_task": "delegate",
}
OWN_TOOLS = f"mcp__{MCP_SERVER}__"
SUMMARY_OPENING = "[CONTEXT COMPACTION"

_SUMMARY_CLOSING = "--- END OF CONTEXT SUMMARY"
_ATTACHED = ("\n--- Context Warnings ---", "\n--- Attached Context ---")
_NO_ONE_TYPES = ("cron", "subagent", "webhook")
_LINES_PER_READ = 500


def tool_event(base: Event, name: str, call_id: str, arguments: Fields, result: str | None = None) -> Event:
    call = _requested(name, arguments, call_id)
    folder = tuple(map(os.path.expanduser, paths(arguments.get("workdir")))) if call.action == "run" else ()
    call = call._replace(paths=tuple(map(os.path.expanduser, call.paths)))
    return base._replace(
        kind="pre-tool" if result is None else "post-tool",
        call=call if result is None else _finished(call, arguments, result),
        cwd=os.path.normpath(os.path.join(base.cwd, *folder)) if folder else base.cwd,
    )


def prompt_event(base: Event, message: str, platform: str) -> Event:
    for heading in _ATTACHED:  # what `@file:` brought in is not the user's words
        message = message.partition(heading)[0]
    typed = platform not in _NO_ONE_TYPES
    return base._replace(kind="prompt", text=message.strip(), typed=typed)


def compaction_events(base: Event, message: str) -> list[Event]:
    """`message` holds the summary, between a line of instructions and a closing one."""
    summary = message.partition(SUMMARY_OPENING)[2].partition("\n")[2].partition(_SUMMARY_CLOSING)[0].strip()
    opened = base._replace(kind="post-compaction")
    return [base._replace(kind="summary", text=summary), opened] if summary else [opened]


def _requested(name: str, arguments: Fields, call_id: str) -> ToolCall:
    action = ACTIONS.get(name, "other")
    if action == "run":
        return ToolCall(action, call_id, command=text(arguments.get("command")))
    if action == "delegate":
        goals = (text(task.get("goal")) for task in [arguments, *records(arguments.get("tasks"))])
        return ToolCall(action, call_id, query="\n".join(filter(None, goals)))
    if action == "other":
        return ToolCall(action, call_id, own=name.startswith(OWN_TOOLS))
    if name == "patch" and arguments.get("mode") == "patch":
        return ToolCall(action, call_id, _patched(text(arguments.get("patch"))))
    return ToolCall(action, call_id, paths(arguments.get("path")), query=text(arguments.get("pattern")))


def _patched(patch: str) -> tuple[str, ...]:
    from cued.shell.patches import patched_paths

    moves = [line.partition(":")[2] for line in patch.splitlines() if line.startswith("*** Move File:")]
    return paths(*patched_paths(patch), *(path.strip() for move in moves for path in move.split("->")))


def _finished(call: ToolCall, arguments: Fields, shown: str) -> ToolCall:
    try:
        result = fields(json.JSONDecoder().raw_decode(shown)[0])  # a hint may follow the object
    except (ValueError, RecursionError):
        return call._replace(output=bounded(shown))
    if error := text(result.get("error")):
        return call._replace(failed=True, output=bounded(error))
    if call.action == "run":
        # A command left in the background reports 0 at once; a negative code is Hermes's, for one that never ran.
        code = None if "pid" in result else number(result.get("exit_code"))
        known = code is not None and code >= 0
        return call._replace(output=bounded(text(result.get("output"))), exit_code=code if known else None)
    if call.action == "delegate" and (
        reports := [text(each.get("summary")) for each in records(result.get("results"))]
    ):
        return call._replace(output=bounded("\n\n".join(reports)))
    if call.action == "other" and not call.own and "todos" in result:  # the whole list, even after a partial update
        return call._replace(plan=whole_plan(result["todos"], "content"))
    if call.action == "read":
        first = max(number(arguments.get("offset")) or 1, 1)
        last = first + max(number(arguments.get("limit")) or _LINES_PER_READ, 1) - 1
        ends = last >= (number(result.get("total_lines")) or 0)
        return call._replace(
            output=bounded(text(result.get("content"))), first_line=first, last_line=None if ends else last
        )
    return call._replace(output=bounded(_hits(result) if call.action == "search" else text(result.get("result"))))


def _hits(result: Fields) -> str:
    """A search's results, one a line as other clients show them."""
    files = result.get("files")
    matches = (f"{hit.get('path')}:{hit.get('line')}:{hit.get('content')}" for hit in records(result.get("matches")))
    lines = [*matches, text(result.get("matches_text")), *(paths(*files) if isinstance(files, list) else ())]
    return "\n".join(filter(None, [*lines, *fields(result.get("counts"))]))
