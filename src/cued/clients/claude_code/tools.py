"""Claude Code's tools, as hooks and transcripts both describe them."""

from cued.clients.payloads import MCP_SERVER, Fields, bounded, content, fields, fileless_call, number, paths, text
from cued.clients.plans import plan_step, whole_plan
from cued.workspace.events import Action, PlanStep, ToolCall

ACTIONS: dict[str, Action] = {
    "Read": "read",
    "Grep": "search",
    "Glob": "search",
    "Edit": "edit",
    "MultiEdit": "edit",
    "Write": "edit",
    "NotebookEdit": "edit",
    "Bash": "run",
    "PowerShell": "run",
    "Agent": "delegate",
    "Task": "delegate",
}
OWN_TOOLS = (f"mcp__{MCP_SERVER}__", f"mcp__plugin_{MCP_SERVER}_{MCP_SERVER}__")
PLANNERS = ("TodoWrite", "TaskCreate", "TaskUpdate")
SCHEDULERS = ("CronCreate", "ScheduleWakeup")

_UNNUMBERED = "new"  # a new task gets its id with the result
_EXIT_PREFIX = "Exit code "
# With any of these, a command that is reported as a success has not been seen to exit with 0.
_NO_CLEAN_EXIT = ("interrupted", "backgroundTaskId", "timedOutAfterMs", "exitMeaning", "returnCodeInterpretation")


def requested(name: str, arguments: Fields, call_id: str) -> ToolCall:
    action = ACTIONS.get(name, "other")
    if name in PLANNERS:
        return ToolCall(action, call_id, plan=_plan(name, arguments))
    if name == "Bash":  # on Windows too
        return ToolCall(action, call_id, command=text(arguments.get("command")))
    if name == "PowerShell":
        from cued.clients.powershell import in_posix_spelling

        return ToolCall(action, call_id, command=in_posix_spelling(text(arguments.get("command"))))
    if action not in ("read", "edit"):
        return fileless_call(ToolCall(action, call_id, own=name.startswith(OWN_TOOLS)), arguments, "path")
    call = ToolCall(action, call_id, paths(arguments.get("file_path"), arguments.get("notebook_path")))
    first, count = max(number(arguments.get("offset")) or 1, 1), number(arguments.get("limit")) or 0
    return call._replace(first_line=first, last_line=first + count - 1 if count > 0 else None)


def succeeded(call: ToolCall, response: object, shown: str = "") -> ToolCall:
    """The call with its result. `shown` is the text that the model read, where that is known."""
    result = fields(response)
    call = call._replace(output=bounded(shown or _output(call, response)))
    if call.plan and call.plan[0].id == _UNNUMBERED:
        step_id = text(fields(result.get("task")).get("id")) or shown.partition("#")[2].partition(" ")[0]
        return call._replace(plan=(call.plan[0]._replace(id=step_id or call.id),))
    if call.action == "run":
        return call if any(result.get(key) for key in _NO_CLEAN_EXIT) else call._replace(exit_code=0)
    file = fields(result.get("file"))
    first, count, total = (number(file.get(key)) for key in ("startLine", "numLines", "totalLines"))
    if call.action == "read" and first and count and total:
        last = first + count - 1
        return call._replace(first_line=first, last_line=last if last < total else None)
    return call


def failed(call: ToolCall, error: str) -> ToolCall:
    heading, _, output = error.partition("\n")
    code = heading.removeprefix(_EXIT_PREFIX)
    if call.action == "run" and heading.startswith(_EXIT_PREFIX) and code.isdecimal() and len(code) < 11 and int(code):
        return call._replace(exit_code=int(code), output=bounded(output))
    return call._replace(failed=True, output=bounded(error), plan=())


def _plan(name: str, arguments: Fields) -> tuple[PlanStep, ...]:
    if name == "TodoWrite":
        return whole_plan(arguments.get("todos"), "content")
    if name == "TaskCreate":
        return (plan_step(arguments.get("subject"), "pending", _UNNUMBERED),)
    # An update of anything but the status would otherwise read as a return to `pending`.
    step_id = text(arguments.get("taskId"))
    return (
        (plan_step(arguments.get("subject"), arguments["status"], step_id),)
        if step_id and "status" in arguments
        else ()
    )


def _output(call: ToolCall, response: object) -> str:
    result = fields(response)
    if call.action == "edit":
        return ""  # the payload repeats the whole file, which the model is not shown
    names = result.get("filenames")
    parts = [
        content(response),
        content(result.get("content")),
        text(fields(result.get("file")).get("content")),
        text(result.get("stdout")),
        text(result.get("stderr")),
        *(paths(*names) if isinstance(names, list) else ()),
    ]
    return "\n".join(filter(None, parts))
