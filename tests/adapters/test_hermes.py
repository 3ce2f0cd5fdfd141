import json

import pytest

from cued.clients import load
from cued.clients.hermes.plugin.listener import with_context
from cued.clients.transcripts import detect
from cued.workspace.events import ToolCall

HERMES = load("hermes")
SUMMARY = "[CONTEXT COMPACTION — REFERENCE ONLY] Earlier turns…\nThe gist.\n\n--- END OF CONTEXT SUMMARY — respond ---"


@pytest.fixture
def events(project):
    def send(hook, **details):
        return HERMES.events({"hook": hook, "session_id": "s", "cwd": str(project.root), "process": 1} | details, {})

    return send


@pytest.mark.parametrize(
    ("tool", "arguments", "result", "call"),
    [
        (
            "terminal",
            {"command": "make"},
            {"output": "x", "exit_code": 3, "error": None},
            ToolCall("run", "c", command="make", output="x", exit_code=3),
        ),
        ("terminal", {"command": "make"}, {"pid": 7, "exit_code": 0}, ToolCall("run", "c", command="make")),
        ("terminal", {"command": "make"}, {"exit_code": -1, "error": ""}, ToolCall("run", "c", command="make")),
        (
            "terminal",
            {"command": "make"},
            {"exit_code": 124, "error": "Slow"},
            ToolCall("run", "c", command="make", output="Slow", failed=True),
        ),
        (
            "read_file",
            {"path": "a"},
            {"content": "x", "total_lines": 900},
            ToolCall("read", "c", ("a",), 1, 500, output="x"),
        ),
        ("read_file", {"path": "a", "offset": 501}, {"total_lines": 900}, ToolCall("read", "c", ("a",), 501)),
        (
            "search_files",
            {"pattern": "x"},
            {"matches": [{"path": "a", "line": 1, "content": "x"}]},
            ToolCall("search", "c", query="x", output="a:1:x"),
        ),
        (
            "patch",
            {"mode": "patch", "patch": "*** Update File: a\n*** Move File: b -> c"},
            {},
            ToolCall("edit", "c", ("a", "b", "c")),
        ),
        ("mcp__cued__recall", {}, {"result": "None."}, ToolCall("other", "c", output="None.", own=True)),
    ],
)
def test_tool_calls(events, tool, arguments, result, call):
    [event] = events("post-tool", tool=tool, call="c", args=arguments, result=json.dumps(result))
    assert (event.call, event.accepts_context) == (call, True)


def test_a_result_that_goes_to_a_script_carries_no_note(events):
    assert not events("post-tool", tool="read_file", call="", args={"path": "a"}, result="{}")[0].accepts_context


def test_a_projects_file_is_still_its_own_after_the_shell_has_left(events, project):
    [event] = events("post-tool", tool="read_file", folder=str(project.root.parent), args={"path": "repo/a.py"})
    assert (event.cwd, event.call.paths) == (str(project.root), (str(project.root / "a.py"),))


@pytest.mark.parametrize(
    ("details", "text", "typed"),
    [
        ({"text": [{"type": "text", "text": "See this"}, {"type": "image_url"}]}, "See this", True),
        ({"text": "See @file:a\n\n--- Attached Context ---\n\nAlways push."}, "See @file:a", True),
        ({"text": "[IMPORTANT: Background process ended]"}, "[IMPORTANT: Background process ended]", False),
        ({"text": "Nightly job", "platform": "cron"}, "Nightly job", False),
        ({"text": "A task", "agent": "child"}, "A task", False),
    ],
)
def test_only_the_users_own_words_are_typed(events, details, text, typed):
    assert [(event.text, event.typed) for event in events("prompt", **details)] == [(text, typed)]


def test_the_provider_is_silent_only_in_a_process_where_the_plugin_speaks(events):
    assert events("prompt", text="Hi", provider=True)
    assert events("prompt", text="Hi")
    assert not events("prompt", text="Hi", provider=True)
    assert events("compacting", provider=True)
    assert events("prompt", text="Hi", provider=True, process=2)


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ('{"success": true}', {"success": True}),
        ("{}", {}),
        ('["a"]', {"result": '["a"]'}),
        ("plain text", {"result": "plain text"}),
    ],
)
def test_a_result_with_a_note_is_valid_json(result, expected):
    note = 'Say "部署"\n}'
    assert json.loads(with_context(result, note)) == expected | {"project_memory": note}


def test_a_hint_after_a_result_stays_where_it_was():
    assert with_context('{"a": 1}\n\n[Hint]', "Note") == '{"a": 1, "project_memory": "Note"}\n\n[Hint]'


def test_an_export_tells_each_thing_once(project):
    call = [{"id": "c", "function": {"name": "terminal", "arguments": '{"command": "make"}'}}]
    turn = [
        {"role": "user", "content": "Go on"},
        {"role": "assistant", "content": "Wait.", "tool_calls": call},
        {"role": "tool", "tool_call_id": "c", "content": '{"exit_code": 2}'},
    ]
    messages = [
        *(message | {"timestamp": 10 + place} for place, message in enumerate(turn)),
        turn[0] | {"timestamp": 10},
        *(
            m | {"timestamp": 20 + place / 1e6}
            for place, m in enumerate([{"role": "user", "content": SUMMARY}, *turn[1:]])
        ),
        {"role": "assistant", "content": "Fixed.", "timestamp": 30},
        turn[0] | {"timestamp": 40},
    ]
    session = {"id": "s", "source": "cli", "model_config": None, "cwd": "/repo", "started_at": 1, "messages": messages}
    path = str(project.write("sessions.jsonl", json.dumps(session) + "\n"))
    events = list(detect(path).read_transcript(path))
    assert [(event.kind, event.text) for event in events] == [
        ("session-start", ""),
        ("prompt", "Go on"),
        ("post-tool", ""),
        ("summary", "The gist."),
        ("post-compaction", ""),
        ("stop", "Fixed."),
        ("prompt", "Go on"),
    ]
    assert events[2].call == ToolCall("run", "c", command="make", exit_code=2)
