"""A new session hears where the work stopped, only if it wants to, and nothing that the tree denies."""

import shutil
import time

import pytest

from cued.engine import handle
from cued.features.progress import filing, tree
from cued.features.tasks.lifecycle import close_task
from cued.features.tasks.task import Update
from cued.session.last_words import find_last_words
from cued.session.requests import says_go_on
from cued.workspace.events import PlanStep, ToolCall
from cued.workspace.text import count_tokens
from tests.continuity.test_guards import really_run
from tests.continuity.test_resume import AGENT, REQUEST, brief, opening, repo, start, work  # noqa: F401

LEFT = """The tokenizer splits on any white space now. I tried a regular expression first. It was three times slower.

**Still to do:**
1. Teach `parser.py` about empty lines
2. Update the changelog

Shall I go ahead?"""
STEPS = ("Teach `parser.py` about empty lines", "Update the changelog")


@pytest.fixture
def left(repo):  # noqa: F811
    work(repo)
    repo.send("stop", text=LEFT)
    return repo


@pytest.fixture
def edited(repo):  # noqa: F811
    work(repo)
    return repo


@pytest.mark.parametrize(
    ("answer", "steps", "question"),
    [
        (LEFT, STEPS, "Shall I go ahead?"),
        ("Done with a. Still to do: 1. Add b. 2. Drop c. Shall I go on?", ("Add b.", "Drop c."), "Shall I go on?"),
        ("## Remaining\r\n\r\n- a\r\n  - in detail\r\n- b\r\n\r\n## Notes\r\n- no", ("a in detail", "b"), ""),
        ("Two things remain:\n* a\n* b\nThat is all.", ("a", "b"), ""),
        ("Progress:\n- [x] a\n- [ ] b", ("b",), ""),
        ("A works. I haven't yet wired up b. Which do you want?", ("I haven't yet wired up b.",), "Which do you want?"),
        ("Left to do\n1. a\n```py\nf()\n```\n2. b", ("a f()", "b"), ""),
        ("| Step | State |\n|---|---|\n| a | Done |\n| b | Not started |", ("b | Not started",), ""),
        ("To finish, we need to:\n1. a\n2. b", ("a", "b"), ""),
        ("I suggest these changes:\n1. a\n2. b\n\nWant me to make them?", ("a", "b"), "Want me to make them?"),
        ("What changed:\n1. a\n2. b\n\nWant me to commit?", (), "Want me to commit?"),
        ("Next.js setup:\n- a", (), ""),
        ("Fixed the remaining issues:\n- a\n- b", (), ""),
        ("All done. There is nothing left to do.", (), ""),
        ("Remaining: none", (), ""),
        ("Why? Because the cache was cold.\n\nIt is warm now. Tests pass. All is well.", (), ""),
        ("", (), ""),
    ],
)
def test_what_an_answer_says_is_left(answer, steps, question):
    assert find_last_words(answer)[:2] == (steps, question)


@pytest.mark.parametrize(
    "prompt", ["continue", "Please carry on where you left off.", "继续", "Go on", "finish it", "Where was I?"]
)
def test_continue_is_enough(left, prompt):
    assert count_tokens(opening(left)) < 50
    text = left.prompt(prompt, session="next", client="other")
    assert "[last words, agent-claimed] Left to do: 1. “{}” 2. “{}”".format(*STEPS) in text
    assert "It asked: “Shall I go ahead?”" in text
    assert "I tried a regular expression first. It was three times slower." in text
    assert REQUEST in text


@pytest.mark.parametrize(
    ("prompt", "is_told"),
    [
        ("Why is the invoice rounded down?", False),
        ("Make the loop continue after a bad invoice row", False),
        ("Do the changelog", True),
        ("Is tokenizer.py ready for review now?", True),
    ],
)
def test_a_first_prompt_about_something_else_brings_nothing(left, prompt, is_told):
    opening(left)
    assert bool(left.prompt(prompt, session="next")) == is_told
    assert left.prompt("yes", session="next") == ""
    assert not says_go_on(prompt)


@pytest.mark.parametrize("ending", ["tested", "committed"])
def test_finished_work_costs_nothing(edited, ending):
    edited.shell("pytest") if ending == "tested" else edited.commit()
    edited.send("stop", text="Tabs work now.")
    assert opening(edited) + edited.prompt("Tidy up tokenizer.py", session="next") == ""


def test_words_in_which_no_step_is_recognised_are_passed_on_as_they_were(edited):
    edited.send("stop", text="Es fehlt noch:\n1. Leere Zeilen\n2. Das Protokoll")
    assert "Es fehlt noch: 1. Leere Zeilen 2. Das Protokoll" in brief(edited)


def test_a_question_in_between_keeps_the_steps_and_more_work_replaces_them(left):
    left.prompt("What does the lexer do, by the way?")
    left.send("stop", text="It advances.")
    assert STEPS[0] in brief(left)
    left.prompt("yes, go ahead with all of them")
    left.edit("src/parser.py", "tokens", "words")
    text = brief(left, "killed")
    assert "from before its last changes" in text
    assert REQUEST in text
    left.send("stop", text="Both are done.")
    assert STEPS[0] not in brief(left, "done")


def test_steps_outlast_other_work_until_a_session_takes_them_up(left):
    left.prompt("Add a licence to the project", session="aside")
    left.write("LICENSE", "")
    left.edit("LICENSE", "", "MIT", session="aside")
    left.send("stop", session="aside", text="Added.")
    assert STEPS[1] in brief(left)
    left.edit("src/parser.py", "tokens", "words", session="next")
    left.send("stop", session="next", text="Remaining: write the release note")
    text = brief(left, "last")
    assert "write the release note" in text
    assert STEPS[0] not in text


def test_the_clients_own_list_is_handed_on_as_it_last_stood(edited):
    for step in (("Split", "pending", "1"), ("Parse", "pending", "2"), ("", "done", "1"), ("", "doing", "2")):
        edited.tool(ToolCall("other", plan=(PlanStep(*step),)))
    edited.tool(ToolCall("other", plan=(PlanStep("A helper's own"),)), agent="helper")
    assert "1 of 2 ticked off. Open: “Parse” (begun)" in brief(edited)
    edited.tool(ToolCall("other", plan=(PlanStep("Parse", "done"),)))
    assert "to-do" not in brief(edited, "later")


def test_a_handoff_outlives_later_sessions_a_forgotten_note_the_cache_and_the_journal(repo):  # noqa: F811
    repo.git("switch", "--quiet", "--create", "feat")
    work(repo)
    repo.shell("pytest")
    repo.send("stop", text=LEFT)
    repo.commit()
    repo.git("switch", "--quiet", "main")
    for number in range(14):
        opening(repo, f"main{number}")
        repo.tool(ToolCall("edit", paths=("src/parser.py",)), session=f"main{number}")
    repo.cued("forget", repo.remember("Invoices round half up"), "--by", "user")
    for folder in ("cache", "journal"):
        shutil.rmtree(repo.workspace.in_store(folder))
    repo.git("switch", "--quiet", "feat")
    text = brief(repo)
    assert STEPS[0] in text
    assert "`pytest` passed; no file has changed since" in text


def test_an_old_journal_too_long_for_one_call_is_filed_behind_what_is_newer(left, monkeypatch):
    left.edit("src/parser.py", "tokens", "words", session="two")
    shutil.rmtree(left.workspace.in_store("handoffs"))
    monkeypatch.setattr(filing, "_MOST_BYTES", 12)
    for _ in range(2):
        filing.file_journals(left.workspace, lambda: None)
    assert [each["session"] for each in left.json("resume")["handoffs"]] == ["two", "one"]


def test_a_session_that_starts_in_a_rebase_conflict_gets_the_branchs_work(repo):  # noqa: F811
    repo.git("switch", "--quiet", "--create", "feat")
    start(repo)
    work(repo)
    repo.send("stop", text=LEFT)
    repo.commit()
    repo.git("switch", "--quiet", "main")
    repo.replace("src/tokenizer.py", 'split(" ")', "splitlines()")
    repo.commit()
    repo.run("git", "rebase", "main", "feat", status=1)
    text = brief(repo)
    assert "Support tabs" in text
    assert STEPS[0] in text
    assert "MERGED" not in text


@pytest.mark.parametrize(
    "commands",
    [
        ["git checkout -b feat && git commit -am Tabs && git checkout main"],
        ["git checkout -b feat", "git commit -am Tabs", "git checkout main", "git status"],
        ["git branch feat", "git switch feat && git commit -am Tabs", "git switch main"],
        ["git switch -c feat", "git commit -am Tabs && git switch -"],
    ],
)
def test_a_handoff_follows_its_work_to_a_branch_made_in_mid_session(left, commands):
    left.prompt("Put that on a branch of its own")
    for command in commands:
        really_run(left, command)
    left.send("stop", text=LEFT)
    assert brief(left) == ""
    left.git("switch", "--quiet", "feat")
    text = brief(left, "on-feat")
    assert "on feat changed src/tokenizer.py (now committed)" in text
    assert STEPS[0] in text


def test_uncommitted_work_goes_along_to_a_branch_that_the_user_makes_afterwards(left):
    left.git("switch", "--quiet", "--create", "feat")
    assert STEPS[0] in brief(left)


def test_a_clock_put_back_reorders_nothing(edited):
    start(edited)
    edited.shell("pytest")
    edited.send("stop")
    close_task(edited.workspace, AGENT, Update())
    earlier = {"session": "two", "time": time.time() - 7200}
    opening(edited, **earlier)
    edited.edit("src/parser.py", "tokens", "words", **earlier)
    assert "OUT OF DATE: `pytest` passed" in brief(edited)
    edited.shell("pytest", 1, "FAILED tests/a.py::test_a - assert 0", **earlier)
    text = brief(edited, "last")
    assert "`pytest` FAILED; no file has changed since" in text
    assert "passed" not in text


def test_the_handoff_agrees_with_the_tree(edited):
    edited.write("gen.sh", "echo x >> src/parser.py")
    really_run(edited, "git reset --hard && mv gen.sh run.log")
    assert brief(edited) == ""
    really_run(edited, "sh run.log")
    edited.send("stop")
    edited.write("by_hand.py", "")
    assert edited.json("resume")["handoffs"][0]["files"] == ["src/parser.py"]


@pytest.mark.parametrize("when", ["at the check", "at the brief"])
def test_when_git_fails_nothing_is_called_unchanged(edited, monkeypatch, when):
    with monkeypatch.context() as broken:
        if when == "at the check":
            broken.setattr(tree, "git", lambda *arguments: None)
        edited.shell("pytest")
    if when == "at the brief":
        (edited.root / ".git/index").write_text("damaged")
    text = brief(edited)
    assert "MAY BE OUT OF DATE: `pytest` passed; the files could not be compared" in text
    assert "no file has changed" not in text


@pytest.mark.parametrize(("output", "said"), [("7 passed in 0.2s", "`just verify` passed"), ("", "")])
def test_a_run_through_an_unknown_command_is_never_denied(edited, output, said):
    edited.shell("just verify", output=output)
    text = brief(edited) + edited.cued("finalize").stdout + edited.cued("guard", "--final").stdout
    assert said in text
    assert "no test" not in text.lower()


def test_a_test_that_was_red_before_the_work_waits_until_it_fails_again(repo):  # noqa: F811
    red = "FAILED tests/test_clock.py::test_leap - assert 0\n1 failed, 8 passed in 0.2s"
    repo.shell("pytest", 1, red)
    work(repo)
    repo.shell("pytest", 1, red)
    repo.send("stop", text="Tabs work now.")
    assert opening(repo) == ""
    assert "test_leap" not in brief(repo)
    assert "Known to fail: FAILED tests/test_clock.py::test_leap" in repo.shell("pytest", 1, red, session="next")


def test_tasks_on_deleted_branches_are_retired_and_never_read_again(repo, monkeypatch):  # noqa: F811
    for number in range(10):
        repo.git("switch", "--quiet", "--create", "gone")
        start(repo, f"Goal {number}")
        repo.git("switch", "--quiet", "main")
        repo.git("branch", "-D", "gone")
    time.sleep(0.05)  # a folder this new has no settled signature
    assert opening(repo) == ""
    assert "10 tasks" in repo.cued("task", "list").stderr
    monkeypatch.setattr("cued.features.tasks.store.task_files", lambda workspace: pytest.fail("the tasks were listed"))
    assert opening(repo, "later") == ""


def test_a_slash_commands_name_is_no_topic_and_passed_over_work_is_not_pointed_to_again(edited):
    edited.send("stop", text="Next: run `/plan:phase` for the changelog")
    assert "[handoff]" in opening(edited)
    assert edited.prompt("/plan:check", session="next") == ""
    edited.read("src/parser.py", session="next")
    assert opening(edited, "later") == ""
    assert "changelog" in edited.prompt("/fix the changelog", session="later")


def test_a_start_files_only_the_latest_of_many_old_journals_and_continue_finds_the_rest(left, monkeypatch):
    left.git("switch", "--quiet", "--create", "develop")
    left.commit()
    for number in range(14):
        left.read("src/parser.py", session=f"later{number}")
    left.git("switch", "--quiet", "main")
    shutil.rmtree(left.workspace.in_store("handoffs"))
    folded, fold = [], filing.fold_of_file
    monkeypatch.setattr(filing, "fold_of_file", lambda workspace, path: folded.append(path) or fold(workspace, path))
    in_a_hook = left.workspace.with_time_limit(60)
    monkeypatch.setattr(filing, "_SECONDS_FOR_OLD", 20)
    for session in ("a", "a"):
        handle(in_a_hook, left.event("session-start", session))
    assert 0 < len(folded) < 15
    assert STEPS[0] in handle(in_a_hook, left.event("prompt", "a", text="continue", typed=True)).context


@pytest.mark.parametrize(("prompt", "is_told"), [("yes, go ahead", False), ("Continue where we left off", True)])
def test_a_second_prompt_brings_the_brief_only_if_it_asks_for_earlier_work(left, prompt, is_told):
    opening(left)
    left.prompt("Why is the invoice rounded down?", session="next")
    left.send("stop", session="next", text="Because of the floor.")
    assert (STEPS[0] in left.prompt(prompt, session="next")) == is_told


def test_a_check_that_could_not_start_before_the_work_comes_with_its_cause(repo):  # noqa: F811
    repo.shell("bun run test", 127, "bash: bun: command not found")
    work(repo)
    text = brief(repo)
    assert "was already failing before the session's first edit. It has not run since the last edit" in text
    assert "bun: command not found" in text
