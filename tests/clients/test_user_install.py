"""`cued init --user`: one installation for all repositories, with the MCP server, until it is taken out."""

import pytest

from cued.clients import NAMES
from cued.session import journal
from tests.clients.drivers import driver_for
from tests.clients.script import Mcp, Read, Say, Shell
from tests.clients.terminal import Dialogue
from tests.support.project import Project

pytestmark = pytest.mark.client

NOTE = "The gateway drops a fourth attempt without an error."
SECOND_NOTE = "Staging retries for ever."


@pytest.fixture(params=NAMES)
def driver(request, project):
    driver = driver_for(request.param, project)
    project.write("retry.py", "ATTEMPTS = 3\n")
    project.commit()
    project.remember(NOTE, "--anchor", "retry.py")
    driver.install("--user")
    return driver


def test_hooks_and_tools_work_until_they_are_uninstalled(driver, project):
    read = Read("retry.py")
    by_tool = Mcp("remember", {"text": "Staging has no gateway."})
    by_shell = Shell("cued remember 'Retries are logged at debug level.'")
    as_user = Shell("cued remember --by user 'Never retry.'")

    run = driver.run("Look around", read, by_tool, by_shell, as_user, Say())

    assert run.after(read).count(NOTE) == 1
    assert {(note["text"], note["evidence"]) for note in project.json("list") if note["text"] != NOTE} == {
        ("Staging has no gateway.", "agent-claimed"),
        ("Retries are logged at debug level.", "agent-claimed"),
    }
    assert project.git("status", "--porcelain", "--ignored") == ""
    checks = [check for check in project.json("doctor", status=None) if check["topic"] == driver.name]
    assert {check["level"] for check in checks if "not trusted" not in check["message"]} == {"ok"}

    project.cued("uninstall", "--user")
    run = driver.run("Look around", read, Say())

    assert (run.status, "ATTEMPTS = 3" in run.after(read), NOTE in run.after(read)) == (0, True, False)


def test_one_install_serves_two_repositories_and_a_sibling_worktree_but_no_other(driver, project, tmp_path):
    second, never_set_up = Project.create(tmp_path / "second", project.home), Project(tmp_path / "other", project.home)
    for each in (second, never_set_up):
        each.write("retry.py", "ATTEMPTS = 3\n")
    never_set_up.git("init", "--quiet")
    second.remember(SECOND_NOTE, "--anchor", "retry.py")
    project.git("worktree", "add", "../sibling")

    def seen_in(place):
        read = Read("retry.py")
        run = driver_for(driver.name, place).run("Look around", read, Say("Done."))
        assert (run.status, run.stdout.strip(), "ATTEMPTS = 3" in run.after(read)) == (0, "Done.", True)
        return [run.after(read).count(note) for note in (NOTE, SECOND_NOTE)]

    assert seen_in(second) == [0, 1]
    assert seen_in(Project(tmp_path / "sibling", project.home)) == [1, 0]
    assert seen_in(never_set_up) == [0, 0]
    assert [path for path in never_set_up.root.rglob("*") if "cued" in path.name] == []


@pytest.mark.parametrize("name", NAMES)
def test_beside_a_repositorys_own_install_nothing_happens_twice(name, project, tmp_path):
    project.write("retry.py", "ATTEMPTS = 3\n")
    project.remember(NOTE, "--anchor", "retry.py")
    driver = driver_for(name, project)
    driver.install("--no-mcp")
    driver_for(name, Project.create(tmp_path / "second", project.home)).install("--user", "--no-mcp")
    read = Read("retry.py")

    assert driver.run("Look around", read, Say()).after(read).count(NOTE) == 1

    [session] = journal.session_files(project.workspace)
    kinds = [entry.kind for entry in journal.read_entries(session)]
    assert [kinds.count(kind) for kind in ("session-start", "prompt", "post-tool", "stop")] == [1, 1, 1, 1]


@pytest.mark.parametrize("scope", [("--user",), ()], ids=["user", "repository"])
@pytest.mark.parametrize("name", NAMES)
def test_remember_typed_at_a_terminal_saves_the_exact_words(name, scope, project):
    driver = driver_for(name, project)
    driver.install("--no-mcp", *scope)
    words = 'Keep "retries" at 3, even for $5 plans.'
    dialogue = Dialogue((driver.greeting, f"{driver.command_mark}cued:remember {words}"), ("Saved", driver.farewell))

    run = driver.run(dialogue, Say("Saved."))

    assert [(note["text"], note["evidence"]) for note in project.json("list")] == [(words, "user-said")], run.stdout
