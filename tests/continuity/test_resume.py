import os
import random
import shutil
import time

import pytest

from cued.features.progress.state import WorkState
from cued.features.tasks.lifecycle import close_task, pause_task, start_task, update_task
from cued.features.tasks.task import Update
from cued.notes.note import Author
from cued.session import fold
from cued.workspace.database import drop_caches
from cued.workspace.events import ToolCall
from cued.workspace.text import count_tokens
from tests.support.project import Project

AGENT = Author("agent", "test", "one")
REQUEST = "Make the tokenizer accept tabs"
TEST = "pytest tests/test_parser.py"
TOKENIZER = """\
LIMIT = 1


def split(text: str) -> list[str]:
    return text.split(" ")


class Lexer:
    def advance(self, steps: int = 1) -> None:
        self.at += steps
"""


@pytest.fixture
def repo(project):
    project.write("src/tokenizer.py", TOKENIZER)
    project.write("src/parser.py", "def parse(tokens):\n    return tokens\n")
    project.write(".gitignore", "*.log\n")
    project.commit()
    return project


def tick():
    """File times come from a clock that lags by a few milliseconds."""
    time.sleep(0.02)


def work(project, **fields):
    project.send("session-start", **fields)
    project.prompt(REQUEST, **fields)
    project.edit("src/tokenizer.py", 'split(" ")', "split()", **fields)


def brief(project, session="next"):
    """All that a new session hears when it is told to continue."""
    return "\n".join(filter(None, [opening(project, session), project.prompt("continue", session=session)]))


def opening(project, session="next", **fields):
    return project.send("session-start", session=session, **fields).context


def start(project, goal="Support tabs", **fields):
    return start_task(project.workspace, AGENT, Update(goal=goal, **fields))


def test_an_empty_store_prints_nothing(repo):
    assert (brief(repo), repo.cued("resume").stdout, repo.json("resume")["text"]) == ("", "", "")


def test_a_session_that_only_looked_leaves_nothing(repo):
    repo.prompt("How does the tokenizer work?")
    repo.read("src/tokenizer.py")
    repo.shell("pytest > /tmp/out.txt")
    assert brief(repo) == ""


def test_a_killed_session_leaves_its_request_files_and_out_of_date_pass(repo):
    work(repo)
    repo.shell(TEST)
    repo.edit("src/parser.py", "return tokens", "return list(tokens)")
    text = brief(repo)
    assert "on main edited src/parser.py, src/tokenizer.py (uncommitted), and was cut off" in text
    assert f"(user-said): “{REQUEST}”" in text
    assert f"OUT OF DATE: `{TEST}` passed" in text
    assert "before the last edit (changed since: src/parser.py)" in text
    assert "The full suite was not seen to run" in text
    assert set(text.splitlines()[2:]) <= set(repo.cued("resume").stdout.splitlines())
    assert [(check["outcome"], check["current"]) for check in repo.json("resume")["checks"]] == [("passed", False)]


def test_a_pass_outlives_a_commit_and_files_that_are_no_part_of_the_project(repo):
    work(repo)
    repo.shell("pytest -q")
    tick()
    for path in ("run.log", "src/__pycache__/a.pyc", ".idea/workspace.xml", ".cued/config.toml"):
        repo.write(path, "")
    repo.git("commit", "--quiet", "--all", "--message", "Tabs")
    text = brief(repo)
    assert "no file has changed since" in text
    assert "full suite" not in text


def with_old_date(project):
    file = project.write("src/parser.py", "def parse(tokens):\n    return TOKENS\n")
    os.utime(file, (1, 1))


@pytest.mark.parametrize(
    "change",
    [
        "echo x >> src/parser.py",
        "echo x > src/new.py",
        "rm src/parser.py",
        "git rm --quiet src/parser.py",
        "git rm --quiet src/parser.py && git commit --quiet -m Drop",
        "git mv src/parser.py src/reader.py",
        "git stash --quiet",
        "echo x >> src/parser.py && git commit --quiet -am More",
        with_old_date,
    ],
)
def test_any_change_outside_the_agent_puts_a_pass_out_of_date(repo, change):
    work(repo)
    repo.shell(TEST)
    repo.send("stop")
    tick()
    change(repo) if callable(change) else repo.run("sh", "-c", change)
    assert not repo.json("resume")["checks"][0]["current"]
    text = brief(repo)
    if change == "git stash --quiet":
        assert text == ""  # nothing of the work is left to speak of
        return
    assert f"OUT OF DATE: `{TEST}` passed" in text
    assert "[since that session, observed]" in text


def test_a_pass_goes_out_of_date_without_git_too(repo):
    shutil.rmtree(repo.root / ".git")
    repo.workspace.set_up()
    work(repo)
    repo.shell(TEST)
    assert "no file has changed since" in brief(repo)
    tick()
    repo.replace("src/parser.py", "tokens", "words")
    assert "changed since: src/parser.py" in brief(repo, "later")


def test_a_file_that_the_agent_removed_before_a_pass_does_not_outdate_it(repo):
    work(repo)
    (repo.root / "src/parser.py").unlink()
    repo.shell("rm src/parser.py")
    repo.shell(TEST)
    tick()
    repo.write("src/scratch.log", "")
    assert "no file has changed since" in brief(repo)


@pytest.mark.parametrize(
    ("command", "exit_code", "expected"),
    [
        (f"{TEST} | tail -3", 0, "UNKNOWN outcome"),
        (TEST, None, "UNKNOWN outcome"),
        (TEST, 1, "FAILED"),
        (f"{TEST} && sed -i s/a/b/ src/parser.py", 0, "MAY BE OUT OF DATE"),
        (f"{TEST} && ruff format .", 0, "MAY BE OUT OF DATE"),
        (f"sed -i s/a/b/ src/parser.py && {TEST} && echo ok", 0, "passed; no file has changed since"),
    ],
)
def test_a_check_is_reported_as_it_was_seen(repo, command, exit_code, expected):
    work(repo)
    repo.shell(command, exit_code)
    text = brief(repo)
    assert expected in text
    assert ("OUT OF DATE" in text) == ("OUT OF DATE" in expected)


def test_an_edit_made_while_a_check_was_running_is_not_covered_by_it(repo):
    work(repo)
    repo.send("pre-tool", call=ToolCall("run", command=TEST))
    repo.edit("src/parser.py", "tokens", "words", agent="helper")
    repo.send("post-tool", call=ToolCall("run", command=TEST, exit_code=0))
    assert "OUT OF DATE" in brief(repo)


def test_a_pass_is_not_called_current_when_the_files_could_not_be_compared(repo):
    work(repo)
    repo.shell(TEST)
    state = WorkState(repo.workspace)
    assert state.works
    del state.tree
    state.workspace = state.workspace.with_time_limit(0)
    assert [check.holds for check in state.checks] == [False]


def test_later_sessions_that_only_looked_hide_neither_the_handoff_nor_a_newer_check(repo):
    work(repo)
    repo.shell(TEST, 1)
    repo.shell(TEST, session="two")
    for number in range(15):
        brief(repo, f"look{number}")
        repo.read("src/parser.py", session=f"look{number}")
    text = brief(repo)
    assert REQUEST in text
    assert "FAILED" not in text
    assert "no file has changed since" in text


def test_a_short_reply_does_not_replace_the_request(repo):
    repo.prompt(REQUEST)
    repo.prompt("yes, go on")
    repo.edit("src/parser.py", "tokens", "words")
    repo.prompt("What does the lexer do, by the way?")
    assert WorkState(repo.workspace, "one").own_work.goal == REQUEST


@pytest.mark.parametrize("ending", ["closed", "committed", "tested"])
def test_finished_work_is_never_offered_as_an_instruction(repo, ending):
    repo.prompt("Publish release 2.0 to the registry")
    if ending == "closed":
        start(repo, "Publish release 2.0", next="Publish it")
    repo.edit("src/tokenizer.py", "LIMIT = 1", "LIMIT = 2")
    if ending == "closed":
        close_task(repo.workspace, AGENT, Update())
    elif ending == "committed":
        repo.commit()
    else:
        repo.shell("pytest")
    repo.send("stop")
    text = brief(repo)
    assert "Publish" not in text + repo.cued("resume", "--json").stdout
    assert (text == "") == (ending == "closed")


def test_closing_one_task_keeps_the_handoff_of_another_that_is_open(repo):
    other = start_task(repo.workspace, Author("agent", "test", "two"), Update(goal="Write docs"))
    start(repo)
    work(repo)
    close_task(repo.workspace, Author("user"), Update(), other.id)
    assert "edited src/tokenizer.py" in brief(repo)


def test_a_task_and_a_handoff_are_offered_only_on_their_branch(repo):
    repo.git("switch", "--quiet", "--create", "feat")
    start(repo, next="try the parser group")
    work(repo)
    repo.git("switch", "--quiet", "main")
    assert brief(repo, "on-main") == ""
    repo.git("switch", "--quiet", "feat")
    repo.commit()
    repo.git("switch", "--quiet", "main")
    assert brief(repo, "on-main-again") == ""
    repo.git("switch", "--quiet", "feat")
    text = brief(repo)
    assert "HEAD HAS MOVED since its last update" in text
    assert "1 new commit" in text
    assert "Next action (agent-claimed): “try the parser group”" in text
    assert "changed src/tokenizer.py (now committed)" in text
    update_task(repo.workspace, AGENT, Update(next="go on"))
    assert "HEAD HAS MOVED" not in brief(repo, "later")


@pytest.mark.parametrize(
    ("then", "warning"),
    [
        ("git merge --quiet feat", None),
        ("git merge --quiet feat && git switch --quiet feat", "MERGED: main already contains"),
        ("git merge --squash feat && git commit --quiet -m All && git branch -D feat", None),
        ("git merge --quiet feat && git switch --quiet --create unrelated", None),
    ],
)
def test_a_merged_task_comes_with_a_warning_and_without_its_next_action(repo, then, warning):
    repo.git("switch", "--quiet", "--create", "feat")
    start(repo, next="push the tag")
    repo.write("new.py", "")
    repo.commit()
    repo.git("switch", "--quiet", "main")
    repo.run("sh", "-c", then)
    text = brief(repo)
    assert warning in text if warning else text == ""
    assert "push the tag" not in text
    assert repo.json("task", "list")[0]["retired"] == (repo.git("branch", "--show-current") == "main")


def test_work_goes_along_when_the_agent_makes_a_branch_for_it(repo):
    work(repo)
    call = ToolCall("run", command="git switch -c feat && git commit -am Tabs")
    repo.send("pre-tool", call=call)
    repo.run("sh", "-c", call.command)
    repo.send("post-tool", call=call._replace(exit_code=0))
    assert "on feat changed src/tokenizer.py (now committed)" in brief(repo)
    repo.git("switch", "--quiet", "main")
    assert brief(repo, "later") == ""


def test_a_pass_in_one_worktree_says_nothing_of_another(repo, tmp_path):
    repo.git("worktree", "add", "--quiet", "-b", "feat", tmp_path / "linked")
    linked = Project(tmp_path / "linked", repo.home)
    work(linked)
    linked.shell(TEST)
    linked.commit()
    assert brief(repo) == ""
    repo.git("worktree", "remove", "--force", linked.root)
    repo.git("switch", "--quiet", "feat")
    assert "OUT OF DATE" in brief(repo, "later")


def test_a_claim_is_never_shown_as_observed(repo):
    start(repo, verified=("all tests pass",), unverified=("CRLF input",), risks=("tabs in strings",))
    text = brief(repo)
    assert "UNVERIFIED by any observed run (agent-claimed): “all tests pass”" in text
    assert "UNVERIFIED (agent-claimed): “CRLF input”" in text
    assert "observed]" not in text


def test_a_paused_task_is_only_named(repo):
    start(repo, validate="pytest", next="try again")
    pause_task(repo.workspace, AGENT, Update())
    assert len(opening(repo).splitlines()) == 2


def test_the_brief_has_the_decisions_that_bear_on_the_work(repo):
    repo.remember("Invoices round half up", "--kind", "decision")
    repo.remember("Whitespace is never normalised", "--kind", "decision", "--anchor", "src/tokenizer.py::Lexer")
    work(repo)
    text = brief(repo)
    assert "Decision: Whitespace is never normalised" in text
    assert "Invoices" not in text


def test_the_budget_drops_whole_parts_and_keeps_the_goal(repo):
    for number in range(8):
        start(repo, f"Goal {number} " + "word " * 300, next="step " * 300, risks=tuple(f"{n} " * 500 for n in range(9)))
    work(repo)
    whole, short = repo.cued("resume", "--budget", "9000").stdout, repo.cued("resume", "--budget", "400").stdout
    assert count_tokens(short) <= 400 < count_tokens(repo.cued("resume").stdout) <= 1500
    assert "Goal 7" in short
    assert set(short.splitlines()[:-1]) < set(whole.splitlines())
    assert "left out for space" in short


def test_after_a_compaction_the_working_set_has_current_lines_and_the_commands_that_worked(repo):
    repo.read("src/parser.py", 1, 2)
    repo.edit("src/tokenizer.py", "self.at += steps", "self.at -= steps")
    repo.replace("src/tokenizer.py", "LIMIT = 1", "# One\n# Two\nLIMIT = 1")
    repo.write("docs/other.py", "")
    repo.read("docs/other.py", agent="helper")
    repo.shell("python gen.py --lang 'en GB'")
    repo.shell("ls -la")
    repo.shell("pytest -q", 127, "bash: pytest: command not found")
    repo.shell("uv run pytest -q")
    assert "[checks" not in repo.send("post-compaction").context
    repo.send("stop", text="Done.")
    assert "working set" not in repo.send("post-compaction").context
    start(repo)
    text = repo.send("post-compaction").context
    assert "11-12 Lexer.advance: def advance(self, steps: int = 1) -> None" in text
    assert "src/parser.py (read at lines 1-2):\n  1-2 def parse(tokens)" in text
    assert "`python gen.py --lang 'en GB'`" in text
    assert "`uv run pytest -q` passed" in text
    assert "command not found" in text
    assert "ls -la" not in text
    assert "docs/other.py" not in text


def test_each_subagent_gets_the_part_that_concerns_it(repo):
    start(repo, "Support tabs in the tokenizer", next="open the pull request", scope=("src",), validate=TEST)
    work(repo)
    for assignment in ("Review tokenizer.py for tabs", "List the licences of our dependencies"):
        repo.send("pre-tool", call=ToolCall("delegate", query=assignment))
    related, unrelated = (repo.send("subagent-start", agent=name).context for name in ("a", "b"))
    assert "Edit scope (agent-claimed): src." in related
    assert "edited src/tokenizer.py" in related
    assert "pull request" not in related
    assert unrelated == ""


def test_finalize_keeps_what_was_seen_apart_from_what_is_claimed(repo):
    work(repo)
    repo.shell(TEST, 1, "E   AssertionError: tabs\nFAILED tests/test_parser.py::test_tabs - AssertionError")
    repo.edit("src/parser.py", "tokens", "words")
    repo.shell(TEST)
    assert repo.json("finalize")["task"] is None
    claims = ("--verified", "the suite passes", "--next", "run the lexer tests", "--decision", "Tabs count as one")
    record = repo.json("finalize", *claims)
    observed = record["observed"]
    assert (observed["files"], observed["commands"]) == (["src/tokenizer.py", "src/parser.py"], [TEST])
    assert [failure["command"] for failure in observed["failures_opened"] + observed["failures_resolved"]] == [TEST] * 2
    assert (record["claims"]["evidence"], record["claims"]["verified"]) == ("agent-claimed", ["the suite passes"])
    text = brief(repo)
    assert "Next action (agent-claimed): “run the lexer tests”" in text
    assert "Decision: Tabs count as one" in text
    assert "is closed" in repo.cued("finalize", "--done").stdout
    assert brief(repo, "later") == ""


def test_a_summary_alone_opens_no_task_to_be_continued(repo):
    work(repo)
    repo.cued("finalize", "--summary", "Tabs work now")
    assert repo.json("task", "list") == []
    text = brief(repo)
    assert "(agent-claimed): “Tabs work now”" in text


def test_reading_the_journal_bit_by_bit_gives_the_same_work_as_reading_it_at_once(repo):
    chance = random.Random(7)
    steps = [
        lambda: repo.prompt(f"Request number {chance.random()}"),
        lambda: repo.read(f"src/{chance.choice('abc')}.py", chance.randrange(1, 9), 20),
        lambda: repo.tool(ToolCall("edit", paths=(f"src/{chance.choice('abc')}.py",))),
        lambda: repo.shell(chance.choice([TEST, "mypy", "ls"]), chance.choice([0, None])),
        lambda: repo.send("stop"),
        lambda: WorkState(repo.workspace).works,
    ]
    for step in chance.choices(steps, k=80):
        step()
    (gradual,) = WorkState(repo.workspace).works
    drop_caches(repo.workspace)
    shutil.rmtree(repo.workspace.in_store("handoffs"))
    (at_once,) = WorkState(repo.workspace).works
    assert gradual.edits
    assert vars(gradual) == vars(at_once)


def test_of_a_very_long_session_the_opening_and_the_end_are_read(repo, monkeypatch):
    monkeypatch.setattr(fold, "_MOST_BYTES", 3000)
    work(repo)
    for number in range(60):
        repo.read(f"src/{number}.py")
    repo.edit("src/parser.py", "tokens", "words")
    drop_caches(repo.workspace)
    seen = WorkState(repo.workspace, "one").own_work
    assert (seen.goal, list(seen.edits)) == (REQUEST, ["src/tokenizer.py", "src/parser.py"])


@pytest.mark.parametrize(("session", "goes_along"), [("one", True), ("other", False)])
def test_a_task_follows_its_own_session_from_the_trunk_to_a_new_branch(repo, session, goes_along):
    start(repo)
    call = ToolCall("run", command="git checkout -b feat")
    repo.send("pre-tool", call=call, session=session)
    repo.run("sh", "-c", call.command)
    repo.send("post-tool", call=call._replace(exit_code=0), session=session)
    assert ("Support tabs" in brief(repo)) == goes_along


def test_a_report_behind_a_pipe_is_passed_on_but_is_no_pass(repo):
    work(repo)
    repo.shell("mypy src | tail -1; pytest 2>&1 | tail -1", output="Killed\n3 passed in 0.1s")
    text = brief(repo)
    assert "`pytest` reported no failure (exit code not seen)" in text
    assert "`mypy src` ran with an UNKNOWN outcome" in text
    assert "passed" not in text


@pytest.mark.parametrize(("later", "stays"), [("pytest", False), ("pytest tests/b.py", True), ("pytest | tail", True)])
def test_a_failed_check_leaves_the_brief_only_when_a_pass_covers_it(repo, later, stays):
    work(repo)
    repo.shell(TEST, 1, "FAILED tests/test_parser.py::test_tabs")
    repo.shell(later)
    assert (f"`{TEST}` FAILED" in brief(repo)) == stays


def test_after_a_compaction_what_was_ruled_out_returns_with_its_exact_command(repo):
    repo.shell("npm run gen -- --fast", 1, "Error: the fast generator cannot read this schema")
    repo.shell("node tools/gen.js --schema api.yaml")
    repo.cued("failures", "--abandoned", "Patch the output by hand", "--why", "The next run overwrites it")
    text = repo.send("post-compaction").context
    assert "`npm run gen -- --fast` failed: Error: the fast generator cannot read this schema" in text
    assert "[commands that worked, observed] `node tools/gen.js --schema api.yaml`" in text
    assert "Patch the output by hand" in text


def test_entry_points_come_from_the_last_map_unless_a_task_names_its_own(repo):
    repo.write("src/main.py", "from src.parser import parse\n\n\ndef main():\n    return parse([])\n")
    repo.commit()
    repo.cued("map")
    assert brief(repo, "first") == ""
    start(repo)
    assert "src/parser.py::parse" in repo.json("resume")["entry_points"]
    assert "src/parser.py::parse" not in brief(repo)
    update_task(repo.workspace, AGENT, Update(files=("src/tokenizer.py",)))
    assert repo.json("resume")["entry_points"] == ["src/tokenizer.py"]


def test_a_compacted_subagent_is_not_given_its_parents_next_action(repo):
    start(repo, next="open the pull request")
    assert "open the pull request" in repo.send("post-compaction").context
    text = repo.send("post-compaction", agent="helper").context
    assert "Support tabs" in text
    assert "open the pull request" not in text


def test_a_request_that_says_nothing_is_not_handed_on(shop):
    shop.prompt("continue")
    shop.edit("src/retry.py", "2**", "3**")
    text = brief(shop)
    assert "edited src/retry.py" in text
    assert "“continue”" not in text


def test_finalize_does_not_pass_observed_edits_off_as_the_users_words(shop):
    shop.edit("src/retry.py", "2**", "3**")
    task = shop.json("finalize", "--next", "Test it", "--by", "user")["task"]
    assert task["files"] == ["src/retry.py"]
    evidence = shop.json("task", "show")["evidence"]
    assert (evidence["files"], evidence["next"]) == (["observed"], ["user-said"])
