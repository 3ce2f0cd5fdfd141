"""`cued init --user`: one installation for all repositories, with the MCP server, until it is taken out."""

import pytest

from cued.clients import NAMES
from tests.clients.drivers import driver_for
from tests.clients.script import Mcp, Read, Say, Shell
from tests.support.project import Project

pytestmark = pytest.mark.client

NOTE = "The gateway drops a fourth attempt without an error."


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


def test_nothing_happens_in_a_repository_where_cued_was_never_set_up(driver, project, tmp_path):
    other = Project(tmp_path / "other", project.home)
    other.write("retry.py", "ATTEMPTS = 3\n")
    other.git("init", "--quiet")
    read = Read("retry.py")

    run = driver_for(driver.name, other).run("Look around", read, Shell("false"), Say("Done."))

    assert (run.status, run.stdout.strip()) == (0, "Done.")
    assert "ATTEMPTS = 3" in run.after(read)
    assert NOTE not in run.requests[-1]
    assert [path for path in other.root.rglob("*") if "cued" in path.name] == []
