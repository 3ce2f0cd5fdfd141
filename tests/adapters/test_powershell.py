"""What `init` writes on Windows, run here under a real PowerShell."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

import cued
from cued.clients import load
from cued.clients.powershell import in_posix_spelling
from cued.install import shells
from cued.install.checkup import check_clients
from cued.install.clients import install, uninstall
from cued.install.layouts import claude_code, copilot, installation_of
from cued.install.plan import Target
from cued.install.presence import client_states
from tests.clients.driver import CI_FOLDER
from tests.clients.drivers import driver_for
from tests.clients.script import Read, Say, Tool
from tests.faults.hooks import FILE, payloads
from tests.support.project import OUTER_ENVIRONMENT

CLIENTS = ("claude-code", "codex", "gemini-cli", "copilot")
CLAIM = "Zoë’s gateway drops a fourth attempt."  # noqa: RUF001


@pytest.fixture
def powershell(project, monkeypatch):
    path = os.pathsep.join([project.env["PATH"], str(CI_FOLDER / "tools/shells/bin")])
    if not shutil.which("pwsh", path=path):
        (pytest.fail if OUTER_ENVIRONMENT.get("CI") == "true" else pytest.skip)("PowerShell is not installed")
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off", "PATH": path}
    project.env |= quiet
    for name, value in quiet.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def as_on_windows(project, powershell, monkeypatch, tmp_path):
    """cued's environment, under a name that needs every kind of quoting."""
    environment = tmp_path / "Zoë's ‘$env’ `x`"  # noqa: RUF001
    environment.symlink_to(sys.prefix)
    monkeypatch.setattr(sys, "executable", str(environment / "bin/python"))
    for module in (shells, claude_code, copilot):
        monkeypatch.setattr(module, "is_windows", lambda: True)
    project.write(FILE, "ATTEMPTS = 3\n")
    project.remember(CLAIM, "--anchor", FILE)
    return environment


@pytest.mark.parametrize("name", CLIENTS)
def test_the_command_delivers_and_is_silent_once_cued_is_gone(project, as_on_windows, name):
    target = Target(project.workspace)
    install(target, [name], [], mcp=False)
    edit = installation_of(load(name), target).hooks[0]
    [command] = set(edit.commands(Path(edit.path).read_text()))

    def fire():
        done = project.run(*shells.through("powershell", command), stdin=payloads(name, project.root)["read"])
        return done.stdout + done.stderr

    assert CLAIM in str(json.loads(fire()))
    assert shells.files_needed(command) == [sys.executable, str(Path(cued.__file__).with_name("gate.py"))]
    assert any("ran and answered" in each.message for each in check_clients(project.workspace))
    as_on_windows.unlink()
    assert fire() == ""
    assert "which is gone" in client_states(project.workspace)[0].problem
    uninstall(target, [], [])
    assert not os.path.exists(edit.path)


def test_doctor_probes_with_the_clients_own_shell(project, as_on_windows, monkeypatch):
    with monkeypatch.context() as patch:  # a POSIX command, as the first release wrote everywhere
        patch.setattr(shells, "is_windows", lambda: False)
        install(Target(project.workspace), ["gemini-cli"], [], mcp=False)
    assert any("does not answer" in each.message for each in check_clients(project.workspace))


@pytest.mark.client
def test_claude_code_runs_the_hook_in_powershell_and_guards_its_powershell_tool(project, as_on_windows):
    claude = driver_for("claude-code", project)
    claude.allowed += ",PowerShell"
    install(Target(project.workspace), [claude.name], [], mcp=False)
    project.remember("Never deploy", "--command", "touch deployed", "--guard", "block", "--by", "user")
    read, guarded = Read(FILE), Tool("PowerShell", {"command": "& touch deployed"})
    failing = Tool("PowerShell", {"command": "python -m unittest absent"})

    run = claude.run("Go", read, guarded, failing, Say(), env={"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1"})

    assert CLAIM in run.after(read)
    assert "Never deploy" in run.after(guarded)
    assert not (project.root / "deployed").exists()
    assert [failure["status"] for failure in project.json("failures")] == ["open"]


@pytest.mark.parametrize(
    ("command", "respelled"),
    [
        (r"Get-Content src\app.py; cd 'C:\My Code\'", "Get-Content src/app.py; cd 'C:/My Code/'"),
        (r'& ".\tools\build.ps1" -Fast', '"./tools/build.ps1" -Fast'),
        ("git push `\r\n --force && echo done", "git push   --force && echo done"),
        (r"Select-String '\d+' ..\log.txt", r"Select-String '\d+' ../log.txt"),
    ],
)
def test_a_command_is_respelled_for_the_parser(command, respelled):
    assert in_posix_spelling(command) == respelled
