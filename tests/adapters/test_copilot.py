"""Copilot CLI's session logs, in the form that the real client writes."""

import pytest

from cued.clients import load
from tests.adapters.samples import write_rows

GUIDANCE = '\n\nTool "{}" succeeded. Additional guidance from postToolUse hooks:\nProject memory:\n- [a1b2c3 fresh] X'


@pytest.mark.parametrize("appended", ["", GUIDANCE], ids=["plain", "with a note"])
def test_what_hooks_appended_is_no_part_of_a_result(tmp_path, appended):
    results = {"bash": "No such target\n<shellId: 0 completed with exit code 2>", "view": "x = 1\n"}
    rows = [{"type": "session.start", "data": {"sessionId": "s", "context": {"cwd": str(tmp_path)}}}]
    for tool, shown in results.items():
        start = {"toolCallId": tool, "toolName": tool, "arguments": {"command": "make", "path": "a.py"}}
        end = {"toolCallId": tool, "success": True, "result": {"content": shown + appended.format(tool)}}
        rows += [{"type": "tool.execution_start", "data": start}, {"type": "tool.execution_complete", "data": end}]

    events = load("copilot").read_transcript(write_rows(tmp_path / "events.jsonl", rows))

    assert [(e.call.exit_code, e.call.output) for e in events if e.call] == [(2, "No such target"), (None, "x = 1\n")]
