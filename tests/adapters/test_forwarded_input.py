"""Whatever Gemini CLI, OpenCode or Hermes sends or stores, its adapter gives well-formed events or none."""

import json
import random
from collections import Counter

import pytest

from cued.clients import load
from tests.adapters.samples import assert_well_formed, damaged

ARGUMENTS = {
    "file_path": "a",
    "filePath": "a",
    "path": "a",
    "command": "ls",
    "offset": 1,
    "workdir": "b",
    "dir_path": "b",
}
GEMINI_CALL = {
    "id": "c",
    "name": "read_file",
    "args": ARGUMENTS,
    "status": "success",
    "result": [{"functionResponse": {}}],
}
OPENCODE_PART = {"type": "tool", "tool": "bash", "state": {"status": "error", "input": ARGUMENTS, "time": {"end": 1}}}
HERMES_CALL = {"id": "c", "function": {"name": "read_file", "arguments": json.dumps(ARGUMENTS)}}
PAYLOADS = {
    "gemini-cli": [
        {"hook_event_name": name, "session_id": "s", "transcript_path": "t", "timestamp": "1", "prompt": "Hi"}
        | {"tool_name": tool, "tool_input": ARGUMENTS, "tool_response": {"llmContent": "x", "returnDisplay": "x"}}
        for name in ("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent")
        for tool in ("read_file", "run_shell_command")
    ],
    "opencode": [
        {"hook": hook, "lineage": [{"id": "s", "permission": [{}]}], "said": "Hi", "directory": "."}
        | {"input": {"tool": tool, "args": ARGUMENTS, "properties": {"part": OPENCODE_PART}}}
        | {"output": {"parts": [{"type": "text", "text": "Hi"}], "metadata": {"exit": 1, "display": {"lineEnd": 1}}}}
        for hook in ("chat.message", "tool.execute.after", "event:message.part.updated", "event:session.idle")
        for tool in ("read", "bash")
    ],
    "hermes": [
        {"hook": hook, "session_id": "s", "text": "Hi", "tool": tool, "args": ARGUMENTS, "result": "{}", "folder": "b"}
        for hook in ("start", "prompt", "compacted", "post-tool", "stop")
        for tool in ("read_file", "terminal")
    ],
}
TRANSCRIPTS = {
    "gemini-cli": [
        {"sessionId": "s", "kind": "subagent", "directories": ["."], "startTime": "2026-01-01"},
        {"id": "u", "type": "user", "content": [{"text": "Hi"}], "timestamp": "2026-01-01"},
        {"id": "m", "type": "gemini", "content": "Hi", "toolCalls": [GEMINI_CALL]},
    ],
    "opencode": [
        {"info": {"id": "s", "directory": ".", "time": {"created": 1}}}
        | {"messages": [{"info": {"role": "user"}, "parts": [OPENCODE_PART, {"type": "text", "text": "Hi"}]}]}
    ],
    "hermes": [
        {"id": "s", "source": "cli", "cwd": ".", "started_at": 1}
        | {
            "messages": [
                {"role": "assistant", "tool_calls": [HERMES_CALL], "timestamp": 2},
                {"role": "tool", "tool_call_id": "c", "content": "{}"},
            ]
        }
    ],
}


def check(events):
    for event in events:
        assert_well_formed(event)
    return len(events)


@pytest.mark.parametrize("name", PAYLOADS)
def test_damaged_payloads(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chance = random.Random(7)
    assert sum(check(load(name).events(damaged(chance.choice(PAYLOADS[name]), chance), {})) for _ in range(1500)) > 500
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_damaged_transcripts(name, tmp_path):
    chance, path, total = random.Random(7), tmp_path / "session", 0
    for _ in range(600):
        path.write_text("\n".join(json.dumps(damaged(row, chance)) for row in TRANSCRIPTS[name]))
        total += check(list(load(name).read_transcript(str(path), Counter())))
    assert total > 500
