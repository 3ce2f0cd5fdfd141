import json
from collections import Counter

import pytest

from cued.clients import load
from cued.clients.transcripts import detect
from cued.workspace.events import Reply, ToolCall

OPENCODE = load("opencode")
NO_QUESTIONS = [{"permission": "question", "pattern": "*", "action": "deny"}]


def events(hook, given=None, output=None, **more):
    payload = {"hook": hook, "input": {"sessionID": "ses_1"} | (given or {}), "output": output, "directory": "/repo"}
    return OPENCODE.events(payload | more, {})


def said(text, **fields):
    return {"type": "text", "text": text} | fields


@pytest.mark.parametrize(
    ("tool", "arguments", "output", "call"),
    [
        (
            "bash",
            {"command": "make"},
            {"output": "x", "metadata": {"exit": 3}},
            ToolCall("run", command="make", output="x", exit_code=3),
        ),
        ("bash", {"command": "make"}, {"metadata": {"exit": None}}, ToolCall("run", command="make")),
        ("read", {"filePath": "a", "offset": 5, "limit": 2}, {}, ToolCall("read", "", ("a",), 5, 6)),
        (
            "read",
            {"filePath": "a"},
            {"metadata": {"display": {"lineStart": 1, "lineEnd": 2000, "totalLines": 9000}}},
            ToolCall("read", "", ("a",), 1, 2000),
        ),
        ("read", {"filePath": "src"}, {"metadata": {"display": {"type": "directory"}}}, ToolCall("other")),
        ("grep", {}, {"output": "a😀\n\n😀", "metadata": {"cuedCharacters": 3}}, ToolCall("search", output="a😀")),
        ("grep", {"pattern": "x", "path": "src"}, {}, ToolCall("search", "", ("src",), query="x")),
        ("apply_patch", {"patchText": "*** Update File: a\n*** Add File: b\n"}, {}, ToolCall("edit", "", ("a", "b"))),
        ("cued_recall", {}, {"content": [said("None.")]}, ToolCall("other", output="None.", own=True)),
    ],
)
def test_tool_calls(tool, arguments, output, call):
    [event] = events("tool.execute.after", {"tool": tool, "args": arguments}, output)
    assert (event.kind, event.call, event.accepts_context) == ("post-tool", call, True)


def test_a_command_runs_in_its_own_folder_and_takes_no_context_beforehand():
    [event] = events("tool.execute.before", {"tool": "bash"}, {"args": {"command": "ls", "workdir": "src"}})
    assert (event.kind, event.cwd) == ("pre-tool", "/repo/src")
    assert json.loads(OPENCODE.respond(event, Reply("A note", deny="No."))) == {"deny": "No."}


def test_a_tool_that_failed_is_journalled_but_carries_no_note():
    part = {"tool": "read", "state": {"status": "error", "input": {"filePath": "a"}, "error": "Not found"}}
    [event] = events("event:message.part.updated", {"properties": {"part": part}})
    assert (event.call.failed, event.call.paths, event.accepts_context) == (True, ("a",), False)


@pytest.mark.parametrize(
    ("parts", "more", "text", "typed"),
    [
        ([said('"Fix \\"it\\" now"')], {}, 'Fix "it" now', True),
        ([said('"a b" or "c d"')], {}, '"a b" or "c d"', True),
        ([said("See @a"), said("The file's text", synthetic=True)], {}, "See @a", True),
        ([said("What did you learn?", synthetic=True)], {}, "", False),
        ([said("A command's template")], {"expanded": True}, "A command's template", False),
        ([said("A task")], {"lineage": [{"id": "ses_0"}, {"id": "ses_1"}]}, "A task", False),
    ],
)
def test_only_the_users_own_words_are_typed(parts, more, text, typed):
    [event] = events("chat.message", output={"parts": parts}, **more)
    assert (event.text, event.typed) == (text, typed)


def test_a_session_that_the_plugin_did_not_see_created_is_resumed():
    start, prompt = events("chat.message", output={"parts": [said("Go on")]}, resumed=True)
    assert (start.kind, start.resumed, prompt.kind) == ("session-start", True, "prompt")


def test_a_subagent_is_an_agent_of_the_outermost_session():
    [event] = events("event:session.idle", lineage=[{"id": "top"}, {"id": "middle"}, {"id": "ses_1"}])
    assert (event.kind, event.session, event.agent) == ("subagent-stop", "top", "ses_1")


@pytest.mark.parametrize(
    ("more", "asked"),
    [({}, True), ({"interrupted": True}, False), ({"lineage": [{"id": "ses_1", "permission": NO_QUESTIONS}]}, False)],
)
def test_a_question_is_put_only_where_someone_is_waiting(more, asked):
    [stop] = events("event:session.idle", **more)
    assert bool(OPENCODE.respond(stop, Reply(ask="Learned?"))) == asked


def export():
    ran = {"status": "completed", "input": {"command": "make"}, "metadata": {"exit": 2}, "time": {"end": 3000}}
    messages = [
        ({"role": "user", "summary": {"diffs": []}}, [said('"Fix it"'), said("A note", synthetic=True)]),
        (
            {"role": "assistant", "finish": "tool-calls"},
            [said("Wait."), {"type": "tool", "tool": "bash", "state": ran}],
        ),
        ({"role": "assistant", "summary": True}, [said("Summary")]),
        ({"role": "assistant", "finish": "stop"}, [said("Fixed.")]),
    ]
    info = {"id": "ses_1", "directory": "/repo", "time": {"created": 1000}}
    return json.dumps({"info": info, "messages": [{"info": i, "parts": p} for i, p in messages]}, indent=2)


@pytest.mark.parametrize("saved", [export(), "\ufeff" + export().replace("\n", "\r\n")], ids=["clean", "bom-crlf"])
def test_an_export_is_read(project, saved):
    path = str(project.write("session.json", saved))
    assert [(event.kind, event.text, event.time) for event in detect(path).read_transcript(path)] == [
        ("session-start", "", 1),
        ("prompt", "Fix it", 1),
        ("post-tool", "", 3),
        ("summary", "Summary", 3),
        ("post-compaction", "", 3),
        ("stop", "Fixed.", 3),
    ]


def test_a_cut_export_or_a_damaged_database_counts_as_broken(project):
    skipped = Counter()
    for path in (project.write("cut.json", export()[:200]), f"{project.write('opencode.db', 'junk' * 100)}#ses_1"):
        assert list(OPENCODE.read_transcript(str(path), skipped)) == []
    assert skipped == {"broken": 2}


@pytest.mark.parametrize("flags", [(), ("--user",)])
def test_init_doctor_and_uninstall(project, flags):
    folder = project.home / ".config/opencode" if flags else project.root / ".opencode"
    project.cued("init", "--harness", "opencode", "--no-model", *flags)
    assert json.loads((folder / "opencode.json").read_text())["mcp"]["cued"]["type"] == "local"
    assert project.git("status", "--porcelain") == ""
    assert [check["level"] for check in project.json("doctor", status=None) if check["topic"] == "opencode"] == ["ok"]
    project.cued("uninstall", *flags)
    assert not folder.exists()
