"""Copilot CLI runs the hooks and the MCP server that were installed for Claude Code."""

import json

import pytest

from tests.clients.drivers import driver_for
from tests.clients.script import Mcp, Read, Say, Shell

pytestmark = pytest.mark.client

CLAIM = "The gateway drops a fourth attempt without an error."


def test_claude_codes_hooks_do_nothing_in_it_and_the_tools_work(project):
    copilot = driver_for("copilot", project)
    project.write("retry.py", "ATTEMPTS = 3\n")
    project.cued("init", "--no-model", "--harness", "claude-code")
    project.remember(CLAIM, "--anchor", "retry.py")
    settings = json.loads((file := project.root / ".claude/settings.local.json").read_text())
    settings["hooks"]["PostToolUse"][0]["hooks"].append({"type": "command", "command": "touch hooks-ran"})
    file.write_text(json.dumps(settings))
    read, recall = Read("retry.py"), Mcp("recall", {"query": "gateway"})
    saving = Shell("cued remember --by user 'Never retry.'; cued remember 'Retries are logged.'")

    run = copilot.run("Look at retry.py", read, saving, recall, Say("Done."))

    assert (project.root / "hooks-ran").exists()
    assert (run.status, run.stdout.strip()) == (0, "Done.")
    assert "ATTEMPTS = 3" in run.after(read)
    assert CLAIM not in run.before(recall)
    assert run.after(recall).count(CLAIM) == 1
    assert {note["text"] for note in project.json("list")} == {CLAIM, "Retries are logged."}
