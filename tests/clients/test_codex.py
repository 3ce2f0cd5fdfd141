"""What is particular to Codex: its sandbox, its trust in hooks, and exit codes that only the transcript has."""

import os
import time

import pytest

from cued.cli import GROUPS
from tests.clients.driver import serving_nothing
from tests.clients.script import Do, Read, Say, Shell, Subagent, heading_of
from tests.clients.terminal import Dialogue

pytestmark = pytest.mark.client

CLAIM = "The gateway drops a fourth attempt without an error."
LESSON = "Retries are logged at debug level."


@pytest.fixture
def note(project):
    project.write("retry.py", "def attempts():\n    return 3\n")
    project.commit()
    return project.remember(CLAIM, "--anchor", "retry.py::attempts")


def levels(project):
    return [check["level"] for check in project.json("doctor", status=None) if check["topic"] == "codex"]


def test_a_note_saved_in_the_sandbox_waits_in_the_outbox_for_the_next_hook(project, note, codex):
    codex.sandbox = "workspace-write"
    save = Shell(
        f"touch .git/probe; cued remember '{LESSON}' --anchor retry.py && cued list && find .cued/outbox -name '*.md'"
    )
    seen = codex.run("Go ahead.", save, Say()).after(save)

    assert not (project.root / ".git/probe").exists()
    assert ".cued/outbox/notes/" in seen
    assert list(project.root.glob(".cued/outbox/notes/*")) == []
    assert len(list(project.root.glob(".git/cued/notes/*.md"))) == 2
    assert project.git("status", "--porcelain") == ""
    read = Read("retry.py")
    assert "fresh, agent-claimed" in heading_of(LESSON, codex.run("Go ahead.", read, Say()).after(read))


def test_every_command_works_in_the_sandbox_or_says_that_it_is_the_users(project, note, codex):
    codex.sandbox = "workspace-write"
    doomed = project.remember("Soon forgotten.")
    project.write("notes.jsonl", '{"text": "Imported."}\n')
    working = [
        "demo",
        "doctor",
        f"remember '{LESSON}'",
        "list",
        f"show {note}",
        "recall gateway",
        f"why {note} --file retry.py",
        f"edit {note} --text 'The gateway drops a fifth attempt.' --verify true",
        f"forget {doomed}",
        "import notes.jsonl",
        "export",
        "check",
        f"confirm {note}",
        f"verify {note}",
        f"revoke {note} --reason 'No gateway.'",
        f"reinstate {note}",
        "prune",
        "task start 'Raise the limit'",
        "task update --next 'Edit retry.py'",
        "resume",
        "finalize",
        "failures --abandoned 'Retry forever' --why 'It hangs' --path retry.py",
        "guard --edit retry.py",
        "locate attempts",
        "trace attempts",
        "search 'how many attempts'",
        "map",
        "report",
        "statusline",
        "distill --command true",
    ]
    the_users = ["init", "uninstall", "review", f"share {note}", f"approve {note}"]
    commands = [*working, *the_users, "mcp"]
    assert {command.split()[0] for command in commands} == {name for group in GROUPS.values() for name in group}
    lines = [f"cued {command} </dev/null >out/{n} 2>&1; echo $? >out/{n}.status" for n, command in enumerate(commands)]
    project.write("all.sh", "\n".join(["mkdir out", *lines, "touch out/done"]))

    codex.run("Go ahead.", Shell("sh all.sh"), Do(lambda: wait_for(project.root / "out/done")), Shell("true"), Say())

    for n, command in enumerate(commands):
        status, said = (int((project.root / f"out/{n}.status").read_text()), (project.root / f"out/{n}").read_text())
        if command == "doctor":
            assert "writes wait in .cued/outbox" in said
        elif command == "mcp":  # Codex starts the server itself, outside the sandbox
            assert (status, "cannot run in this sandbox" in said) == (2, True), said
        elif command in working:
            assert status == 0, (command, said)
        else:
            assert (status, "own terminal" in said) == (2, True), (command, said)
    kept = {each["text"] for each in project.json("list")}
    assert kept == {"The gateway drops a fifth attempt.", LESSON, "Imported."}
    assert [task["goal"] for task in project.json("task", "list")] == ["Raise the limit"]
    assert "Retry forever" in project.cued("failures").stdout
    assert [path.name for path in project.root.glob(".cued/outbox/*/*") if path.stat().st_size] == []


def wait_for(path):
    """Codex hands a long command back to the model while it still runs."""
    deadline = time.monotonic() + 200
    while not path.exists() and time.monotonic() < deadline:
        time.sleep(0.2)


def test_hooks_are_skipped_until_the_user_trusts_them_and_doctor_knows(project, note, codex):
    codex.trust_flags = ("--trust",)
    project.env["PATH"] += os.pathsep + os.path.dirname(codex.program)
    read = Read("retry.py")
    assert CLAIM not in codex.run("Go ahead.", read, Say()).after(read)
    assert "failed" in levels(project)

    (project.home / ".codex/config.toml").unlink()
    codex.run(Dialogue((codex.greeting, codex.farewell)))
    codex.install("--no-mcp")
    assert levels(project) == ["ok"]
    assert CLAIM in codex.run("Go ahead.", read, Say()).after(read)

    project.replace(".codex/hooks.json", '"timeout": 10', '"timeout": 11')
    assert "failed" in levels(project)


def test_a_subagents_failure_is_recorded_with_its_exit_code(project, note, codex):
    failing = Shell("python -m unittest absent")
    codex.run("Go ahead.", Subagent("Run the checks.", (failing, Say())), Say())
    assert [failure["status"] for failure in project.json("failures")] == ["open"]


def test_a_note_reaches_a_session_begun_in_a_subfolder_or_a_linked_worktree(project, note, codex):
    project.write("docs/index.md", "")
    project.git("worktree", "add", "../linked")
    project.replace("../linked/retry.py", "3", "5")
    project.cued("init", "--harness", "codex", "--no-model", "--no-mcp", cwd="../linked")

    below, linked = Shell("cat ../retry.py"), Read("retry.py")
    assert "fresh" in heading_of(CLAIM, codex.run("Look.", below, Say(), cwd="docs").after(below))
    assert "CHANGED" in heading_of(CLAIM, codex.run("Look.", linked, Say(), cwd="../linked").after(linked))


def test_the_plugins_hooks_also_wait_for_trust_and_doctor_knows(project, note, codex):
    codex.trust_flags = ("--trust",)
    project.env["PATH"] += os.pathsep + os.path.dirname(codex.program)
    codex.install("--user", "--no-mcp")
    assert "failed" in levels(project)

    codex.run(Dialogue((codex.greeting, codex.farewell)))

    read = Read("retry.py")
    run = codex.run("Go ahead.", read, Say())
    assert CLAIM in run.after(read)
    assert "cued:remember" not in str(run.bodies)  # the skill costs no context
    with serving_nothing() as url:  # where Codex sends its request for a catalogue of plugins
        project.env |= {"HTTP_PROXY": url, "HTTPS_PROXY": url}
        assert levels(project) == ["ok"]
