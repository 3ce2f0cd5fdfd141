"""The real clients start the server that `init` registered, and call its tools."""

import os

import pytest

from cued.notes.store import open_store
from cued.session import journal
from tests.clients.drivers import driver_for
from tests.clients.script import Mcp, Say, Shell, Tool
from tests.clients.terminal import Dialogue

pytestmark = pytest.mark.client

CLAIM = "The gateway drops a fourth attempt without an error."


@pytest.fixture
def sources(project):
    project.write("retry.py", 'def attempts():\n    """How often a request is retried."""\n    return 3\n')
    project.write("client.py", "from retry import attempts\n\n\ndef send():\n    return attempts()\n")
    project.commit()


def new_in(run, step):
    return "\n".join(set(run.after(step).splitlines()) - set(run.before(step).splitlines()))


@pytest.mark.parametrize("name", ["claude-code", "codex"])
def test_each_tool_answers(project, sources, name):
    driver = driver_for(name, project)
    driver.install()
    note = project.remember(CLAIM, "--anchor", "retry.py::attempts")
    expected = {
        Mcp("recall", {"query": "gateway attempt"}): CLAIM,
        Mcp("locate", {"name": "attempts"}): "retry.py:1",
        Mcp("trace", {"name": "attempts"}): "client.py:5",
        Mcp("search", {"question": "how often is a request retried"}): "return 3",
        Mcp("remember", {"text": "Sending is not idempotent.", "anchors": ["client.py::send"]}): "Saved",
        Mcp("remember", {"text": "Misplaced.", "anchors": ["client.py::sned"]}): "send",
        Mcp("task", {"action": "start", "goal": "Raise the limit"}): "is active",
        Mcp("resume"): "Raise the limit",
        Mcp("guard", {"step": "command", "target": "ls"}): "allow",
        Mcp("note", {"id": note, "action": "revoke", "reason": "The gateway is gone."}): "The gateway is gone.",
    }

    run = driver.run("Go ahead.", *expected, Say())

    for step, answer in expected.items():
        assert answer in new_in(run, step), step
    [saved] = [each for each in project.json("list") if each["id"] != note]
    assert (saved["text"], saved["evidence"]) == ("Sending is not idempotent.", "agent-claimed")


def test_claude_code_finds_the_server_where_a_team_has_its_own_list(project, sources):
    project.write(".mcp.json", '{"mcpServers": {}}\n')
    project.commit()
    claude = driver_for("claude-code", project)
    claude.install()
    locate = Mcp("locate", {"name": "attempts"})
    assert "retry.py:1" in claude.run("Go ahead.", locate, Say()).after(locate)


def test_claude_codes_calls_follow_it_into_a_worktree_and_a_new_session(project, sources):
    claude = driver_for("claude-code", project)
    claude.allowed += ",EnterWorktree"
    claude.install()
    moved, locate = Shell("git mv retry.py moved.py"), Mcp("locate", {"name": "attempts"})
    dialogue = Dialogue(
        (claude.greeting, "Hello"),
        ("First.", "/clear"),
        ("/clear", "Go on"),
        ("Second.", "/exit"),
        ("Keep worktree", ""),
    )

    run = claude.run(
        dialogue,
        Mcp("remember", {"text": "Before."}),
        Say("First."),
        Tool("EnterWorktree", {"name": "side"}),
        moved,
        locate,
        Mcp("remember", {"text": "After."}),
        Say("Second."),
        arguments=("--permission-mode", "acceptEdits"),  # in auto mode a model would have to judge the command
    )

    assert "moved.py:1" in new_in(run, locate)
    assert len({stored.note.session for stored in open_store(project.workspace).all()} - {""}) == 2


def test_sandboxed_codex_may_write_and_its_session_is_known(project, sources):
    codex = driver_for("codex", project)
    codex.sandbox = "workspace-write"
    codex.install()
    codex.run("Go ahead.", Mcp("remember", {"text": CLAIM}), Say())
    [stored] = open_store(project.workspace).all()
    assert stored.note.client == "codex"
    assert os.path.exists(journal.session_file(project.workspace, stored.note.session))
    assert stored.note.session
