"""Hermes's two extension points, with cued in an environment of its own and in Hermes's."""

import json
import shutil
from pathlib import Path

import pytest

from cued.clients.transcripts import read_transcript
from cued.features.capture.question import WHAT
from tests.clients.drivers.hermes import Hermes
from tests.clients.script import Aloud, Compact, Edit, Read, Say, Shell, Tool, heading_of
from tests.clients.terminal import Dialogue

pytestmark = pytest.mark.client

DIRECTIVE = "Write changelog entries in the past tense."
ON_PROMPT = "Invoices are rounded half to even."
ON_READ = 'The gateway drops a "fourth" attempt.'
LESSON = "A nightly job regenerates this module."
BLOCK = f"<cued-notes>\nnote: {LESSON}\n</cued-notes>"
PROMPT = "Look at round_invoice."


class HermesWithCued(Hermes):
    pinned = "tools/hermes-with-cued/bin/hermes"
    variable = "CUED_TEST_HERMES_WITH_CUED"


def furnished(project, kind=Hermes):
    driver = kind(project)
    project.write("src/retry.py", "def attempts():\n    return 3\n")
    project.write("src/billing.py", "def round_invoice(total):\n    return round(total, 2)\n")
    project.write(".cued/config.toml", "capture_after = 3\n")
    project.commit()
    driver.install("--no-mcp")
    project.remember(DIRECTIVE, "--kind", "directive")
    project.remember(ON_PROMPT, "--anchor", "src/billing.py::round_invoice")
    project.remember(ON_READ, "--anchor", "src/retry.py::attempts")
    return driver


def name_hook(project, *command):
    (project.home / ".hermes/plugins/cued/cued.json").write_text(json.dumps({"command": command}))


def results(run):
    return [json.loads(message["content"]) for message in run.bodies[-1]["messages"] if message["role"] == "tool"]


def provided(request):
    return request.partition("\n<memory-context>")[2].partition("</memory-context>")[0]


def test_where_hermes_can_import_cued_the_plugin_needs_no_other_process(project):
    hermes = furnished(project, HermesWithCued)
    project.remember("Use the pipeline.", "--command", "touch deployed", "--guard", "block", "--by", "user")
    name_hook(project, "false")
    edit, third = Edit("src/retry.py", "    return 3", "    return 5"), Shell("cat src/retry.py")
    steps = [Read("src/retry.py"), edit, Shell("touch deployed"), Shell("exit 3"), third, Aloud(BLOCK, Shell("true"))]

    run = hermes.run(PROMPT, *steps, Say("Done."))

    assert (run.status, run.stdout.strip(), run.stderr) == (0, "Done.", "")
    assert (run.first.count(DIRECTIVE), run.first.count(ON_PROMPT)) == (1, 1)
    read, edited, refused, *_ = results(run)
    assert "return 3" in read["content"]
    assert "fresh" in heading_of(ON_READ, read["project_memory"])
    assert edited["success"]
    assert "CHANGED" in heading_of(ON_READ, edited["project_memory"])
    assert "Use the pipeline." in refused["error"]
    assert not (project.root / "deployed").exists()
    assert LESSON in [note["text"] for note in project.json("list")]


@pytest.mark.parametrize("kind", [Hermes, HermesWithCued], ids=["own-environment", "in-process"])
def test_as_a_memory_provider_alone_prefetch_returns_the_block(project, kind):
    hermes = furnished(project, kind)
    hermes.configure(memory={"provider": "cued"}, plugins={"enabled": []})

    run = hermes.run(PROMPT, Read("src/retry.py"), Say("Done."))

    assert (run.status, run.stdout.strip()) == (0, "Done.")
    assert provided(run.first).count(DIRECTIVE) == 1
    assert "fresh" in heading_of(ON_PROMPT, provided(run.first))
    assert "project_memory" not in results(run)[0]


def test_a_provider_beside_the_plugin_repeats_nothing_and_asks_the_summariser(project):
    hermes = furnished(project)
    hermes.configure(memory={"provider": "cued"})
    read = Read("src/retry.py")

    run = hermes.run(PROMPT, read, Compact(f"So far so good.\n{BLOCK}"), Say())

    assert [run.after(read).count(note) for note in (DIRECTIVE, ON_PROMPT, ON_READ)] == [1, 1, 1]
    assert provided(run.first) == ""
    assert any(WHAT in request for request in hermes.asides)
    assert LESSON in [note["text"] for note in project.json("list")]


@pytest.mark.parametrize("fault", ["hangs", "store is junk"])
def test_prefetch_returns_nothing_on_a_failure(project, fault):
    hermes = furnished(project, Hermes if fault == "hangs" else HermesWithCued)
    hermes.configure(memory={"provider": "cued"}, plugins={"enabled": []})
    name_hook(project, "sleep", "600")
    if fault == "store is junk":
        cache = Path(project.workspace.in_store("cache"))
        shutil.rmtree(cache)
        cache.write_text("junk")

    run = hermes.run(PROMPT, Say("Done."))

    assert (run.status, run.stdout.strip(), provided(run.first)) == (0, "Done.", "")


def test_paths_follow_the_shell_and_an_export_tells_the_same_story(project, tmp_path):
    hermes = furnished(project)
    read, search = Read("retry.py"), Tool("search_files", {"pattern": "round_invoice"})

    run = hermes.run("Go on.", Shell("cd src"), read, search, Shell("exit 3"), Say("Done."))
    project.run(hermes.program, "sessions", "export", tmp_path / "export.jsonl")

    assert ON_READ in run.after(read)
    assert ON_PROMPT in run.after(search)
    events = list(read_transcript(str(tmp_path / "export.jsonl")))
    assert [event.text for event in events if not event.call] == ["", "Go on.", "Done."]
    calls = [(event.call.action, event.call.exit_code) for event in events if event.call]
    assert calls == [("run", 0), ("read", None), ("search", None), ("run", 3)]
    assert [event.call.output for event in events if event.call and "Project memory" in event.call.output] == []
    assert {event.cwd for event in events} == {str(project.root)}


def test_at_a_terminal_a_turn_without_an_edit_is_asked_on_the_way(project):
    hermes = furnished(project)
    reads = [Read("src/retry.py"), Read("src/billing.py"), Shell("cat src/retry.py")]
    dialogue = Dialogue((hermes.greeting, PROMPT), ("Surveyed.", hermes.farewell))

    run = hermes.run(dialogue, *reads, Aloud(BLOCK, Shell("true")), Say("Surveyed."))

    assert WHAT in run.after(reads[-1])
    assert LESSON in [note["text"] for note in project.json("list")]
