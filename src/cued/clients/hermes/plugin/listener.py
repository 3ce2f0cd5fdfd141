"""The plugin's hooks. They add what only this process knows: who started whom, where the shell is, and summaries."""

import json
import os
import re
import sys
from collections.abc import Callable
from typing import Any

from .bridge import send

_BEFORE = r"terminal|write_file|patch|delegate_task"  # a hook before a tool can only refuse it, so reads need none
_AFTER = r"terminal|write_file|patch|read_file|search_files|mcp__cued__.*"
_EDITS = ("write_file", "patch")
_RESULT_KEY = "project_memory"
_SINGLE_QUERY = ("-q", "--query", "-z", "--oneshot")

Answer = dict[str, str] | str | None


class Listener:
    def __init__(self) -> None:
        self._parents: dict[str, str] = {}
        self._platforms: dict[str, str] = {}
        self._summaries: dict[str, object] = {}
        self._sessions_by_task: dict[str, str] = {}
        self._folders_by_call: dict[str, str | None] = {}
        self._editing: set[str] = set()  # the sessions that have changed a file in their current turn
        self._asked: dict[str, bool] = {}  # for each turn that has reached `pre_verify`: whether that prolonged it

    def callbacks(self) -> dict[str, Callable[..., Answer]]:
        hooks: tuple[Callable[..., Answer], ...] = (
            self.subagent_start,
            self.pre_llm_call,
            self.pre_api_request,
            self.pre_tool_call,
            self.post_tool_call,
            self.transform_tool_result,
            self.pre_verify,
            self.post_llm_call,
            self.on_session_finalize,
        )
        return {hook.__name__: _outside_reviews(hook) for hook in hooks}

    def remember(self, words: str) -> str:
        """The slash command. Hermes shows what it returns, and starts no turn."""
        session = next((s for s in reversed(self._platforms) if s not in self._parents), f"command-{os.getpid()}")
        reply = self._send("prompt", session, text=f"/cued:remember {words}", unheard=True)
        return reply.get("notice", "Nothing was saved; `cued doctor` shows why.")

    def subagent_start(self, parent_session_id: str, child_session_id: str, **_: Any) -> None:
        self._parents[child_session_id] = self._parents.get(parent_session_id, parent_session_id)

    def pre_llm_call(self, session_id: str, task_id: str, platform: str, **given: Any) -> Answer:
        first = session_id not in self._platforms
        self._platforms[session_id], self._sessions_by_task[task_id] = platform, session_id
        self._asked.pop(session_id, None)
        self._editing.discard(session_id)
        if first:
            self._send("start", session_id, resumed=not given["is_first_turn"])
        self.pre_api_request(session_id, given["conversation_history"])
        context = self._send("prompt", session_id, text=given["user_message"]).get("context")
        return {"context": context} if context else None

    def pre_api_request(self, session_id: str, conversation_history: list[dict[str, Any]], **_: Any) -> None:
        """No hook follows a compression, so each request is searched for a new summary."""
        summary = next((m.get("content") for m in reversed(conversation_history) if m.get("_compressed_summary")), None)
        if summary and summary != self._summaries.get(session_id):
            self._summaries[session_id] = summary
            self._send("compacted", session_id, text=summary)

    def pre_tool_call(self, tool_name: str, task_id: str, tool_call_id: str, **given: Any) -> Answer:
        if not re.fullmatch(_BEFORE, tool_name):
            return None
        folder = _shell_folder(task_id)
        refusal = self._send_tool("pre-tool", tool_name, task_id, tool_call_id, folder, given).get("deny")
        if tool_name == "terminal" and not refusal:
            self._folders_by_call[tool_call_id] = folder  # the command may `cd`
        return {"action": "block", "message": refusal} if refusal else None

    def post_tool_call(self, tool_name: str, session_id: str, tool_call_id: str, **given: Any) -> None:
        """The agent keeps its to-do list itself, so that result passes no transform."""
        if tool_name == "todo":
            details = {"tool": tool_name, "call": tool_call_id, "args": given["args"], "result": given["result"]}
            self._send("post-tool", session_id, **details, unheard=True)

    def transform_tool_result(self, tool_name: str, task_id: str, tool_call_id: str, **given: Any) -> Answer:
        if not re.fullmatch(_AFTER, tool_name) or not isinstance(given["result"], str):
            return None
        folder = self._folders_by_call.pop(tool_call_id, _shell_folder(task_id))
        context = self._send_tool("post-tool", tool_name, task_id, tool_call_id, folder, given).get("context")
        return with_context(given["result"], context) if context else None

    def pre_verify(self, session_id: str, final_response: str, **_: Any) -> Answer:
        """The one place where a turn can be prolonged. Hermes reaches it only after an edit."""
        ask = self._send("stop", session_id, text=final_response, continued=session_id in self._asked).get("ask")
        self._asked[session_id] = bool(ask)
        return {"action": "continue", "message": ask} if ask else None

    def post_llm_call(self, session_id: str, assistant_response: str, **_: Any) -> None:
        asked = self._asked.pop(session_id, None)
        if asked is not False:  # otherwise `pre_verify` has just reported this stop
            self._send("stop", session_id, text=assistant_response, continued=bool(asked), attended=False)

    def on_session_finalize(self, session_id: str | None = None, **_: Any) -> None:
        if session_id in self._platforms:
            self._send("end", session_id)
            del self._platforms[session_id]
            self._summaries.pop(session_id, None)
            self._sessions_by_task = {task: s for task, s in self._sessions_by_task.items() if s != session_id}

    def _send_tool(
        self, hook: str, tool: str, task: str, call: str, folder: str | None, given: dict[str, Any]
    ) -> dict[str, str]:
        # A call made by an `execute_code` script names only its task.
        session = given["session_id"] or self._sessions_by_task.get(task, "")
        if hook == "post-tool" and tool in _EDITS:
            self._editing.add(session)
        details = {"tool": tool, "call": call, "folder": folder, "args": given["args"], "result": given.get("result")}
        # A turn without an edit has no stop at which to ask, so it is asked on the way, as a headless one is.
        return self._send(hook, session, **details, **({} if session in self._editing else {"attended": False}))

    def _send(self, hook: str, own: str, **details: Any) -> dict[str, str]:
        session = self._parents.get(own, own)
        platform = self._platforms.get(session, "")
        who = {"session_id": session, "agent": "" if session == own else own, "platform": platform}
        return send(hook, **{"attended": _is_attended(platform), **who, **details})


def with_context(result: str, context: str) -> str:
    """Hermes parses results to notice edits and failures, so the text goes into the JSON object as one more key."""
    try:
        value, end = json.JSONDecoder().raw_decode(result)
    except ValueError:
        value, end = None, 0
    if not isinstance(value, dict):
        return json.dumps({"result": result, _RESULT_KEY: context}, ensure_ascii=False)
    added = json.dumps({_RESULT_KEY: context}, ensure_ascii=False)[1:]
    return f"{result[: end - 1]}{', ' if value else ''}{added}{result[end:]}"


def _outside_reviews(hook: Callable[..., Answer]) -> Callable[..., Answer]:
    """After a turn, a copy of the agent reviews it under the same session id, with a prompt that no one typed."""

    def callback(**given: Any) -> Answer:
        from tools.skill_provenance import is_background_review

        return None if is_background_review() else hook(**given)

    return callback


def _shell_folder(task: str) -> str | None:
    """Hermes resolves every tool's paths from where its shell last was."""
    from tools.approval import get_current_session_key
    from tools.terminal_tool import get_session_cwd

    folder: str | None = get_session_cwd(get_current_session_key(default="") or task)
    return folder


def _is_attended(platform: str) -> bool:
    if platform != "cli":
        return platform in ("tui", "desktop")
    single = any(word.startswith(_SINGLE_QUERY) for word in sys.argv[1:])
    return os.isatty(0) and not single
