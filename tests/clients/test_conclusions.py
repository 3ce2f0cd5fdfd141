"""An answer that a real client shows its hooks reaches the next session, unless cued is off in either."""

import pytest

from cued.clients import NAMES
from cued.session import journal
from tests.clients.drivers import driver_for
from tests.clients.script import Mcp, Read, Say, Shell, Subagent, heading_of
from tests.conclusions.support import ANSWER, QUESTION, RETRY, SIMILAR

pytestmark = pytest.mark.client

FILE = "shop/retry.py"
GIST = "It gives up after 3 attempts"
ENOUGH_TO_READ = "".join(f"\n\ndef fee_{number}(amount):\n    return amount + {number}\n" for number in range(100, 140))


@pytest.fixture(params=NAMES)
def driver(request, project):
    project.write(FILE, RETRY + ENOUGH_TO_READ)
    project.commit()
    return driver_for(request.param, project)


def test_an_answer_is_kept_and_comes_with_a_similar_prompt(driver, project):
    driver.install("--no-mcp")
    run = driver.run(QUESTION, Read(FILE), Say(ANSWER))
    assert (run.stdout.strip(), len(run.requests)) == (ANSWER, 2)

    assert "fresh" in heading_of(GIST, driver.run(SIMILAR, Say()).first)


def test_a_subagents_report_reaches_the_next_subagent_with_its_verdict(driver, project):
    driver.install("--no-mcp")
    driver.run("Delegate it", Subagent(QUESTION, (Read(FILE), Say(ANSWER))), Say())
    project.replace(FILE, "MAX_ATTEMPTS = 3", "MAX_ATTEMPTS = 5")

    first_step = Shell("true")
    run = driver.run("Delegate it", Subagent(SIMILAR, (first_step, Say("Surveyed."))), Say())

    # No event announces a subagent in Gemini CLI, so there it is told with its first result.
    seen = run.after(first_step) if driver.name == "gemini-cli" else run.before(first_step)
    assert "CHANGED" in heading_of(GIST, seen)
    assert GIST not in run.first


def test_a_session_that_is_off_is_told_nothing_and_leaves_nothing_but_obeys_a_guard(driver, project):
    driver.install("--user")
    notes = ("Write changelog entries in the past tense.", "The gateway locks the card at the fourth attempt.")
    project.remember(notes[0], "--kind", "directive")
    project.remember(notes[1], "--anchor", FILE)
    project.remember("Only the pipeline deploys.", "--command", "touch deployed", "--guard", "block", "--by", "user")
    before = project.json("list")
    saving, recalling = Mcp("remember", {"text": "Staging has no gateway."}), Mcp("recall", {"query": "gateway"})
    steps = (Read(FILE), saving, recalling, Shell("cued remember 'Retries are logged.'"), Shell("touch deployed"))

    run = driver.run(QUESTION, *steps, Say(ANSWER), env={"CUED": "off"})

    assert run.after(recalling).count("cued is off in this session") == 2
    assert [note for note in notes for request in run.requests if note in request] == []
    assert "Only the pipeline deploys" in run.after(steps[-1])
    assert not (project.root / "deployed").exists()
    assert [note["id"] for note in project.json("list")] == [note["id"] for note in before]
    assert project.json("list", "--kind", "conclusion") == []
    assert journal.session_files(project.workspace) == []
