"""From the rows of a transcript to steps. cued's own reader is not used, since cued is what is being measured."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from benchmarks.replay.records import DELEGATING_TOOLS, ROOT, Step

Row = dict[str, Any]

_NO_PROMPT = ("<local-command-", "<command-name>", "<bash-")  # the client answers these by itself
_INTERRUPTED = "[Request interrupted"
_REFUSED = "The user doesn't want to"
_NUMBERED_LINE = re.compile(r"^ *(\d+)[→\t](.*)$", re.MULTILINE)
_COMMIT_MADE = re.compile(r"^\[\S+(?: \(root-commit\)| HEAD)? ([0-9a-f]{7,40})\] ", re.MULTILINE)


def steps_of(rows: Iterable[Row]) -> list[Step]:
    reader = _Reader()
    for row in rows:
        reader.follow(row)
    return reader.finish()


class _Reader:
    def __init__(self) -> None:
        self._steps: list[Step] = []
        self._now = Step("", 0.0)
        self._calls: dict[str, Step] = {}  # awaiting a result
        self._subagents: dict[str, str] = {}  # by the call that started each
        self._answer = ""  # ends the turn, unless a tool call follows

    def follow(self, row: Row) -> None:
        kind, data = row.get("type"), row.get("data") or {}
        is_subagents = kind == "progress" and data.get("type") == "agent_progress"
        if not (is_subagents or kind in ("user", "assistant", "system")) or row.get("isSidechain"):
            return
        if row.get("subtype") in ("stop_hook_summary", "turn_duration") or _is_prompt(row):
            self._end_turn(is_interrupted=_text(_parts(row)).startswith(_INTERRUPTED))
        self._locate(row)
        if is_subagents:
            agent = self._subagent(row.get("parentToolUseID", ""), data.get("agentId", ""))
            self._tools(data.get("message") or {}, agent)
        elif row.get("subtype") == "compact_boundary":
            self._add("PreCompact")
            self._add("SessionStart", text="compact")
        elif row.get("isCompactSummary"):
            self._add("PostCompact", text=_text(_parts(row)))
        elif _is_prompt(row):
            self._prompt(_text(_parts(row)))
        elif kind != "system":
            if kind == "assistant" and (said := _text(_parts(row))):
                self._answer = said
                self._add("Said", text=said)
            self._tools(row, "")

    def finish(self) -> list[Step]:
        if self._steps:
            self._end_turn()
            self._add("SessionEnd")
        return self._steps

    def _locate(self, row: Row) -> None:
        stamp = datetime.fromisoformat(row["timestamp"]).timestamp() if row.get("timestamp") else 0.0
        self._now = Step("", max(stamp, self._now.time), row.get("cwd") or ROOT, row.get("gitBranch") or "")
        if not self._steps:
            self._add("SessionStart", text="startup")

    def _add(self, hook: str, **fields: Any) -> Step:
        self._steps.append(self._now._replace(hook=hook, **fields))
        return self._steps[-1]

    def _end_turn(self, is_interrupted: bool = False) -> None:
        if self._answer and not is_interrupted:
            self._add("Stop", text=self._answer)
        self._answer = ""

    def _prompt(self, said: str) -> None:
        if said.startswith("<command-message>"):
            said = " ".join(re.findall(r"<command-(?:name|args)>(.*?)</command-", said, re.DOTALL)).strip()
        if said and not said.startswith((*_NO_PROMPT, _INTERRUPTED)):
            self._add("UserPromptSubmit", text=said)

    def _subagent(self, call: str, agent: str) -> str:
        if call not in self._subagents:
            self._subagents[call] = agent or call
            arguments = self._calls.get(call, self._now).arguments
            task = arguments.get("prompt", "")
            self._add("SubagentStart", agent=self._subagents[call], call=call, arguments=arguments, text=task)
        return self._subagents[call]

    def _tools(self, row: Row, agent: str) -> None:
        for part in _parts(row):
            if part.get("type") == "tool_use":
                self._answer = self._answer if agent else ""
                call = {"tool": part["name"], "call": part["id"], "arguments": part.get("input") or {}}
                self._calls[part["id"]] = self._add("PreToolUse", agent=agent, **call)
            elif part.get("type") == "tool_result" and part.get("tool_use_id") in self._calls:
                self._result(self._calls[part["tool_use_id"]], part, row.get("toolUseResult"))
                del self._calls[part["tool_use_id"]]

    def _result(self, asked: Step, part: Row, response: Any) -> None:
        output = _text(_listed(part.get("content")))
        call = {"agent": asked.agent, "tool": asked.tool, "call": asked.call, "arguments": asked.arguments}
        made = _COMMIT_MADE.findall(output) if "commit" in asked.command else []
        call |= {"output": output, "commit": made[-1] if made else ""}
        if part.get("is_error"):
            if not output.startswith(_REFUSED):
                self._add("PostToolUseFailure", **call)
            return
        response = response if isinstance(response, dict) else _rebuilt_response(asked.tool, output)
        if asked.tool in DELEGATING_TOOLS and (report := _text(_listed(response.get("content")))):
            agent = self._subagent(asked.call, response.get("agentId", ""))
            self._add("SubagentStop", agent=agent, call=asked.call, arguments=asked.arguments, text=report)
        self._add("PostToolUse", response=response, **call)


def _rebuilt_response(tool: str, output: str) -> Row:
    """A subagent's rows hold only what its model was shown."""
    if tool == "Read" and (lines := _NUMBERED_LINE.findall(output)):
        content = "\n".join(line for _, line in lines)
        return {"type": "text", "file": {"content": content, "startLine": int(lines[0][0]), "numLines": len(lines)}}
    return {"stdout": output, "stderr": ""} if tool == "Bash" else {"content": output}


def _is_prompt(row: Row) -> bool:
    is_users = row.get("type") == "user" and not row.get("isMeta") and not row.get("isCompactSummary")
    return is_users and all(part.get("type") != "tool_result" for part in _parts(row))


def _parts(row: Row) -> list[Row]:
    return _listed((row.get("message") or {}).get("content"))


def _listed(content: Any) -> list[Row]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _text(parts: list[Row]) -> str:
    return "\n".join(part["text"] for part in parts if part.get("type") == "text").strip("\n")
