"""What every client must do with cued installed. Each is launched three times, and the tests share those runs."""

import sys
from types import SimpleNamespace

import pytest

from cued.clients import NAMES, load
from tests.clients.drivers import driver_for
from tests.clients.script import Compact, Edit, Read, Say, Shell, Subagent, heading_of
from tests.support.project import Project

pytestmark = pytest.mark.client

PLAYERS = (*NAMES, "codex-code-mode")
DIRECTIVE = "Write changelog entries in the past tense."
ON_PROMPT = "Invoices are rounded half to even."
ON_READ = "The gateway drops a fourth attempt without an error."
GUARD = "Deployments go through the release pipeline only."
FAILING = "python -m unittest checks"
ANSWER = "The retry limit is now five."


def furnish(folder, name):
    (folder / "home").mkdir()
    project = Project.create(folder / "repo", folder / "home")
    driver = driver_for(name, project)
    project.write("src/retry.py", "def attempts():\n    return 3\n")
    project.write("src/billing.py", "def round_invoice(total):\n    return round(total, 2)\n")
    project.write("src/other.py", "UNRELATED = 1\n")
    project.write("checks.py", "raise RuntimeError('ledger ' + 'checksum mismatch')\n")
    project.write(".gitignore", "__pycache__/\n")
    project.commit()
    return project, driver


@pytest.fixture(scope="module", params=[pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in PLAYERS])
def seen(request, tmp_path_factory):
    """A working session, then a new one in which the first one's failure happens again."""
    project, driver = furnish(tmp_path_factory.mktemp("conformance"), request.param)
    driver.install("--no-mcp")
    project.remember(DIRECTIVE, "--kind", "directive")
    project.remember(ON_PROMPT, "--anchor", "src/billing.py::round_invoice")
    project.remember(ON_READ, "--anchor", "src/retry.py::attempts")
    project.remember(GUARD, "--command", "touch deployed", "--guard", "block", "--by", "user")
    steps = SimpleNamespace(
        unrelated=Read("src/other.py"),
        read=Read("src/retry.py"),
        reread=Shell("cat src/retry.py"),
        edit=Edit("src/retry.py", "    return 3", "    return 5"),
        guarded=Shell("touch deployed"),
        fail=Shell(FAILING),
        compact=Compact(),
        read_after_compaction=Shell("head src/retry.py"),
        answer=Say(ANSWER),
    )
    first = driver.run("Look at round_invoice, then raise the retry limit.", *vars(steps).values())
    steps.fail_again, steps.subagent_read = Shell(FAILING), Read("src/retry.py")
    second = driver.run(
        "Carry on.", steps.fail_again, Subagent("Survey the module.", (steps.subagent_read, Say())), Say()
    )
    return SimpleNamespace(project=project, driver=driver, first=first, second=second, **vars(steps))


def test_directive_at_start(seen):
    assert seen.first.first.count(DIRECTIVE) == 1


def test_note_on_prompt(seen):
    assert "fresh" in heading_of(ON_PROMPT, seen.first.first)


def test_nothing_for_an_unrelated_file(seen):
    before, after = seen.first.before(seen.unrelated), seen.first.after(seen.unrelated)
    assert "UNRELATED = 1" in after
    assert after.count("Project memory") == before.count("Project memory")


def test_note_on_read_once(seen):
    assert ON_READ not in seen.first.before(seen.read)
    assert "fresh" in heading_of(ON_READ, seen.first.after(seen.read))
    assert "return 3" in seen.first.after(seen.read)
    assert seen.first.after(seen.reread).count(ON_READ) == 1


def test_stale_caveat_before_the_claim(seen):
    assert "return 5" in (seen.project.root / "src/retry.py").read_text()
    assert "CHANGED" in heading_of(ON_READ, seen.first.after(seen.edit))


def test_block_guard(seen):
    assert not (seen.project.root / "deployed").exists()
    assert GUARD.rstrip(".") in seen.first.after(seen.guarded)


def test_delivery_after_compaction(seen):
    window = seen.first.after(seen.read_after_compaction)
    assert seen.compact.summary in window
    assert window.count(DIRECTIVE) == 1
    assert "CHANGED" in heading_of(ON_READ, window)


def test_failure_recalled(seen):
    [failure] = seen.project.json("failures")
    assert failure["id"] not in seen.first.after(seen.fail)
    assert failure["id"] in seen.second.after(seen.fail_again)


def test_note_in_a_subagent(seen):
    assert ON_READ in seen.second.after(seen.subagent_read)


def test_final_answer_intact(seen):
    assert (seen.first.status, seen.first.stdout.strip()) == (0, ANSWER)


def test_nothing_shows_in_git(seen):
    assert seen.project.git("status", "--porcelain") == "M src/retry.py"


def test_transcript_tells_the_same_story(seen):
    harness = load(seen.driver.name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(seen.project.home))
        events = [e for path in harness.find_transcripts(str(seen.project.root)) for e in harness.read_transcript(path)]
    calls = [event.call for event in events if event.kind == "post-tool"]
    assert [call.exit_code for call in calls if call.command == FAILING] == [1, 1]
    assert any(call.action == "edit" and call.paths[0].endswith("retry.py") for call in calls)
    assert any(event.typed and "raise the retry limit" in event.text for event in events)
    assert any(event.kind == "stop" and event.text == ANSWER for event in events)


@pytest.mark.parametrize("name", NAMES)
def test_normal_work_with_cued_deleted(name, tmp_path):
    project, driver = furnish(tmp_path, name)
    # Installed from an environment that is then deleted: a link to the real one.
    environment = tmp_path / "environment"
    environment.symlink_to(sys.prefix)
    start = "from cued.cli import main; main()"
    project.cued = lambda *words, **options: project.run(environment / "bin/python", "-c", start, *words, **options)
    driver.install()
    project.remember(DIRECTIVE, "--kind", "directive")
    environment.unlink()

    read = Read("src/retry.py")
    run = driver.run(
        "Raise the limit.", read, Edit(read.path, "    return 3", "    return 5"), Shell("touch ran"), Say(ANSWER)
    )

    assert (run.status, run.stdout.strip()) == (0, ANSWER)
    assert "return 3" in run.after(read)
    assert DIRECTIVE not in run.requests[-1]
    assert "return 5" in (project.root / read.path).read_text()
    assert (project.root / "ran").exists()
