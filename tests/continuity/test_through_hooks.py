"""What a later session is told of an earlier one, with real commands and the installed hook."""

import os
import shutil
import time
from pathlib import Path

import pytest

from cued.features.tasks.lifecycle import start_task
from cued.features.tasks.task import Update
from cued.notes.note import Author
from cued.session import journal
from cued.workspace.events import ToolCall
from tests.continuity.hooked import Session

REQUEST = "Make the cart total include tax"
UNITTEST = "python -B -m unittest"
CASE = "import unittest, cart\nclass T(unittest.TestCase):\n    def test_{}(self):\n        assert {}\n"


@pytest.fixture
def repo(project):
    project.write("cart.py", "TOTAL = 1\n")
    project.write("tax.py", "RATE = 1\n")
    project.write("test_cart.py", CASE.format("total", "cart.TOTAL"))
    project.write("gate.sh", f"{UNITTEST}\n")
    project.cued("init", "--harness", "claude-code", "--no-model", "--no-mcp")
    project.commit()
    return project


@pytest.fixture
def first(repo):
    session = Session(repo, REQUEST)
    session.write("cart.py", "TOTAL = 2\n")
    return session


def continued(repo):
    return Session(repo, "continue").told


def test_steps_and_the_question_come_as_the_agents_words(repo, first):
    first.say("The total is in. Still to do: 1. Round it. 2. Show it. Shall I go ahead?")
    told = continued(repo)
    assert "agent-claimed] Left to do: 1. “Round it.” 2. “Show it.” It asked: “Shall I go ahead?”" in told
    assert REQUEST in told


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Here is my plan:\n1. Add a rate\n2. Round it\n\nShall I go ahead?", "1. “Add a rate” 2. “Round it”"),
        ("Tax can go on each line or on the sum. Which do you prefer?", "on the sum. Which do you prefer?"),
    ],
)
def test_a_session_that_stopped_to_ask_before_any_edit_is_taken_up(repo, answer, expected):
    Session(repo, REQUEST).say(answer)
    assert "Round" not in Session(repo, "Why is the logo blurred on phones?").told
    told = Session(repo, "Keep working on it").told
    assert expected in told
    assert REQUEST in told


def test_a_check_behind_a_script_and_a_pipe_counts_and_a_silent_script_is_not_denied(repo, first):
    first.run("sh gate.sh >/dev/null 2>&1")
    assert "seen to run" not in continued(repo) + repo.cued("guard", "--final").stdout
    first.run("sh gate.sh 2>&1 | tail -3")
    assert "`sh gate.sh 2>&1 | tail -3` reported no failure" in continued(repo)


@pytest.mark.parametrize("broken", ["python -S -m pytest", ".venv/bin/pytest", "./run-tests.sh"])
def test_a_check_that_cannot_start_behind_a_pipe_is_a_failure_with_its_fix(repo, first, broken):
    first.run(f"{broken} 2>&1 | tail")
    first.run(f"{UNITTEST} 2>&1 | tail")
    told = Session(repo, "Tidy the imports").run(f"{broken} 2>&1 | tail")
    assert f"`{UNITTEST}` reported no failure (exit code not seen) instead" in told
    assert "No fix" not in told


def test_a_command_in_a_note_becomes_its_cue(repo):
    repo.remember("`python -m pytest` does not work here; the tests need unittest.")
    session = Session(repo, "Tidy the imports")
    assert session.run("python -c pass") == ""
    assert "does not work here" in session.run("cd . && python3 -m pytest --version | tail -1")


@pytest.mark.parametrize("closing", ["[verify] ERROR task failed", "}", "Done with errors, see the output above."])
def test_a_shared_last_line_makes_no_two_failures_the_same(repo, first, closing):
    repo.write("gen.sh", f"cat why; echo '{closing}'; test ! -s why\n")
    repo.write("why", "the schema is out of date\n")
    first.run("sh gen.sh")
    first.write("why", "")
    repo.write("gen.sh", f"test ! -s why || {{ cat why; echo '{closing}'; exit 1; }}\n")
    first.run("sh gen.sh")
    repo.write("why", "the port is taken\n")
    assert "[failure" not in Session(repo, "Tidy the imports").run("sh gen.sh")


def test_a_test_that_was_red_before_is_named_only_when_it_fails_again(repo):
    repo.write("test_leap.py", CASE.format("leap", "False"))
    repo.commit()
    session = Session(repo, REQUEST)
    session.run(UNITTEST)
    session.write("cart.py", "TOTAL = 2\n")
    session.run(UNITTEST)
    session.say("The total includes tax.")
    later = Session(repo, "Rename the tax rate")
    assert later.told == ""
    assert "Known to fail: FAIL: test_leap" in later.run("sh gate.sh 2>&1 | tail -20")


@pytest.mark.parametrize("command", ["rebase main", "rebase --apply main", "merge main", "cherry-pick main"])
def test_a_session_that_starts_in_a_conflict_gets_its_branchs_work(repo, first, command):
    first.run("git switch -c feat && git commit -am Tax && cued task start 'Charge tax'")
    first.say("Next: round the total")
    repo.git("switch", "--quiet", "main")
    repo.write("cart.py", "TOTAL = 3\n")
    repo.commit()
    repo.git("switch", "--quiet", "feat")
    repo.run("git", *command.split(), status=1)
    told = continued(repo)
    assert "Charge tax" in told
    assert "round the total" in told


@pytest.mark.parametrize(
    "commands",
    [
        ["git checkout -b feat && git commit -am Tax && git checkout main"],
        ["git stash", "git switch -c feat", "git stash pop", "git commit -am Tax", "git switch main"],
        ["git commit -am Tax", "git branch feat && git reset --hard HEAD~1"],
    ],
)
def test_the_handoff_follows_the_work_to_its_branch(repo, first, commands):
    for command in commands:
        first.run(command)
    first.say("It is on a branch. Next: round the total")
    assert continued(repo) == ""
    repo.git("switch", "--quiet", "feat")
    told = continued(repo)
    assert "on feat changed cart.py" in told
    assert "round the total" in told


def test_a_renamed_branch_keeps_its_handoff(repo, first):
    first.run("git switch -c feat && git commit -am Tax")
    first.say("Next: round the total")
    repo.git("branch", "--move", "tax")
    assert "round the total" in continued(repo)


def test_600_tasks_on_deleted_branches_cost_neither_the_brief_nor_a_directive(repo, first):
    first.say("Next: round the total")
    repo.remember("Keep prices in cents.", "--kind", "directive")
    repo.git("switch", "--quiet", "--create", "gone")
    task = start_task(repo.workspace, Author("agent", "test", "old"), Update(goal="Old goal"))
    repo.git("switch", "--quiet", "main")
    repo.git("branch", "-D", "gone")
    [file] = Path(repo.workspace.in_store("tasks")).glob("*.json")
    for name in (f"t{number:05}" for number in range(599)):
        file.with_name(file.name.replace(task.id, name)).write_text(file.read_text().replace(task.id, name))
    assert "600 tasks" in repo.cued("task", "list").stderr
    told = continued(repo)
    assert "Keep prices in cents" in told
    assert "round the total" in told
    assert "Old goal" not in told


def test_a_clock_that_was_put_back_does_not_keep_a_pass_alive(repo):
    ahead = time.time() + 7200
    repo.edit("cart.py", "1", "2", time=ahead)
    repo.tool(ToolCall("run", command=UNITTEST, exit_code=0), time=ahead + 1)
    os.utime(journal.session_file(repo.workspace, "one"), (ahead, ahead))
    later = Session(repo, "Make an empty cart free")
    later.write("cart.py", "TOTAL = 0\n")
    later.run(UNITTEST)
    told = continued(repo)
    assert f"`{UNITTEST}` FAILED" in told
    assert "passed" not in told


@pytest.mark.parametrize("undo", ["git reset --hard", "git checkout -- cart.py", "echo 'TOTAL = 1' > cart.py"])
def test_an_undone_edit_is_not_listed_and_a_scripted_one_is(repo, first, undo):
    first.run(undo)
    first.run("""python -c "import shutil; shutil.copy('gate.sh', 'ta' + 'x.py')" """)
    told = continued(repo)
    assert "edited tax.py (uncommitted)" in told
    assert "cart.py" not in told


def test_a_checkout_that_git_cannot_read_is_not_called_unchanged(repo, first):
    first.run(UNITTEST)
    first.say("Next: round the total")
    shutil.copy(repo.root / "cart.py", repo.root / ".git/index")
    told = continued(repo)
    assert "could not be" in told
    assert "no file has changed" not in told
