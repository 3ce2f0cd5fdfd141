"""Claude Code's side of the hooks: which events it sends, and their payloads."""

import json
import re
from pathlib import Path
from typing import Any

from benchmarks.replay.records import ROOT, Step


class ClaudeCode:
    def __init__(self, root: Path, transcripts: Path) -> None:
        """Only what `cued init` subscribed to is sent."""
        self._root, self._transcripts = root, transcripts
        hooks = json.loads((root / ".claude/settings.local.json").read_text())["hooks"]
        self._matchers = {name: [group.get("matcher", "") for group in groups] for name, groups in hooks.items()}
        transcripts.mkdir(parents=True, exist_ok=True)

    def payload(self, session: str, step: Step) -> dict[str, Any] | None:
        """None where no hook would run."""
        transcript = self._transcripts / f"{session}.jsonl"
        if step.hook == "Said":
            message = {"role": "assistant", "content": [{"type": "text", "text": step.text}]}
            with transcript.open("a") as file:
                print(json.dumps({"type": "assistant", "message": message}).replace(ROOT, str(self._root)), file=file)
        subject = step.tool or (step.text if step.hook == "SessionStart" else "")
        if not any(_matches(matcher, subject) for matcher in self._matchers.get(step.hook, ())):
            return None
        payload = {"session_id": session, "transcript_path": str(transcript), "cwd": step.cwd}
        payload |= {"hook_event_name": step.hook, **_particulars(step)}
        if step.agent:
            payload |= {"agent_id": step.agent, "agent_type": step.arguments.get("subagent_type", "general-purpose")}
        # A session that moved to another checkout is kept in this one, the only place that the replay may touch.
        if not step.cwd.startswith(ROOT):
            payload["cwd"] = ROOT
        return dict(json.loads(json.dumps(payload).replace(ROOT, str(self._root))))


def _matches(matcher: str, subject: str) -> bool:
    return matcher in ("", "*") or bool(re.fullmatch(matcher, subject))


def _particulars(step: Step) -> dict[str, Any]:
    call = {"tool_name": step.tool, "tool_input": step.arguments, "tool_use_id": step.call}
    stop = {"last_assistant_message": step.text, "stop_hook_active": False}
    by_hook: dict[str, dict[str, Any]] = {
        "SessionStart": {"source": step.text},
        "UserPromptSubmit": {"prompt": step.text},
        "PreToolUse": call,
        "PostToolUse": call | {"tool_response": step.response},
        "PostToolUseFailure": call | {"error": step.output},
        "Stop": stop,
        "SubagentStop": stop,
        "PreCompact": {"trigger": "auto"},
        "PostCompact": {"trigger": "auto", "compact_summary": step.text},
    }
    return by_hook.get(step.hook, {})
