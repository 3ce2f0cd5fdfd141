"""The real clients start the server that `init` registered, and call its tools."""

import pytest

from tests.clients.drivers import driver_for
from tests.clients.script import Mcp, Say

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
