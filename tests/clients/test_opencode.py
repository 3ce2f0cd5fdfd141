"""The plugin inside the real OpenCode."""

import json
import re

import pytest

from cued.clients.transcripts import read_transcript
from cued.features.capture.question import WHAT
from tests.clients.drivers.opencode import OpenCode
from tests.clients.script import Compact, Read, Say, Shell, Tool, heading_of

pytestmark = pytest.mark.client

DIRECTIVE = "Write changelog entries in the past tense."
ON_RETRY = "The gateway drops a fourth attempt without an error."
ON_BILLING = "Invoices are rounded half to even."


@pytest.fixture
def opencode(project):
    driver = OpenCode(project)
    project.write("retry.py", "ATTEMPTS = 3\n")
    project.write("billing.py", "DIGITS = 2\n")
    project.commit()
    driver.install("--no-mcp")
    project.remember(DIRECTIVE, "--kind", "directive")
    project.remember(ON_RETRY, "--anchor", "retry.py")
    return driver


def test_a_hook_that_hangs_is_given_up_on(opencode, project):
    plugin = project.root / ".opencode/plugins/cued.js"
    hanging = re.sub(r'"command": \[.*?\]', '"command": ["sleep", "600"]', plugin.read_text(), count=1)
    plugin.write_text(hanging.replace("TIMEOUT_MS = 5000", "TIMEOUT_MS = 500"))
    read = Read("retry.py")

    run = opencode.run("Go on.", read, Shell("touch ran"), Say("Done."))

    assert (run.status, run.stdout.strip()) == (0, "Done.")
    assert "ATTEMPTS = 3" in run.after(read)
    assert (project.root / "ran").exists()


def test_plugins_for_the_project_and_for_the_user_forward_once_and_a_resume_repeats_nothing(opencode, project):
    opencode.install("--no-mcp", "--user")

    opencode.run("Rename the ledger module.", Read("retry.py"), Say())
    again = Read("retry.py")
    run = opencode.run("Now its tests.", again, Say(), resume=True)

    assert [run.after(again).count(text) for text in ("Rename the ledger module.", DIRECTIVE, ON_RETRY)] == [1, 1, 1]
    assert project.json("report")["reads"] == 2


def test_a_patch_brings_the_notes_of_each_file(opencode, project):
    project.remember(ON_BILLING, "--anchor", "billing.py")
    opencode.model = "gpt-5"  # these models get `apply_patch` in place of `edit`
    changes = "*** Update File: retry.py\n@@\n-ATTEMPTS = 3\n+ATTEMPTS = 5\n*** Delete File: billing.py"
    patch = Tool("apply_patch", {"patchText": f"*** Begin Patch\n{changes}\n*** End Patch"})

    run = opencode.run("Go on.", patch, Say())

    assert "CHANGED" in heading_of(ON_RETRY, run.after(patch))
    assert "MISSING" in heading_of(ON_BILLING, run.after(patch))


def test_the_summariser_is_asked_and_an_export_tells_the_same_story(opencode, project, tmp_path):
    project.write(".cued/config.toml", "capture_after = 12\n")
    lesson = "A nightly job regenerates this module."
    compact = Compact(f"So far so good.\n<cued-notes>\nnote: {lesson}\n</cued-notes>")

    run = opencode.run("Go on now.", Read("retry.py"), Read("absent.py"), Shell("exit 3"), compact, Say("Done."))

    assert any(WHAT in request for request in opencode.asides)
    assert lesson in [note["text"] for note in project.json("list")]
    assert run.after(compact).count(DIRECTIVE) == 1

    offline = {"env": opencode.environment("http://127.0.0.1")}
    [session] = json.loads(project.run(opencode.program, "session", "list", "--format", "json", **offline).stdout)
    export = project.run(opencode.program, "export", session["id"], **offline).stdout
    events = list(read_transcript(str(project.write(tmp_path / "export.json", export))))
    assert [(event.kind, event.text) for event in events if event.text] == [
        ("prompt", "Go on now."),
        ("summary", compact.summary),
        ("stop", "Done."),
    ]
    calls = [(event.call.action, event.call.failed, event.call.exit_code) for event in events if event.call]
    assert calls == [("read", False, None), ("read", True, None), ("run", False, 3), ("run", False, 0)]
    assert [event.call.output for event in events if event.call and "Project memory" in event.call.output] == []
