"""Copilot CLI's tools and prompts, as hooks and session logs both describe them."""

import os

from cued.clients.payloads import MCP_SERVER, Fields, bounded, decoded, fields, number, paths, strings, text
from cued.clients.plans import whole_plan
from cued.workspace.events import Action, PlanStep, ToolCall

CLIENT = "copilot"
ACTIONS: dict[str, Action] = {
    "view": "read",
    "grep": "search",
    "rg": "search",
    "glob": "search",
    "create": "edit",
    "edit": "edit",
    "apply_patch": "edit",
    "bash": "run",
    "powershell": "run",
    "task": "delegate",
}
OWN_TOOLS = f"{MCP_SERVER}-"
PLANNER = "sql"  # the to-do list is a table in a database of the session's

_EXIT = " completed with exit code "
_SKILL_PROMPT, _OWN_SKILL = 'The user explicitly invoked the "', "/cued:remember"


def requested(name: str, given: object, call_id: str = "") -> ToolCall:
    arguments, action = fields(decoded(given)), ACTIONS.get(name, "other")
    call = ToolCall(action, call_id, own=name.startswith(OWN_TOOLS))
    if name == "apply_patch":
        from cued.shell.patches import patched_paths

        return call._replace(paths=paths(*patched_paths("\n".join(strings(arguments or given)))))
    if name == "powershell":
        from cued.clients.powershell import in_posix_spelling

        return call._replace(command=in_posix_spelling(text(arguments.get("command"))))
    if action == "run":
        return call._replace(command=text(arguments.get("command")))
    if action == "search":
        searched = paths(*strings(arguments.get("paths") or arguments.get("path")))
        return call._replace(paths=searched, query=text(arguments.get("pattern")))
    if action == "delegate":
        return call._replace(query=text(arguments.get("prompt")))
    return call if action == "other" else _on_a_file(call, arguments)


def finished(call: ToolCall, shown: str, failed: bool, cwd: str) -> ToolCall:
    if failed:
        return call._replace(failed=True, output=bounded(shown))
    if call.action == "read" and any(os.path.isdir(os.path.join(cwd, path)) for path in call.paths):
        return ToolCall("other", call.id, output=bounded(shown))
    output, _, trailer = shown.rstrip().rpartition("<shellId: ")
    code = trailer.partition(_EXIT)[2].removesuffix(">")
    if call.action == "run" and code.isdecimal() and len(code) < 11:
        return call._replace(output=bounded(output.removesuffix("\n")), exit_code=int(code))
    return call._replace(output=bounded(shown))


def writes_plan(name: str, given: object) -> bool:
    query = text(fields(decoded(given)).get("query")).lower() if name == PLANNER else ""
    return "todos" in query and any(verb in query for verb in ("insert", "update", "delete", "replace"))


def stored_plan(log: str) -> tuple[PlanStep, ...]:
    from cued.clients.tables import select

    database = os.path.join(os.path.dirname(log), "session.db")
    return whole_plan(list(select(database, "SELECT title, status FROM todos ORDER BY rowid")), "title")


def typed_words(prompt: str) -> str | None:
    """None for a skill's text, which is its author's. That of cued's own skill repeats the line that was typed."""
    if not prompt.startswith(_SKILL_PROMPT):
        return prompt
    body = prompt.partition(f"\n{_OWN_SKILL}")[2].rpartition("</skill-context>")[0]
    return f"{_OWN_SKILL} {body.strip()}" if prompt.startswith(f'{_SKILL_PROMPT}{_OWN_SKILL}"') else None


def client_folder() -> str:
    return os.environ.get("COPILOT_HOME") or os.path.expanduser(os.path.join("~", ".copilot"))


def _on_a_file(call: ToolCall, arguments: Fields) -> ToolCall:
    call = call._replace(paths=paths(arguments.get("path")))
    match arguments.get("view_range"):
        case [first, last]:
            first, last = max(number(first) or 1, 1), number(last) or 0
            return call._replace(first_line=first, last_line=last if last >= first else None)
    return call
