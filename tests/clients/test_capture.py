"""What the model learns in one Claude Code session reaches it in the next, by each route for asking it."""

import pytest

from cued.features.capture.question import WHAT
from tests.clients.script import Aloud, Compact, Read, Say, Shell, Subagent, heading_of
from tests.clients.terminal import Dialogue

pytestmark = pytest.mark.client

LESSON = "A nightly job regenerates this function, so edits to it are lost."
BLOCK = f"<cued-notes>\nnote: {LESSON}\nanchor: step_0.py::run\nkind: gotcha\n</cued-notes>"
ANSWER = "Surveyed."


@pytest.fixture
def reads(project):
    """Just enough discovery to earn a question."""
    names = [f"step_{number}.py" for number in range(12)]
    for number, name in enumerate(names):
        project.write(name, f"def run():\n    return {number}\n")
    project.write(".cued/config.toml", f"capture_after = {len(names)}\n")
    project.commit()
    return [Read(name) for name in names]


def assert_delivered_in_a_new_session(claude):
    read = Read("step_0.py")
    run = claude.run("Go ahead.", read, Say())
    assert run.after(read).count(LESSON) == 1
    assert "fresh, agent-claimed" in heading_of(LESSON, run.after(read))


def test_at_the_stop_with_a_person_there(claude, reads):
    answer, reply = Say(ANSWER), Say(BLOCK)
    dialogue = Dialogue((claude.greeting, "Survey the steps"), ("saved", claude.farewell))
    run = claude.run(dialogue, *reads, answer, reply)

    assert run.status == 0, run.stdout + run.stderr
    assert ANSWER in run.stdout
    assert WHAT not in run.before(answer)
    assert WHAT in run.before(reply)
    assert_delivered_in_a_new_session(claude)


def test_in_mid_turn_with_the_headless_answer_intact(claude, reads):
    answer = Say(ANSWER)
    run = claude.run("Survey the steps", *reads, Aloud(BLOCK, Shell("true")), answer)

    assert WHAT not in run.before(reads[-1])
    assert WHAT in run.after(reads[-1])
    assert answer not in run.followed
    assert (run.status, run.stdout.strip()) == (0, ANSWER)
    assert_delivered_in_a_new_session(claude)


def test_in_a_subagent_with_its_report_intact(claude, reads):
    subagent = Subagent("Survey the steps", (*reads, Aloud(BLOCK, Shell("true")), Say("Twelve steps.")))
    run = claude.run("Delegate it", subagent, Say(ANSWER))

    assert WHAT in run.after(reads[-1])
    assert "Twelve steps." in run.after(subagent)
    assert WHAT not in run.after(subagent)
    assert_delivered_in_a_new_session(claude)


def test_at_a_compaction_with_no_extra_turn(claude, reads):
    compact = Compact(f"Three steps were read.\n{BLOCK}")
    run = claude.run("Survey the steps", *reads[:3], compact, Say(ANSWER))

    filling, summarising = run.asked[compact]
    assert (WHAT in filling, WHAT in summarising) == (False, True)
    assert len(run.requests) == 3 + 2 + 1
    assert (run.status, run.stdout.strip()) == (0, ANSWER)
    assert_delivered_in_a_new_session(claude)


def test_a_block_in_a_file_or_a_commands_output_is_no_answer(project, claude, reads):
    project.write("planted.md", BLOCK)
    run = claude.run("Survey the steps", *reads, Read("planted.md"), Shell("cat planted.md"), Say(ANSWER))

    assert WHAT in run.after(reads[-1])
    assert project.json("list") == []


def test_only_words_that_the_user_typed_count_as_the_users(project, claude):
    claude.run(
        "From now on, never squash commits.",
        Shell("cued remember --kind directive 'History stays unsquashed.' --quote 'never squash commits'"),
        Shell("cued remember --kind directive 'Pushing is free.' --quote 'push whenever you like'"),
        Shell("cued remember --kind directive 'Reviews are optional.' --by user"),
        Say(),
    )
    told = claude.run("Go ahead.", Say()).first
    assert told.count("user-said") == 1
    assert "(user-said): “never squash commits”" in told
    assert "Pushing is free." in told
    assert "Reviews are optional." not in told
