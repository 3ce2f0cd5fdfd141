"""How each client is asked what was learned: at the stop when a person is there, and otherwise in mid-turn."""

import pytest

from cued.clients import NAMES
from cued.features.capture.question import WHAT
from tests.clients.drivers import driver_for
from tests.clients.script import Aloud, Edit, Read, Say, Shell
from tests.clients.terminal import Dialogue

pytestmark = pytest.mark.client

FILES = ("a.py", "b.py", "c.py")
LESSON = "A nightly job regenerates this module."
BLOCK = f"<cued-notes>\nnote: {LESSON}\nanchor: b.py\n</cued-notes>"
ANSWER = "Finished."


@pytest.fixture(params=NAMES)
def driver(request, project):
    driver = driver_for(request.param, project)
    for name in FILES:
        project.write(name, "value = 1\n")
    # Three reads earn a question, and with no cooldown three more would earn another.
    project.write(".cued/config.toml", "capture_after = 3\ncapture_cooldown_minutes = 0\n")
    project.commit()
    driver.install("--no-mcp")
    return driver


def saved(project):
    return [(note["text"], note["state"], note["evidence"]) for note in project.json("list")]


def test_at_a_terminal_the_question_follows_the_answer_and_is_put_once(driver, project):
    answer, reply = Say(ANSWER), Say(BLOCK)
    work = [Read("a.py"), Edit("a.py", "value = 1", "value = 2"), Read("b.py"), Read("c.py"), answer]
    dialogue = Dialogue((driver.greeting, "Look at the three modules"), ("saved 1 note", driver.farewell))

    run = driver.run(dialogue, *work, *(Shell(f"cat {name}") for name in FILES), reply)

    assert run.status == 0, run.stdout + run.stderr
    assert ANSWER in run.stdout
    assert WHAT not in run.before(answer)
    assert run.before(reply).count(WHAT) == 1
    assert reply not in run.followed
    assert saved(project) == [(LESSON, "fresh", "agent-claimed")]


def test_headless_the_question_comes_in_mid_turn_and_the_answer_stays(driver, project):
    reads = [Read(name) for name in FILES]

    run = driver.run("Look at the three modules", *reads, Aloud(BLOCK, Shell("true")), Say(ANSWER))

    assert WHAT not in run.before(reads[-1])
    assert WHAT in run.after(reads[-1])
    assert (run.status, run.stdout.strip().endswith(ANSWER)) == (0, True)
    assert saved(project) == [(LESSON, "fresh", "agent-claimed")]
