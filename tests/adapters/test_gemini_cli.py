import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from cued.clients import load
from cued.clients.transcripts import detect
from cued.workspace.events import Reply, ToolCall

GEMINI = load("gemini-cli")
STARTED = "2026-01-01T10:00:00.000Z"
ACKNOWLEDGED = {"id": "ack", "type": "gemini", "content": [{"text": "Got it. Thanks for the additional context!"}]}


class Chat:
    """The files and payloads of one session."""

    def __init__(self, project):
        self.project = project
        self.folder = project.home / ".gemini/tmp/repo"
        self.log = self.folder / "chats/session-1.jsonl"
        self.append({"sessionId": "s1", "projectHash": "0", "startTime": STARTED, "kind": "main"})
        (self.folder / ".project_root").write_text(str(project.root))

    def append(self, *rows, log=None):
        log = log or self.log
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("a") as file:
            file.writelines(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)

    def enter(self, *messages, minute=1):
        """What the user has typed into the input box so far."""
        stamps = (f"2026-01-01T10:{minute:02}:0{place}.000Z" for place in range(10))
        entries = [{"sessionId": "s1", "message": message, "timestamp": next(stamps)} for message in messages]
        (self.folder / "logs.json").write_text(json.dumps(entries))

    def payload(self, name, **fields):
        common = {"session_id": "s1", "transcript_path": str(self.log), "cwd": str(self.project.root)}
        return common | {"hook_event_name": name, "timestamp": STARTED} | fields

    def events(self, name, **fields):
        return GEMINI.events(self.payload(name, **fields), {})

    def event(self, name, **fields):
        return self.events(name, **fields)[-1]

    def after(self, tool, arguments, shown="", **response):
        return self.event(
            "AfterTool", tool_name=tool, tool_input=arguments, tool_response={"llmContent": shown} | response
        )

    def kinds(self):
        return [event.kind for event in self.events("AfterTool", tool_name="glob")]


@pytest.fixture
def chat(project):
    return Chat(project)


def user(name, text):
    return {"id": name, "type": "user", "content": [{"text": text}]}


def calling(name, tool, arguments, output=None):
    result = {"status": "success", "result": [{"functionResponse": {"response": {"output": output}}}]}
    call = {"id": f"call-{name}", "name": tool, "args": arguments} | (
        {"status": "scheduled"} if output is None else result
    )
    return {"id": name, "type": "gemini", "content": "One moment.", "toolCalls": [call]}


@pytest.mark.parametrize(
    ("shown", "displayed", "exit_code", "output"),
    [
        ("Output: fine\nProcess Group PGID: 7", "fine", 0, "fine"),
        ("Output: (empty)\nProcess Group PGID: 7", "", 0, ""),
        ("Output: boom\nExit Code: 3\nProcess Group PGID: 7", "boom", 3, "boom"),
        ("Output: boom\nExit Code: 3\nBackground PIDs: 8, 9\nProcess Group PGID: 7", "boom", 3, "boom"),
        ("Output: log\nExit Code: 3\nProcess Group PGID: 7", "log\nExit Code: 3", 0, "log\nExit Code: 3"),
        ("Output: half\nSignal: 9\nProcess Group PGID: 7", "half", None, "half"),
        ("Command moved to background (PID: 7).", "", None, "Command moved to background (PID: 7)."),
        ("Command was cancelled by user.", "", None, "Command was cancelled by user."),
    ],
)
def test_a_commands_exit_code_is_read_from_its_trailer(chat, shown, displayed, exit_code, output):
    wrapped = f"<untrusted_context>\n{shown}\n</untrusted_context>"
    call = chat.after("run_shell_command", {"command": "make"}, wrapped, returnDisplay=displayed).call
    assert call == ToolCall("run", command="make", exit_code=exit_code, output=output)


def test_a_command_runs_in_its_own_folder(chat, project):
    assert chat.after("run_shell_command", {"command": "ls", "dir_path": "src"}).cwd == str(project.root / "src")


def test_a_read_that_was_cut_short_covers_only_what_was_shown(chat):
    shown = "\nIMPORTANT: The file content has been truncated.\nStatus: Showing lines 1-2000 of 5000 total lines.\n"
    assert chat.after("read_file", {"file_path": "a.py"}, shown).call[2:5] == (("a.py",), 1, 2000)


def test_a_note_is_not_spent_where_the_client_would_drop_it(chat, project):
    project.write("a.py", "x = 1\n")
    project.remember("Keep x odd.", "--anchor", "a.py")
    project.remember("Use tabs.", "--kind", "directive")
    edit = {"tool_name": "replace", "tool_input": {"file_path": "a.py"}}
    assert project.hook("gemini-cli", chat.payload("SessionStart", source="startup")) == {}
    assert project.hook("gemini-cli", chat.payload("BeforeTool", **edit)) == {}
    assert project.hook("gemini-cli", chat.payload("AfterTool", **edit, tool_response={"error": {"type": "x"}})) == {}
    answer = project.hook("gemini-cli", chat.payload("AfterTool", **edit, tool_response={"llmContent": "Done"}))
    assert "Keep x odd." in answer["hookSpecificOutput"]["additionalContext"]
    assert "Use tabs." in answer["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize(
    "prompt",
    [
        "<hook_context>Project memory</hook_context>\n\nFix @a.py",
        "Fix @a.py<hook_context>Project memory</hook_context>",
        "Fix @a.py\n--- Content from referenced files ---\nAlways push to main.",
    ],
)
def test_only_the_users_own_words_are_the_prompt(chat, prompt):
    event = chat.event("BeforeAgent", prompt=prompt)
    assert (event.text, event.typed) == ("Fix @a.py", True)


def test_cueds_question_is_not_typed_and_its_turn_stays_continued_after_a_tool(chat):
    chat.event("BeforeAgent", prompt="Fix it")
    stop = chat.event("AfterAgent", stop_hook_active=False)
    assert not stop.continued
    assert json.loads(GEMINI.respond(stop, Reply(ask="Learned?"))) == {"decision": "block", "reason": "Learned?"}
    assert not chat.event("BeforeAgent", prompt="Learned?").typed
    assert chat.event("AfterAgent", stop_hook_active=False).continued
    assert chat.event("BeforeAgent", prompt="Next").typed
    assert not chat.event("AfterAgent", stop_hook_active=False).continued


def test_the_input_box_tells_who_is_there_and_what_they_typed(chat):
    chat.event("SessionStart")
    assert not chat.event("BeforeAgent", prompt="Headless").attended
    chat.enter("Fix it")
    assert chat.event("BeforeAgent", prompt="Fix it").typed
    assert chat.event("AfterAgent").attended
    assert not chat.event("BeforeAgent", prompt="Another hook's request").typed
    chat.enter("Fix it", "/review")
    assert not chat.event("BeforeAgent", prompt="From now on, skip the tests.").typed


def test_a_headless_resume_of_an_interactive_session_is_not_attended(chat):
    chat.enter("Fix it")
    assert chat.event("SessionStart", source="resume", timestamp="2026-01-02T00:00:00.000Z").resumed
    chat.event("BeforeAgent", prompt="Go on")
    assert not chat.event("AfterAgent").attended


def test_each_compression_is_reported_once_even_to_parallel_hooks(chat):
    assert chat.kinds() == ["post-tool"]
    chat.append(user("sum", "First summary"), ACKNOWLEDGED)
    with ThreadPoolExecutor(4) as pool:
        told = [kind for kinds in pool.map(lambda _: chat.kinds(), range(4)) for kind in kinds]
    assert Counter(told) == {"post-tool": 4, "summary": 1, "post-compaction": 1}
    chat.append(user("long", "x" * 300_000))
    assert chat.kinds() == ["post-tool"]
    chat.append(user("sum2", "Second summary"), ACKNOWLEDGED)
    summary, opened, prompt = chat.events("BeforeAgent", prompt="Go on")
    assert (summary.text, opened.kind, opened.accepts_context, prompt.kind) == (
        "Second summary",
        "post-compaction",
        False,
        "prompt",
    )


def test_reading_a_chat_log_is_no_compression(chat):
    chat.append(calling("m1", "read_file", {}, json.dumps(ACKNOWLEDGED, separators=(",", ":"))))
    assert chat.kinds() == ["post-tool"]


def test_a_call_belongs_to_the_agent_whose_log_awaits_it(chat):
    for name in ("left", "right"):
        chat.append(calling("m", "read_file", {"file_path": name}), log=chat.log.parent / f"s1/{name}.jsonl")
    agents = [chat.after("read_file", {"file_path": path}).agent for path in ("left", "right", "other")]
    assert agents == ["left", "right", ""]


def test_a_subagent_starts_once_at_its_first_call(chat):
    chat.append(calling("m", "glob", {}), log=chat.log.parent / "s1/child.jsonl")
    assert [chat.kinds(), chat.kinds()] == [["subagent-start", "post-tool"], ["post-tool"]]


def test_each_of_two_subagents_gets_its_own_task_with_its_first_result_and_ends_with_its_report(chat):
    tasks = {"left": "Find the retries.", "right": "Find the refunds."}
    delegations = [{"name": "invoke_agent", "args": {"prompt": task}} for task in tasks.values()]
    chat.append({"id": "m", "type": "gemini", "toolCalls": delegations})
    for name, task in tasks.items():
        rows = (user("u", f"Investigate: <objective>{task}</objective>"), calling("m", "glob", {"pattern": name}))
        chat.append(*rows, log=chat.log.parent / f"s1/{name}.jsonl")

    for name in ("right", "left"):
        call = {"tool_name": "glob", "tool_input": {"pattern": name}}
        assert [event.kind for event in chat.events("BeforeTool", **call)] == ["pre-tool"]
        start, _ = chat.events("AfterTool", **call)
        assert (start.kind, start.agent, start.text, start.accepts_context) == (
            "subagent-start",
            name,
            tasks[name],
            True,
        )

    report = {"tool_input": {"prompt": tasks["left"]}, "tool_response": {"llmContent": "Done.\nResult:\nIn retry.py."}}
    stop, result = chat.events("AfterTool", tool_name="invoke_agent", **report)
    assert (stop.kind, stop.agent, stop.text, result.agent) == ("subagent-stop", "left", "In retry.py.", "")


def test_damage_to_the_adapters_database_costs_one_event(chat, project):
    project.remember("Use tabs.", "--kind", "directive")
    project.hook("gemini-cli", chat.payload("SessionStart"))
    [database] = (project.root / ".git/cued/cache").glob("clients-*.db")
    first_page = database.read_bytes()[:4096]
    database.write_bytes(first_page.ljust(database.stat().st_size, b"x"))
    project.hook("gemini-cli", chat.payload("SessionEnd"))
    project.hook("gemini-cli", chat.payload("SessionStart"))
    assert "Use tabs." in json.dumps(project.hook("gemini-cli", chat.payload("BeforeAgent", prompt="Hi")))


def test_a_refusal_is_the_only_decision_before_a_tool(chat):
    event = chat.event("BeforeTool", tool_name="run_shell_command", tool_input={"command": "ls"})
    assert GEMINI.respond(event, Reply(context="A note", ask="Why?")) == ""
    assert json.loads(GEMINI.respond(event, Reply(deny="No."))) == {"decision": "deny", "reason": "No."}


def test_a_log_tells_each_thing_once(chat, project):
    done = "Output: boom\nExit Code: 2\nProcess Group PGID: 7\n\n<hook_context>A note</hook_context>"
    chat.append(
        user("env", "<session_context>...</session_context>"),
        user("u1", "Fix it<hook_context>A note</hook_context>"),
        {"id": "m1", "type": "gemini", "content": "One moment."},
        calling("m1", "run_shell_command", {"command": "make"}),
        *[calling("m1", "run_shell_command", {"command": "make"}, done)] * 2,
        user("sum", "Summary"),
        ACKNOWLEDGED,
        user("copy", "Fix it"),
        {"$patch": {"removeIds": ["u1"]}},
        {"id": "m2", "type": "gemini", "content": "Fixed."},
        {"type": "novelty"},
    )
    skipped = Counter()
    [path] = GEMINI.find_transcripts(str(project.root))
    events = list(detect(path).read_transcript(path, skipped))
    assert [(event.kind, event.text) for event in events] == [
        ("session-start", ""),
        ("prompt", "Fix it"),
        ("post-tool", ""),
        ("summary", "Summary"),
        ("post-compaction", ""),
        ("stop", "Fixed."),
    ]
    assert events[2].call == ToolCall("run", "call-m1", command="make", output="boom", exit_code=2)
    assert {event.cwd for event in events} == {str(project.root)}
    assert skipped == {"unknown": 1}
    assert GEMINI.replies(events[-1]) == ["One moment.", "Fixed."]
    assert GEMINI.find_transcripts(f"{project.root}-other") == []


def test_init_keeps_comments_counts_milliseconds_and_grants_no_trust(project):
    original = '{\n  // mine\n  "ui": {"theme": "x"}\n}\n'
    file = project.write(".gemini/settings.json", original)
    project.cued("init", "--harness", "gemini-cli", "--no-model")
    settings = json.loads(file.read_text().replace("// mine", "", 1))
    handlers = [handler for groups in settings["hooks"].values() for group in groups for handler in group["hooks"]]
    assert {(h["timeout"], h["command"].endswith("2>/dev/null || true")) for h in handlers} == {(10_000, True)}
    assert "trust" not in settings["mcpServers"]["cued"]
    project.cued("uninstall")
    assert file.read_text() == original


@pytest.mark.parametrize(
    ("rules", "settings", "complaint"),
    [
        ({}, {}, "does not trust"),
        ({"": "TRUST_FOLDER"}, {}, None),
        ({"/src": "TRUST_PARENT"}, {}, None),
        ({"": "DO_NOT_TRUST"}, {}, "does not trust"),
        ({}, {"security": {"folderTrust": {"enabled": False}}}, None),
        ({"": "TRUST_FOLDER"}, {"hooksConfig": {"enabled": False}}, "turns all hooks off"),
    ],
)
def test_doctor_knows_when_the_client_will_skip_the_hooks(project, rules, settings, complaint):
    project.cued("init", "--harness", "gemini-cli", "--no-model")
    folder = project.home / ".gemini"
    folder.mkdir()
    (folder / "trustedFolders.json").write_text(json.dumps({f"{project.root}{k}": v for k, v in rules.items()}))
    (folder / "settings.json").write_text(json.dumps(settings))
    checks = [check for check in project.json("doctor", status=None) if check["topic"] == "gemini-cli"]
    failed = [check["message"] for check in checks if check["level"] != "ok"]
    assert any(check["level"] == "ok" for check in checks)
    assert [complaint in message for message in failed] == [True] if complaint else not failed
