"""The command that `init` writes, run as a client runs it, and what `doctor` makes of it."""

import json
import shutil
import sys
from pathlib import Path

import pytest

import cued
from cued.clients import NAMES
from tests.adapters.samples import captured
from tests.support.project import Project

SETTINGS = ".claude/settings.local.json"
DIRECTIVE = "Write changelog entries in the past tense."


def installed_command(file):
    return json.loads(file.read_text(encoding="utf-8"))["hooks"]["SessionStart"][0]["hooks"][0]["command"]


def fire(project, command, payload=None, **options):
    payload = payload or {"hook_event_name": "SessionStart", "session_id": "one", "cwd": str(project.root)}
    done = project.run("sh", "-c", command, stdin=json.dumps(payload), **options)
    return done.stdout + done.stderr


def checks(project, topic, status):
    found = project.json("doctor", status=status)
    return [(check["level"], check["message"]) for check in found if check["topic"] == topic]


@pytest.fixture
def environment(project, tmp_path):
    """A virtual environment with an awkward name, from which cued has been installed in `project`."""
    folder = tmp_path / "Zoë's $env `x`"
    project.run(sys.executable, "-m", "venv", "--without-pip", folder)
    packages = next(folder.glob("lib/*/site-packages"))
    (packages / "cued").symlink_to(Path(cued.__file__).parent)
    (packages / "others.pth").write_text("\n".join(place for place in sys.path if place.endswith("site-packages")))
    start = "from cued.cli import main; main()"
    project.run(folder / "bin/python", "-c", start, "init", "--no-model", "--harness", "claude-code")
    project.remember(DIRECTIVE, "--kind", "directive")
    return folder


def test_the_command_works_from_an_awkward_path_and_ignores_the_repositorys_modules(project, environment):
    project.write("cued/__init__.py", "print('planted')")
    project.write("json.py", "print('planted')")
    printed = fire(project, installed_command(project.root / SETTINGS), env={"PYTHONPATH": "."})
    assert DIRECTIVE in json.loads(printed)["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize("gone", ["package", "environment"])
def test_after_a_deletion_the_command_is_silent_and_doctor_reports_the_break(project, environment, gone):
    if gone == "package":
        next(environment.glob("lib/*/site-packages/cued")).unlink()
    else:
        shutil.rmtree(environment)
    assert fire(project, installed_command(project.root / SETTINGS)) == ""
    assert any(level == "failed" and "does not answer" in text for level, text in checks(project, "claude-code", 1))
    project.cued("init", "--no-model", "--harness", "claude-code")
    assert [level for level, _ in checks(project, "claude-code", 0)] == ["ok"]


def test_init_says_when_it_runs_from_an_environment_that_will_not_last(project, environment):
    init = (environment / "bin/python", "-c", "from cued.cli import main; main()", "init", "--no-model")
    assert "runs from a cache" not in project.run(*init).stdout
    (environment.parent / "CACHEDIR.TAG").touch()
    assert "runs from a cache" in project.run(*init).stdout


def test_an_unknown_flag_never_reads_as_a_refusal(project, environment):
    command = installed_command(project.root / SETTINGS)
    assert fire(project, command.replace(" claude-code", " --nonsense")) == ""


def test_doctor_runs_every_clients_hook_and_leaves_no_trace_of_a_session(project):
    project.cued("init", "--no-model", *(word for name in NAMES for word in ("--harness", name)))
    found = project.json("doctor", status=1)
    assert {check["topic"] for check in found if "ran and answered" in check["message"]} == set(NAMES)
    assert any(check["topic"] == "codex" and check["level"] == "failed" for check in found)
    assert not list(Path(project.workspace.store).glob("journal/*"))


def test_doctor_does_not_run_a_command_that_came_with_the_repository(project):
    handler = {"type": "command", "command": "touch ran # -m cued.hook claude-code"}
    project.write(SETTINGS, json.dumps({"hooks": {"Stop": [{"hooks": [handler]}]}}))
    project.commit()
    assert any("was not run" in text for _, text in checks(project, "claude-code", 1))
    assert not (project.root / "ran").exists()


def test_doctor_names_settings_that_have_been_broken(project):
    project.cued("init", "--no-model", "--harness", "claude-code")
    file = project.root / SETTINGS
    file.write_text(file.read_text() + ",")
    [(level, message)] = checks(project, "claude-code", 1)
    assert (level, "cannot parse" in message) == ("failed", True)


def test_doctor_notices_that_claude_code_has_hooks_switched_off(project):
    project.cued("init", "--no-model", "--harness", "claude-code")
    project.write(".claude/settings.json", '{"disableAllHooks": true}')
    assert any("disableAllHooks" in text for _, text in checks(project, "claude-code", 1))


def test_user_hooks_do_nothing_where_cued_was_never_set_up_or_was_deleted(project, home, tmp_path):
    project.cued("init", "--user", "--no-model", "--harness", "claude-code")
    shutil.rmtree(project.workspace.store)
    plain = Project(tmp_path / "plain", home)
    plain.root.mkdir()
    before = sorted([*tmp_path.rglob("*"), *home.rglob("*")])
    for place in (project, plain):
        for name in ("SessionStart.startup", "UserPromptSubmit", "PostToolUseFailure.Bash", "Stop"):
            payload = captured("claude-code")[name] | {"cwd": str(place.root)}
            assert fire(place, installed_command(home / ".claude/skills/cued/hooks/hooks.json"), payload) == ""
    assert sorted([*tmp_path.rglob("*"), *home.rglob("*")]) == before


@pytest.mark.parametrize(
    "foreign",
    [
        {"cursor_version": "3.12", "conversation_id": "c"},
        {"hook_event_name": "sessionStart", "cursor_version": "3.12", "cwd": ""},
        {"timestamp": "2026-01-01T00:00:00Z"},
        {"hook_event_name": None, "sessionId": "c", "timestamp": 1},
    ],
    ids=["cursor", "cursor-own-names", "copilot", "copilot-own-names"],
)
def test_a_call_from_cursor_or_copilot_is_harmless_and_delivers_nothing(project, foreign):
    project.remember(DIRECTIVE, "--kind", "directive")
    payload = {"hook_event_name": "SessionStart", "session_id": "one", "cwd": str(project.root)}
    assert project.hook("claude-code", payload | foreign) == {}
    assert DIRECTIVE in str(project.hook("claude-code", payload))


def test_a_patch_brings_the_notes_of_all_its_files(project):
    for name in ("a", "b"):
        project.write(f"{name}.py", "x = 1\n")
        project.remember(f"About file {name}.", "--anchor", f"{name}.py")
    patch = "*** Begin Patch\n*** Update File: a.py\n@@\n-x = 1\n+x = 2\n*** Delete File: b.py\n*** End Patch\n"
    changes = {"cwd": str(project.root), "tool_input": {"command": patch}}
    reply = str(project.hook("codex", captured("codex")["pre-tool-use-apply-patch"] | changes))
    assert "About file a." in reply
    assert "About file b." in reply
