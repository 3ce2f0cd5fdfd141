"""The ways in which the real Gemini CLI loses what a hook says."""

import json

import pytest

from cued.clients import load
from tests.clients.drivers.gemini_cli import GeminiCli
from tests.clients.script import Edit, Read, Say, Shell, Subagent, Tool

pytestmark = pytest.mark.client

DIRECTIVE = "Write changelog entries in the past tense."
ON_EDIT = "Raise the gateway's limit together with this one."
ON_READ = "Invoices are rounded half to even."


@pytest.fixture
def gemini(project):
    driver = GeminiCli(project)
    project.write("retry.py", "ATTEMPTS = 3\n")
    project.write("billing.py", "def round_invoice(total):\n    return round(total, 2)\n")
    project.commit()
    driver.install("--no-mcp")
    project.remember(DIRECTIVE, "--kind", "directive")
    return driver


def test_a_resumed_session_keeps_its_first_prompt_and_gets_nothing_twice(gemini):
    gemini.run("Rename the ledger module.", Say("Renamed."))

    resumed = gemini.run("Now its tests.", Say(), resume=True).first

    assert [resumed.count(text) for text in ("Rename the ledger module.", "Renamed.", DIRECTIVE)] == [1, 1, 1]


def test_a_note_due_before_a_tool_or_on_a_failed_one_comes_with_the_next_result(gemini, project):
    project.remember(ON_EDIT, "--path", "retry.py", "--event", "pre-edit")
    project.remember("Staging is shared.", "--command", "touch", "--event", "pre-run")
    project.remember(ON_READ, "--anchor", "billing.py")
    edit, touch, read = Edit("retry.py", "ATTEMPTS = 3", "ATTEMPTS = 5"), Shell("touch staged"), Read("billing.py")
    refused = Tool("replace", {"file_path": "billing.py", "old_string": "", "new_string": "x", "instruction": "Fix"})

    run = gemini.run("Go on.", edit, touch, refused, read, Say())

    assert run.after(edit).count(ON_EDIT) == 1
    assert run.after(touch).count("Staging is shared.") == 1
    assert ON_READ not in run.after(refused)
    assert run.after(read).count(ON_READ) == 1


def test_a_subagent_gets_a_note_that_its_parent_has_had(gemini, project):
    project.remember(ON_READ, "--anchor", "billing.py::round_invoice")
    own, delegated = Tool("grep_search", {"pattern": "round_invoice"}), Read("billing.py")
    again = Read("billing.py")

    run = gemini.run("Go on.", own, Subagent("Survey the module.", (delegated, Say())), again, Say())

    assert run.after(own).count(ON_READ) == 1
    assert [run.after(delegated).count(note) for note in (ON_READ, DIRECTIVE)] == [1, 1]
    assert run.after(again).count(ON_READ) == 1
    harness = load(gemini.name)
    [log] = harness.find_transcripts(str(project.root))
    reads = [event for event in harness.read_transcript(log) if event.call and event.call.action == "read"]
    assert [bool(event.agent) for event in reads] == [True, False]


def test_hooks_for_the_project_and_for_the_user_run_once(gemini, project):
    gemini.install("--no-mcp", "--user")

    run = gemini.run("Go on.", Shell("false"), Say())

    assert run.first.count(DIRECTIVE) == 1
    assert [entry["kind"] for entry in journal(project) if entry["kind"].endswith("-tool")] == ["pre-tool", "post-tool"]


@pytest.mark.parametrize("trusted", [True, False])
def test_doctor_and_the_client_agree_on_trust(gemini, project, trusted):
    (project.home / ".gemini").mkdir()
    rules = {str(project.root): "TRUST_FOLDER"} if trusted else {}
    (project.home / ".gemini/trustedFolders.json").write_text(json.dumps(rules))

    run = gemini.run(
        "Go on.", Say(), env={"GEMINI_CLI_TRUST_WORKSPACE": ""}, arguments=["--skip-trust"] * (not trusted)
    )

    levels = {check["level"] for check in project.json("doctor", status=None) if check["topic"] == gemini.name}
    assert (DIRECTIVE in run.first, levels == {"ok"}) == (trusted, trusted)


def journal(project):
    files = sorted((project.root / ".git/cued/journal").iterdir())
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]
