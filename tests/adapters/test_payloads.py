"""Claude Code's and Codex's payloads as events, and events' replies as each client accepts them."""

import json
import random
import sys

import pytest

from cued.clients import load, shell_author
from cued.clients.payloads import OUTPUT_LIMIT
from cued.notes.note import Author
from cued.workspace.errors import CuedError
from cued.workspace.events import Reply
from cued.workspace.text import count_tokens
from tests.adapters.samples import assert_well_formed, captured, damaged, write_rows

PAYLOADS = {client: captured(client) for client in ("claude-code", "codex")}
EVERYTHING = Reply(context="CONTEXT", deny="DENY", ask="ASK", notice="NOTICE")


def event_of(client, name, environ=None, **changes):
    [event] = load(client).events(PAYLOADS[client][name] | changes, environ or {})
    return event


def all_events(client):
    return [(payload, event) for payload in PAYLOADS[client].values() for event in load(client).events(payload, {})]


@pytest.mark.parametrize(
    ("client", "name", "expected"),
    [
        ("claude-code", "SessionStart.startup", {"kind": "session-start", "resumed": False, "cwd": "/repo"}),
        ("claude-code", "SessionStart.clear", {"kind": "session-start", "resumed": False}),
        ("claude-code", "SessionStart.resume", {"kind": "session-start", "resumed": True}),
        ("claude-code", "SessionStart.fork", {"kind": "session-start", "resumed": True}),
        ("claude-code", "SessionStart.compact", {"kind": "post-compaction", "agent": ""}),
        ("claude-code", "SessionStart.compact-in-subagent", {"kind": "post-compaction", "agent": "ad6ceda9fea16f629"}),
        ("claude-code", "UserPromptSubmit", {"kind": "prompt", "text": "hello", "typed": True}),
        ("claude-code", "UserPromptSubmit.task-notification", {"kind": "prompt", "typed": False}),
        ("claude-code", "PreCompact.auto", {"kind": "pre-compaction", "accepts_context": True}),
        ("claude-code", "PostCompact.auto", {"kind": "summary", "text": "SUMMARY", "accepts_context": False}),
        ("claude-code", "SubagentStart", {"kind": "subagent-start", "agent": "a8dfc2403541fd522"}),
        ("claude-code", "SubagentStop", {"kind": "subagent-stop", "accepts_context": False}),
        ("claude-code", "Stop", {"kind": "stop", "text": "f1 now returns 11.", "continued": False, "attended": False}),
        ("claude-code", "Stop.continued", {"continued": True}),
        ("claude-code", "PostToolUse.Read", {"action": "read", "first_line": 4, "last_line": 6}),
        ("claude-code", "PostToolUse.Read-in-subagent", {"last_line": None, "agent": "a8dfc2403541fd522"}),
        ("claude-code", "PostToolUseFailure.Read", {"action": "read", "failed": True}),
        ("claude-code", "PreToolUse.Edit", {"kind": "pre-tool", "action": "edit", "paths": ("/repo/src/app.py",)}),
        ("claude-code", "PostToolUse.Write", {"action": "edit", "paths": ("/repo/src/new.py",), "output": ""}),
        ("claude-code", "PostToolUse.Grep", {"action": "search", "query": "f2", "output": "src/app.py:7:def f2():"}),
        ("claude-code", "PostToolUse.Glob", {"action": "search", "output": "src/app.py\nsrc/new.py"}),
        ("claude-code", "PreToolUse.Bash", {"action": "run", "exit_code": None}),
        ("claude-code", "PostToolUse.Bash", {"exit_code": 0, "output": "out\nerr"}),
        ("claude-code", "PostToolUseFailure.Bash", {"exit_code": 3, "output": "out\nboom", "failed": False}),
        ("claude-code", "PostToolUse.Bash-timed-out", {"exit_code": None}),
        ("claude-code", "PostToolUse.Bash-no-match", {"exit_code": None}),
        ("claude-code", "PreToolUse.Agent", {"action": "delegate", "query": "SUBTASK read app.py"}),
        ("claude-code", "PreToolUse.mcp", {"action": "other", "own": False}),
        ("codex", "session-start-ephemeral", {"kind": "session-start", "transcript": ""}),
        ("codex", "session-start-resume", {"resumed": True}),
        ("codex", "session-start-compact", {"kind": "post-compaction"}),
        ("codex", "pre-compact", {"kind": "pre-compaction", "accepts_context": False}),
        ("codex", "user-prompt-submit", {"text": "Fix the bug in a.py", "typed": True}),
        ("codex", "pre-tool-use-bash-workdir", {"action": "run", "cwd": "/repo/pkg"}),
        ("codex", "post-tool-use-bash-exit-3", {"output": "boom\n", "exit_code": None}),
        ("codex", "post-tool-use-apply-patch", {"action": "edit", "paths": ("a.py",)}),
        ("codex", "pre-tool-use-spawn-agent", {"action": "delegate", "query": "SUBTASK look at a.py"}),
        ("codex", "post-tool-use-in-subagent", {"agent": "01a2ae03-2a5b-7911-88b2-24393ebbc95c"}),
        ("codex", "stop-after-continuation", {"kind": "stop", "continued": True, "attended": False}),
    ],
)
def test_captured_payload(client, name, expected):
    event = event_of(client, name)
    found = event._asdict() | (event.call._asdict() if event.call else {})
    assert {key: found[key] for key in expected} == expected


@pytest.mark.parametrize("name", ["SubagentStop.compaction", "PostToolBatch.parallel", "Interrupt", "CwdChanged"])
def test_payload_that_is_no_event(name):
    assert load("claude-code").events(PAYLOADS["claude-code"][name], {}) == []


@pytest.mark.parametrize(("client", "name"), [("claude-code", "PreToolUse.mcp"), ("codex", "post-tool-use-mcp")])
def test_cueds_own_tools_are_marked(client, name):
    call = event_of(client, name, tool_name="mcp__cued__recall").call
    assert (call.action, call.own) == ("other", True)


def test_an_interrupted_command_has_no_exit_code():
    event = event_of("claude-code", "PostToolUseFailure.Bash", is_interrupt=True)
    assert event.call.exit_code is None
    assert "PostToolUseFailure" in load("claude-code").respond(event, Reply("x"))


@pytest.mark.parametrize(
    ("environ", "attended"),
    [
        ({"CLAUDE_CODE_SESSION_ATTENDED": "1"}, True),
        ({"CLAUDE_CODE_SESSION_ATTENDED": "0", "CLAUDE_CODE_ENTRYPOINT": "cli"}, False),
        ({"CLAUDE_CODE_ENTRYPOINT": "cli"}, True),
        ({"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}, False),
    ],
)
def test_claude_code_is_attended_only_when_it_says_so(environ, attended):
    assert event_of("claude-code", "Stop", environ).attended is attended


@pytest.mark.parametrize(("source", "attended"), [("cli", True), ("vscode", True), ("exec", False), ({}, False)])
def test_codex_is_attended_only_when_its_transcript_says_so(tmp_path, source, attended):
    path = write_rows(tmp_path / "t.jsonl", [{"type": "session_meta", "payload": {"source": source}}])
    assert event_of("codex", "stop", transcript_path=path).attended is attended


@pytest.mark.parametrize("size", [0, 70_000, 1_100_000])
def test_codex_exit_code_comes_from_the_transcript(tmp_path, size):
    def completed(call_id, code):
        return {"payload": {"item": {"id": call_id, "aggregated_output": "x" * size, "exit_code": code}}}

    path = write_rows(tmp_path / "t.jsonl", [completed("call_2", 3), completed("call_22", 0)])
    assert event_of("codex", "post-tool-use-bash-exit-3", transcript_path=path).call.exit_code == 3


def test_a_huge_result_keeps_its_start_its_end_and_its_cost():
    response = {"stdout": "START" + "x" * 20_000_000 + "END"}
    output = event_of("claude-code", "PostToolUse.Bash", tool_response=response).call.output
    assert (output[:5], output[-3:]) == ("START", "END")
    assert len(output) < OUTPUT_LIMIT + 10
    assert count_tokens(output) > 25_000  # the most that the client shows of one result


@pytest.mark.parametrize("client", PAYLOADS)
def test_a_reply_names_its_event_and_never_allows_or_alters_a_call(client):
    for payload, event in all_events(client):
        assert load(client).respond(event, Reply()) == ""
        printed = load(client).respond(event, EVERYTHING)
        assert ("CONTEXT" in printed) == event.accepts_context
        assert ("DENY" in printed) == (event.kind == "pre-tool")
        assert ("ASK" in printed) == (event.kind == "stop")
        if (client, event.kind) == ("claude-code", "pre-compaction"):
            assert printed == "CONTEXT"
            continue
        reply = json.loads(printed or "{}")
        specific = reply.pop("hookSpecificOutput", {"hookEventName": payload["hook_event_name"]})
        assert specific.pop("hookEventName") == payload["hook_event_name"]
        assert specific.pop("permissionDecision", "deny") == "deny"
        assert set(specific) <= {"additionalContext", "permissionDecisionReason"}
        assert set(reply) <= {"systemMessage"} | ({"decision", "reason"} if event.kind == "stop" else set())


@pytest.mark.parametrize("client", PAYLOADS)
def test_a_notice_is_for_the_user_alone(client):
    for _, event in all_events(client):
        expected = "" if event.kind == "session-end" else '{"systemMessage": "NOTICE"}'
        assert load(client).respond(event, Reply(notice="NOTICE")) == expected


@pytest.mark.parametrize("client", PAYLOADS)
def test_damaged_payloads_give_well_formed_events_or_none(client):
    chance, events = random.Random(7), []
    for payload in list(PAYLOADS[client].values()) * 100:
        events += load(client).events(damaged(payload, chance), {})
    assert len(events) > 1000
    for event in events:
        assert_well_formed(event)
        load(client).respond(event, EVERYTHING).encode()


@pytest.mark.parametrize(
    ("environ", "author"),
    [
        ({"TERM": "xterm"}, None),
        ({"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s"}, Author("agent", "claude-code", "s")),
        ({"CLAUDECODE": "1"}, Author("agent", "claude-code", "")),
        ({"CODEX_THREAD_ID": "sub", "CODEX_SESSION_ID": "s"}, Author("agent", "codex", "s")),
        ({"CLAUDECODE": "1", "CODEX_SESSION_ID": "s"}, Author("agent", "codex", "s")),
    ],
)
def test_shell_author(environ, author):
    assert shell_author(environ) == author


def test_an_unknown_client_is_refused_with_the_choices():
    with pytest.raises(CuedError, match="claude-code, codex"):
        load("claude")


@pytest.mark.parametrize("client", PAYLOADS)
def test_a_hook_imports_no_installer_or_transcript_reader(project, client):
    program = (
        "import json, sys; from cued.clients import load\n"
        f"for payload in json.load(sys.stdin).values(): load({client!r}).events(payload, {{}})\n"
        "print(*sys.modules)"
    )
    modules = project.run(sys.executable, "-c", program, stdin=json.dumps(PAYLOADS[client])).stdout.split()
    assert f"cued.clients.{client.replace('-', '_')}.hooks" in modules
    assert [name for name in modules if name.endswith((".install", ".transcript", ".setup", "dataclasses"))] == []
