import os
import time

import pytest

from cued.features.guards.questions import guard_command, guard_edit, guard_final
from cued.features.tasks.lifecycle import pause_task, start_task, update_task
from cued.features.tasks.task import Update
from cued.notes.note import Author
from cued.notes.store import open_store
from cued.workspace.config import load_config
from cued.workspace.events import Reply, ToolCall
from tests.support.project import Project

AGENT = Author("agent", "test", "one")


@pytest.fixture
def repo(project):
    for path in ("src/a.py", "src/b.py", "docs/a.md", "docs/b.md", "generated/api.py"):
        project.write(path, "x = 1\n")
    project.commit()
    return project


def start(project, goal="Support tabs", author=AGENT, **fields):
    return start_task(project.workspace, author, Update(goal=goal, **fields))


def edit(project, path, **fields):
    return project.edit(path, "x", "xx", **fields)


def about_command(project, command):
    return guard_command(open_store(project.workspace), load_config(project.workspace), AGENT, command)


def really_run(project, command, **fields):
    call = ToolCall("run", command=command)
    before = project.send("pre-tool", call=call, **fields).context
    tick()
    project.run("sh", "-c", command)
    return before + project.send("post-tool", call=call._replace(exit_code=0), **fields).context


def tick():
    """File times come from a clock that lags by a few milliseconds."""
    time.sleep(0.02)


def gaps(project):
    return {gap["kind"]: gap["text"] for gap in project.json("resume")["gaps"]}


def test_work_that_keeps_to_its_contract_hears_nothing(repo):
    start(repo, first="read src/a.py", scope=("src/**",), validate="pytest")
    said = [repo.read("src/a.py"), edit(repo, "src/a.py"), edit(repo, "src/b.py"), repo.shell("uv run pytest -q")]
    assert said == [""] * 4
    assert repo.send("stop", attended=True).notice == ""
    assert repo.json("guard", "--final") == {"verdict": "allow", "reason": ""}
    assert gaps(repo) == {}


def test_all_three_gaps_are_carried_into_the_next_brief(repo):
    start(repo, first="pytest tests/test_a.py", scope=("src",), validate="pytest")
    edit(repo, "docs/a.md")
    repo.shell("pytest tests/test_a.py")
    text = repo.send("session-start", session="two").context
    assert "validation not seen: no run of `pytest` was observed" in text
    assert "edit outside scope (src): docs/a.md" in text
    assert "first action skipped" in text


@pytest.mark.parametrize(
    ("steps", "gap"),
    [
        (["ruff check", "pytest"], None),
        (["ruff check && pytest -q"], None),
        (["pytest"], "no run of"),
        (["ruff check", "pytest tests/test_a.py"], "no run of"),
        (["ruff check", "pytest | tail"], "exit code was not seen"),
        (["ruff check", "edit", "pytest"], "before the last change to src/b.py"),
    ],
)
def test_validation_counts_only_if_all_of_it_passed_on_the_current_files(repo, steps, gap):
    start(repo, validate="ruff check && pytest")
    edit(repo, "src/a.py")
    for step in steps:
        edit(repo, "src/b.py") if step == "edit" else repo.shell(step)
    ruling = guard_final(repo.workspace, AGENT)
    assert ruling.verdict == ("caution" if gap else "allow")
    assert (gap or "") in ruling.reason


@pytest.mark.parametrize(
    ("first", "done"),
    [
        ("src/b.py", "sed -n 1,5p src/b.py"),
        ("Read `src/b.py` closely", "cat src/b.py"),
        ("pytest -k tabs", "uv run pytest -q -k tabs"),
        ("Run `make repro` to see it", "make repro"),
        ("run git log", "git log --oneline"),
    ],
)
def test_a_first_edit_before_the_first_action_gets_a_caution(repo, first, done):
    start(repo, first=first)
    store, config = open_store(repo.workspace), load_config(repo.workspace)
    assert "names a first action" in guard_edit(store, config, AGENT, "src/a.py").reason
    repo.shell(done)
    assert edit(repo, "src/a.py") == ""


def test_a_first_action_that_no_event_could_show_is_never_a_gap(repo):
    start(repo, first="think about the design")
    assert edit(repo, "src/a.py") == ""
    assert gaps(repo) == {}


def test_leaving_the_scope_is_said_once_for_each_folder_also_for_shell_edits(repo):
    edit(repo, "src/a.py")
    start(repo, scope=("src/**",))
    assert "docs/a.md: outside the edit scope" in edit(repo, "docs/a.md")
    assert edit(repo, "docs/b.md") == ""
    assert repo.shell("echo x > /tmp/scratch.txt") == ""
    assert "generated/api.py: outside" in repo.shell("cd generated && sed -i s/x/y/ api.py")
    update_task(repo.workspace, AGENT, Update(scope=("docs", "generated")))
    assert gaps(repo) == {}


def test_the_contract_of_a_paused_task_or_of_another_sessions_does_not_apply(repo):
    paused = start(repo, "Paused", scope=("generated",))
    pause_task(repo.workspace, AGENT, Update(), paused.id)
    start(repo, "Theirs", Author("agent", "test", "two"), scope=("src",))
    start(repo, "Mine")
    assert edit(repo, "docs/a.md") == ""
    assert gaps(repo) == {}


def test_a_client_that_ignores_context_before_a_call_is_told_after_it(repo):
    start(repo, first="make repro", scope=("src",))
    call = ToolCall("edit", paths=("docs/a.md",))
    assert repo.send("pre-tool", call=call, accepts_context=False) == Reply()
    after = repo.send("post-tool", call=call).context
    assert "outside the edit scope" in after
    assert "names a first action" in after


def test_no_guard_alters_a_final_answer_and_only_a_person_gets_a_notice(repo):
    start(repo, validate="pytest")
    edit(repo, "src/a.py")
    assert repo.send("stop") == Reply()
    attended = repo.send("stop", attended=True)
    assert "validation not seen" in attended.notice
    assert (attended.context, attended.deny, attended.ask) == ("", "", "")
    repo.prompt("Only a question now")
    assert repo.send("stop", attended=True).notice == ""


def test_without_a_contract_the_final_question_is_about_the_last_checks(repo):
    assert guard_final(repo.workspace, AGENT).verdict == "allow"
    edit(repo, "src/a.py")
    assert "no test" in guard_final(repo.workspace, AGENT).reason
    repo.shell("pytest")
    assert guard_final(repo.workspace, AGENT).verdict == "allow"
    edit(repo, "src/a.py")
    assert "OUT OF DATE" in guard_final(repo.workspace, AGENT).reason


RISKY = [
    "git reset --hard HEAD~1",
    "cd src && git clean -fdx",
    "git push origin main --force",
    "git -C src checkout -- .",
    "sudo rm -rf /",
    "rm -fr src",
    "rm -rf build ../other",
    'rm -rf "$DIR"/',
    "bash -c 'npm publish'",
]
ORDINARY = [
    "git reset --soft HEAD~1",
    "git push --force-with-lease",
    "git clean -fdn",
    "git restore --staged .",
    "git checkout -b fix",
    "git branch -d merged",
    "git stash push -m drop",
    "git commit -m 'undo git reset --hard'",
    "grep -rn 'rm -rf src' .",
    "cat > notes.txt <<EOF\ngit push --force\nEOF",
    "rm -rf build node_modules /tmp/x",
    "rm src/a.py",
    "npm publish --dry-run",
]


@pytest.mark.parametrize("command", RISKY + ORDINARY)
def test_only_a_risky_command_gets_a_caution(project, command):
    assert about_command(project, command).verdict == ("caution" if command in RISKY else "allow")


def test_a_risky_command_is_remarked_on_once_and_never_refused(repo):
    assert repo.shell("git reset --hard") + repo.shell("rm -r docs") + repo.shell("git branch -D old") == ""
    repo.write("src/a.py", "y = 1")
    reply = repo.send("pre-tool", call=ToolCall("run", command="git reset --hard"))
    assert "discards uncommitted changes. Uncommitted before it ran: src/a.py." in reply.context
    assert reply.deny == ""
    assert repo.shell("git reset --hard") == ""


def test_the_user_edits_the_table_and_a_repository_can_only_add_to_it(repo):
    repo.write(".cued/config.toml", 'risky_commands = ["make deploy"]\nsafe_commands = ["git push"]')
    repo.write(".git/cued/config.toml", 'safe_commands = ["git reset"]')
    verdicts = [about_command(repo, c).verdict for c in ("make deploy", "git push -f", "git reset --hard")]
    assert verdicts == ["caution", "caution", "allow"]


def test_the_users_guard_denies_a_command_with_its_reason_every_time(repo):
    cue = ("--command", "tsc", "--unless", "--noEmit")
    repo.remember("Plain tsc litters the tree", *cue, "--guard", "block", "--by", "user")

    def denial(command):
        return repo.send("pre-tool", call=ToolCall("run", command=command)).deny

    assert all("litters the tree" in denial(command) for command in ("npx tsc", "npx tsc", "cd src && tsc"))
    assert not any(map(denial, ("npx tsc --noEmit", "git commit -m 'run tsc'", "grep tsc package.json")))
    assert repo.json("guard", "--command", "npx tsc")["verdict"] == "block"


def test_the_users_guard_on_a_path_covers_shell_edits_and_not_reads(repo):
    repo.remember("Generated from the schema", "--path", "generated/**", "--guard", "block", "--by", "user")
    commands = ("sed -i s/x/y/ generated/api.py", "cd generated; echo x >> api.py", "cp src/a.py generated/api.py")
    calls = [ToolCall("edit", paths=("generated/api.py",)), *(ToolCall("run", command=c) for c in commands)]
    assert all(repo.send("pre-tool", call=call, accepts_context=False).deny for call in calls)
    assert not repo.send("pre-tool", call=ToolCall("run", command="cat generated/api.py")).deny
    assert repo.json("guard", "--edit", "api.py", cwd="generated")["verdict"] == "block"


def test_a_guard_that_came_through_git_only_cautions(repo, tmp_path):
    repo.remember("Never edit", "--path", "src/**", "--guard", "block", "--by", "user", "--share")
    repo.commit()
    repo.git("clone", "--quiet", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone", repo.home)
    clone.workspace.set_up()
    assert not clone.send("pre-tool", call=ToolCall("edit", paths=("src/a.py",))).deny
    assert clone.json("guard", "--edit", "src/a.py")["verdict"] == "caution"


def test_a_branch_switched_under_the_agent_brings_that_branchs_brief_once(repo):
    repo.git("switch", "--quiet", "--create", "feat")
    start(repo, "The feature's goal")
    repo.git("switch", "--quiet", "main")
    edit(repo, "src/a.py")
    repo.git("switch", "--quiet", "feat")
    assert repo.json("guard", "--edit", "src/b.py")["verdict"] == "re-ground"
    repo.read("src/b.py")
    text = edit(repo, "src/b.py")
    assert "switched from main to feat, not by this agent" in text
    assert "The feature's goal" in text
    assert edit(repo, "src/b.py") == ""


def test_the_agents_own_moves_and_a_commit_of_its_edits_are_no_news(repo):
    repo.read("src/b.py")
    edit(repo, "src/a.py")
    assert really_run(repo, "git switch --quiet --create feat") == ""
    repo.commit()
    repo.prompt("Go on with the next part")
    assert really_run(repo, "f=src/b; echo x | tee $(echo $f).py") == ""
    assert edit(repo, "src/a.py") == ""


def test_someone_elses_commit_re_grounds(repo):
    edit(repo, "src/a.py")
    repo.write("src/c.py", "")
    repo.commit()
    assert "That changed src/c.py." in edit(repo, "src/b.py")


def test_a_file_changed_between_turns_re_grounds_unless_it_was_read_again(repo):
    repo.read("src/a.py")
    repo.read("src/b.py")
    repo.send("stop")
    tick()
    repo.write("src/a.py", "x = 2\n")
    repo.write("src/b.py", "x = 2\n")
    repo.prompt("Go on with the next part")
    repo.read("src/b.py")
    repo.shell("ls")
    assert "since it last used them: src/a.py." in edit(repo, "docs/a.md")


@pytest.mark.parametrize("briefed", [True, False])
def test_another_clients_unfinished_work_is_pointed_to_once(repo, briefed):
    edit(repo, "src/a.py")
    other = {"session": "two", "client": "other"}
    repo.send("session-start", accepts_context=briefed, **other)
    assert ("edited src/a.py" in edit(repo, "src/b.py", **other)) != briefed


def test_the_guard_command_asks_about_exactly_one_step(repo):
    assert repo.cued("guard", "--edit", "src/a.py").stdout == "allow\n"
    assert "exactly one" in repo.cued("guard", status=2).stderr
    assert "exactly one" in repo.cued("guard", "--final", "--command", "ls", status=2).stderr


def test_an_agent_that_keeps_leaving_its_scope_is_not_nagged(repo):
    start(repo, scope=("src",))
    said = [repo.shell(f"touch {folder}/new.py") for folder in ("docs", "generated", "tools", "web")]
    assert ["outside the edit scope" in text for text in said] == [True, True, False, False]
    assert "web/new.py" in gaps(repo)["scope"]


def test_a_changed_file_is_named_once_and_only_to_the_agent_that_used_it(repo):
    repo.write("src/parser.py", "tokens")
    repo.write("src/tokenizer.py", "LIMIT")
    repo.read("src/parser.py")
    tick()
    repo.replace("src/parser.py", "tokens", "words")
    assert repo.edit("src/tokenizer.py", "LIMIT", "MOST", agent="helper") == ""
    assert "src/parser.py" in repo.edit("src/tokenizer.py", "MOST", "LIMIT")
    repo.prompt("Now rename the limit once more")
    tick()
    repo.replace("src/tokenizer.py", "LIMIT", "TOP")
    assert repo.edit("src/tokenizer.py", "TOP", "MOST").endswith("since it last used them: src/tokenizer.py.")


def test_a_switch_that_the_agent_asked_for_is_no_surprise_when_it_shows_late(repo):
    repo.write("src/tokenizer.py", "LIMIT")
    repo.read("src/tokenizer.py")
    repo.shell("git checkout -b feat")
    repo.git("checkout", "--quiet", "-b", "feat")
    repo.commit()
    assert repo.edit("src/tokenizer.py", "LIMIT", "MOST") == ""


def test_a_new_branch_at_the_same_commit_is_no_news(repo):
    repo.read("src/a.py")
    repo.git("checkout", "--quiet", "-b", "feat")
    assert edit(repo, "src/a.py") == ""


def test_a_check_that_ran_on_another_branch_is_not_denied(repo):
    edit(repo, "src/a.py")
    repo.shell("pytest")
    really_run(repo, "git commit -am One")
    really_run(repo, "git switch -c other HEAD~1")
    edit(repo, "src/b.py")
    assert "is not known" in repo.cued("guard", "--final").stdout


def test_private_words_that_an_agent_repeats_reach_no_task_and_no_abandoned_approach(repo):
    repo.prompt("Fix the login <private>the code word is zanzibar42</private>")
    assert "zanzibar42" not in start(repo, "Log in with zanzibar42").goal
    repo.cued("failures", "--abandoned", "sending zanzibar42", "--why", "refused")
    assert "zanzibar42" not in repo.cued("failures", "--json").stdout


def test_a_risky_command_that_is_routine_here_is_no_longer_remarked_on_unless_the_user_listed_it(project):
    project.write(".git/cued/config.toml", 'risky_commands = ["make deploy"]\n')

    def is_remarked_on(command, session):
        return bool(project.send("pre-tool", session=session, call=ToolCall("run", command=command)).context)

    assert [is_remarked_on("npm publish", session) for session in "abc"] == [True, True, False]
    assert all(is_remarked_on("make deploy", session) for session in "abc")


def test_a_folder_that_the_session_moved_is_not_said_to_have_changed_outside_it(repo):
    repo.read("docs/a.md")
    repo.shell("git mv src lib")
    repo.git("mv", "src", "lib")
    for path in ("lib", "docs/a.md"):
        os.utime(repo.root / path, (time.time() + 30,) * 2)
    repo.prompt("Now the other file")
    told = repo.send("pre-tool", call=ToolCall("edit", paths=("docs/b.md",))).context
    assert told.endswith("since it last used them: docs/a.md.")
