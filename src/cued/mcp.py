"""The MCP server, for hosts with no hooks and for deliberate use: `python -m cued.mcp`.

Every session pays for these schemas, so they are few and terse.
"""

import functools
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Literal, ParamSpec

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, Tool, ToolAnnotations

from cued.clients.mcp_calls import McpCaller, caller_of
from cued.features.asked import recalled_text
from cued.features.brief.finalize import finalize
from cued.features.brief.resume import resume as brief
from cued.features.guards.questions import guard_command, guard_edit, guard_final
from cued.features.search import answers
from cued.features.tasks import lifecycle as tasks
from cued.features.tasks.task import Update
from cued.notes import lifecycle
from cued.notes.judged import judge
from cued.notes.note import Author, Cue, Note
from cued.notes.saving import anchor_from, save
from cued.notes.store import Store, open_store
from cued.recall.duplicates import with_lookalikes
from cued.recall.render import render_note
from cued.session import journal
from cued.workspace.config import Config, load_config
from cued.workspace.database import closing_caches
from cued.workspace.errors import CuedError
from cued.workspace.opting import has_opted_out
from cued.workspace.paths import Workspace, find_workspace
from cued.workspace.privacy import is_off

Arguments = ParamSpec("Arguments")
Kind = Literal["finding", "gotcha", "decision", "reference", "directive"]

_caller: ContextVar[McpCaller] = ContextVar("caller")
# Clients take a tool that says nothing for one that may destroy data or reach the network.
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_WRITES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)


class _Server(MCPServer):
    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        _caller.set(caller_of((context and context.request_context.meta) or {}))
        return await super().call_tool(name, arguments, context)

    async def list_tools(self) -> list[Tool]:
        """Without the titles and empty defaults that the SDK derives, which would be a third of the tokens."""
        tools = await super().list_tools()
        return [tool.model_copy(update={"input_schema": _terse(tool.input_schema)}) for tool in tools]


def recall(query: str) -> str:
    """Find saved project notes by question, path or symbol. Each says whether its code has changed since."""
    store, config = _opened()
    return recalled_text(store, config, query) or "No note matches."


def remember(
    text: str,
    anchors: tuple[str, ...] = (),
    kind: Kind = "finding",
    command: str = "",
    verify: str = "",
    quote: str = "",
    supersedes: str = "",
) -> str:
    """Save one fact that the code does not make obvious, for later sessions. anchors: path or path::Symbol.
    command: also show it when this runs. verify: a command that confirms it. quote: the user's exact words.
    supersedes: id of the note it replaces."""
    store, config = _opened()
    draft = Note(text, kind=kind, verify=verify, quote=quote, supersedes=(supersedes,) if supersedes else ())
    draft = draft._replace(
        anchors=tuple(anchor_from(store.workspace, _caller.get().cwd, ref) for ref in anchors),
        cues=(Cue(), Cue(command=command)) if command else (),
    )
    saved = with_lookalikes(store, config, save(store, config, draft, _author()))
    return " ".join([f"Saved {saved.note.id}."] * saved.is_new + [*saved.remarks])


def note(id: str, action: Literal["show", "confirm", "revoke", "reinstate"], reason: str = "") -> str:
    """Look after a note. confirm: it still holds for the changed code. revoke: it does not; give the reason."""
    store, _ = _opened()
    if action == "revoke":
        lifecycle.revoke(store, id, reason, _author())
    elif action != "show":
        (lifecycle.confirm if action == "confirm" else lifecycle.reinstate)(store, id, _author())
    return render_note(judge(store, store.get(id)))


def resume() -> str:
    """Where work on this branch stands: open tasks, next action, failures, checks that are out of date."""
    return brief(*_opened(), _author()).text or "There is no unfinished work."


def task(
    action: Literal["start", "update", "pause", "close", "finalize"],
    goal: str = "",
    next: str = "",
    summary: str = "",
    validate_with: str = "",
    scope: tuple[str, ...] = (),
    risks: tuple[str, ...] = (),
    id: str = "",
) -> str:
    """Keep work state for the next session. finalize: record this session's handoff. scope: path globs."""
    update = Update(goal or None, next=next or None, summary=summary or None, validate=validate_with or None)
    update = update._replace(scope=scope, risks=risks)
    if action == "finalize":
        return finalize(_opened()[0], _author(), update, task_id=id).text
    if action == "start":
        changed = tasks.start_task(_workspace(), _author(), update)
    else:
        status = {"update": "", "pause": "paused", "close": "closed"}[action]
        changed = tasks.update_task(_workspace(), _author(), update, id, status=status)
    return f"Task {changed.id} is {changed.status}."


def guard(step: Literal["edit", "command", "final"], target: str = "") -> str:
    """Check a step against the project's rules: allow, caution, re-ground or block. target: the path or command."""
    if step == "final":
        ruling = guard_final(_workspace(), _author())
    else:
        ruling = (guard_edit if step == "edit" else guard_command)(*_opened(), _author(), target, _caller.get().cwd)
    return f"{ruling.verdict}\n{ruling.reason}".strip()


def search(question: str) -> str:
    """Find code by what it does; returns whole symbols and related notes. For literal text use grep."""
    return answers.search(*_opened(), question).text


def locate(name: str) -> str:
    """Where a symbol is defined, with related notes."""
    return answers.locate(*_opened(), name).text


def trace(name: str) -> str:
    """A symbol's callers, callees and importers."""
    return answers.trace(*_opened(), name).text


def build_server() -> MCPServer:
    server = _Server("cued", log_level="WARNING")
    tools: list[Callable[..., str]] = [recall, remember, note, resume, task, guard, search, locate, trace]
    for tool in tools:
        server.add_tool(
            _reported(tool),
            description=" ".join((tool.__doc__ or "").split()),
            annotations=_WRITES if tool in (remember, note, task) else _READS,
            structured_output=False,
        )
    return server


def serve() -> None:
    build_server().run("stdio")


def _reported(tool: Callable[Arguments, str]) -> Callable[Arguments, str]:
    """Count the call in the journal, and hand an expected error to the model in its own words."""

    @functools.wraps(tool)
    @closing_caches()
    def call(*arguments: Arguments.args, **named: Arguments.kwargs) -> str:
        if is_off() and tool.__name__ != "guard":
            return "cued is off in this session (CUED=off)."
        workspace, author = _workspace(), _author()
        if has_opted_out(workspace):  # the user's server is started in every repository
            return "The user has turned cued off in this repository."
        try:
            result = tool(*arguments, **named)
        except (CuedError, OSError) as error:
            raise ToolError(str(error)) from None
        if workspace.is_set_up and not workspace.is_sandboxed:
            entry = journal.Entry(time.time(), "call", author.client, author.session, root=workspace.root)
            journal.append(workspace, entry._replace(text=tool.__name__))
        return result

    return call


def _workspace() -> Workspace:
    return find_workspace(_caller.get().cwd)


def _opened() -> tuple[Store, Config]:
    return open_store(workspace := _workspace()), load_config(workspace)


def _author() -> Author:
    return _caller.get().author


def _terse(schema: dict[str, object]) -> dict[str, object]:
    return {
        key: _terse(value) if isinstance(value, dict) else value
        for key, value in schema.items()
        if key != "title" and (key != "default" or value)
    }


if __name__ == "__main__":
    serve()
