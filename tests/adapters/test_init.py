"""`cued init` and `cued uninstall`, as a guest in other people's settings."""

import json
import os
import re
import shutil
import sys

import pytest

from cued.clients import NAMES
from cued.features.search.entry_points import entry_points
from tests.support.project import CUED, Project

SETTINGS = ".claude/settings.local.json"
FOREIGN = {
    "env": {"TOKEN": "swordfish-é"},
    "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}], "Stop": []},
}


@pytest.fixture(autouse=True)
def no_client_on_path(project, tmp_path):
    (tmp_path / "bin").mkdir()
    for program in ("git", "sh"):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    project.env["PATH"] = f"{CUED.parent}{os.pathsep}{tmp_path / 'bin'}"


def init(project, *flags, client="claude-code", **options):
    return project.json("init", "--no-model", *(["--harness", client] if client else []), *flags, **options)


def snapshot(project):
    """Every file and folder in the home and beside the repository, apart from cued's store."""
    found = [*project.home.rglob("*"), *project.root.parent.rglob("*")]
    return {
        str(path): (path.lstat().st_mode, path.read_bytes() if path.is_file() else None)
        for path in found
        if not path.is_relative_to(project.workspace.store) and path.name != "index"
    }


def hooks_in(path):
    return json.loads(path.read_text(encoding="utf-8-sig"))["hooks"]


def test_init_changes_only_what_it_announces_and_uninstall_undoes_all_of_it(project):
    project.write(".git/hooks/pre-commit", "#!/bin/sh\nlint\n")
    project.git("config", "core.hooksPath", ".githooks")
    shutil.rmtree(project.workspace.store)
    before = snapshot(project)
    everything = [*(word for name in NAMES for word in ("--harness", name)), "--editor", "cursor", "--editor", "vscode"]

    announced = {change["path"] for change in init(project, *everything, client="")["changes"]}

    after = snapshot(project)
    assert {path for path, state in after.items() if state != before.get(path) and state[1] is not None} == announced
    assert project.workspace.is_set_up
    assert project.git("status", "--porcelain") == ""
    assert {change["action"] for change in init(project, *everything, client="")["changes"]} == {"unchanged"}
    assert snapshot(project) == after

    note = project.remember("Kept.")
    project.cued("uninstall")
    assert snapshot(project) == before
    assert project.json("show", note)["text"] == "Kept."


@pytest.mark.parametrize(
    "saved",
    [
        json.dumps(FOREIGN),
        json.dumps(FOREIGN, indent="\t", ensure_ascii=False) + "\n\n",
        "\ufeff" + json.dumps(FOREIGN, indent=4).replace("\n", "\r\n"),
        json.dumps(FOREIGN, indent=2).replace("\n", "\r\n", 3),
    ],
    ids=["one-line", "tabs", "bom-crlf", "mixed-line-ends"],
)
def test_foreign_settings_survive_and_get_their_bytes_back(project, saved):
    file = project.write(SETTINGS, "")
    file.write_bytes(saved.encode())
    file.chmod(0o640)
    init(project)
    init(project)

    foreign, ours = hooks_in(file)["PreToolUse"]
    assert foreign == FOREIGN["hooks"]["PreToolUse"][0]
    assert "gate.py" in ours["hooks"][0]["command"]
    assert file.read_bytes().startswith(saved[:1].encode())
    assert (b"\r\n" in file.read_bytes()) == ("\r\n" in saved)
    assert not any(b"swordfish" in kept.read_bytes() for kept in (project.root / ".git/cued").glob("*.json"))

    project.cued("uninstall")
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (saved.encode(), 0o640)


@pytest.mark.parametrize("saved", ["", "{ }", '{"hooks": {}}'])
def test_settings_that_were_empty_stay_after_uninstall_even_in_a_renamed_folder(project, saved):
    project.write(SETTINGS, saved)
    init(project)
    project.root = project.root.rename(project.root.with_name("renamed"))
    project.cued("uninstall")
    assert (project.root / SETTINGS).read_text() == saved


def test_uninstall_keeps_what_was_added_since(project):
    init(project)
    file = project.root / SETTINGS
    file.write_text(json.dumps(json.loads(file.read_text()) | {"permissions": {"allow": ["Bash(ls)"]}}))
    project.cued("uninstall")
    assert json.loads(file.read_text()) == {"permissions": {"allow": ["Bash(ls)"]}}


@pytest.mark.parametrize(
    ("path", "data", "cause"),
    [
        (SETTINGS, b'{"a": 1,}', "line 1"),
        (SETTINGS, b"// note\n{}", "line 1"),
        (SETTINGS, b"[]", "JSON object"),
        (SETTINGS, b'{"hooks": []}', "`hooks` is not an object"),
        (SETTINGS, b'{"hooks": {"Stop": {}}}', "`hooks.Stop` is not a list"),
        (SETTINGS, "{}".encode("utf-16"), "UTF-8"),
        (".mcp.json", b"{", "line 1"),
        (".codex/config.toml", b"model =\n", "line 1"),
        (".codex/config.toml", b"mcp_servers = 1\n", "mcp_servers"),
    ],
)
def test_settings_that_cannot_be_parsed_are_refused_and_nothing_is_changed(project, path, data, cause):
    project.write(path, "").write_bytes(data)
    before = snapshot(project)
    done = project.cued("init", "--no-model", "--harness", "claude-code", "--harness", "codex", status=2)
    [line] = done.stderr.splitlines()
    assert path in line
    assert cause in line
    assert snapshot(project) == before
    project.cued("uninstall")


def test_the_users_own_link_is_followed_and_stays_a_link(project, home):
    real, link = home / "dotfiles.json", project.root / SETTINGS
    real.write_text("{}")
    link.parent.mkdir()
    link.symlink_to(real)
    init(project)
    assert "Stop" in hooks_in(real)
    assert project.git("status", "--porcelain") == ""
    project.cued("uninstall")
    assert (link.is_symlink(), real.read_text()) == (True, "{}")


def test_a_link_that_came_with_the_repository_is_not_followed_outside(project, home):
    (project.root / ".claude").symlink_to(home)
    project.commit()
    assert "leads outside the checkout" in project.cued("init", "--no-model", status=2).stderr
    assert list(home.iterdir()) == []


def test_a_machines_path_in_a_tracked_file_is_called_out(project):
    project.write(".codex/hooks.json", "{}\n")
    project.commit()
    assert any("hooks.json is tracked by git" in remark for remark in init(project, client="codex")["remarks"])


def test_a_file_that_the_repository_keeps_git_from_ignoring_is_called_out(project):
    assert not any(".gitignore" in remark for remark in init(project)["remarks"])
    project.write(".gitignore", "!.claude/**\n")
    [remark] = (remark for remark in init(project)["remarks"] if ".gitignore" in remark)
    assert (SETTINGS in remark, ".mcp.json" in remark) == (True, False)


def test_a_teams_list_of_mcp_servers_is_left_alone(project, home):
    project.write(".mcp.json", '{"mcpServers": {}}\n')
    project.commit()
    init(project)
    assert project.git("status", "--porcelain") == ""
    assert "cued" in json.loads((home / ".claude.json").read_text())["projects"][str(project.root)]["mcpServers"]
    project.cued("uninstall")
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("cwd", ["src/deep", "../linked"])
def test_init_from_a_subfolder_or_a_linked_worktree(project, cwd):
    project.write("src/deep/a.py", "")
    project.commit()
    project.git("worktree", "add", "../linked")
    before = snapshot(project)
    init(project, "--harness", "codex", cwd=cwd)
    assert "Stop" in hooks_in(project.root / SETTINGS)
    assert "Stop" in hooks_in(project.root / ".codex/hooks.json")
    assert project.run("git", "status", "--porcelain", cwd=cwd).stdout == project.git("status", "--porcelain") == ""
    project.cued("uninstall")
    assert snapshot(project) == before


def test_init_without_git(project, tmp_path, home):
    plain = Project(tmp_path / "plain", home)
    plain.root.mkdir()
    init(plain)
    assert plain.workspace.is_set_up
    assert "Stop" in hooks_in(plain.root / SETTINGS)


def test_clients_in_use_are_detected(project, home):
    assert init(project, client="")["remarks"][0].startswith("No client was found")
    project.cued("uninstall")
    (home / ".codex").mkdir()
    (project.root / ".vscode").mkdir()
    outcome = init(project, client="")
    assert outcome["harnesses"] == ["codex"]
    assert "/hooks" in outcome["remarks"][0]
    assert "--editor vscode" in outcome["remarks"][1]


def test_a_teammates_client_is_not_set_up_but_one_that_has_hooks_is_renewed(project, home):
    (home / ".claude").mkdir()
    for path in ("GEMINI.md", ".gemini/commands/a.toml", ".codex/config.toml", "opencode.json"):
        project.write(path, "")
    assert init(project, client="")["harnesses"] == ["claude-code"]
    project.cued("doctor")
    init(project, client="opencode")
    assert init(project, client="")["harnesses"] == ["claude-code", "opencode"]


def test_a_program_in_the_repository_is_never_taken_for_a_client(project):
    project.write("codex", "#!/bin/sh\n").chmod(0o755)
    as_on_windows = {"PATH": f".{os.pathsep}{project.env['PATH']}"}
    assert init(project, client="", env=as_on_windows)["remarks"][0].startswith("No client was found")


def test_one_client_can_be_uninstalled_alone(project):
    init(project, "--harness", "codex")
    project.cued("uninstall", "--harness", "codex")
    assert not (project.root / ".codex").exists()
    assert "Stop" in hooks_in(project.root / SETTINGS)
    assert project.git("status", "--porcelain") == ""


def test_hooks_for_all_repositories_are_not_installed_again_in_one(project, home):
    project.run(CUED, "init", "--user", "--no-model", "--harness", "claude-code", cwd=home)
    assert not (home / ".cued").exists()
    assert "Stop" in hooks_in(home / ".claude/skills/cued/hooks/hooks.json")
    init(project)
    assert not (project.root / ".claude").exists()
    project.cued("uninstall", "--user")
    assert [path for path in home.rglob("*") if path.is_file()] == []


def test_mcp_is_registered_unless_declined(project):
    init(project, "--no-mcp")
    assert not (project.root / ".mcp.json").exists()
    init(project)
    server = json.loads((project.root / ".mcp.json").read_text())["mcpServers"]["cued"]
    assert [server["command"], *server["args"]] == [sys.executable, "-E", "-P", "-m", "cued.mcp"]


def test_after_init_the_brief_can_name_entry_points(project):
    project.write("core.py", "def start():\n    pass\n")
    project.write("main.py", "from core import start\n\nstart()\n")
    init(project)
    assert entry_points(project.workspace) == ["core.py::start"]


def test_an_sqlite_that_is_too_old_is_named(project):
    older = "import _sqlite3; _sqlite3.sqlite_version = '3.34.1'"
    done = project.run(sys.executable, "-c", f"{older}; import cued.cli; cued.cli.main()", "init", status=2)
    assert done.stderr == "cued: cued needs SQLite 3.35 or later, and this Python has 3.34.1; use a newer Python\n"


def test_being_offline_is_a_remark(project):
    assert "Prompts match by words alone for now" in project.cued("init").stdout


@pytest.mark.parametrize(
    ("tool", "hooks"),
    [
        ("Read", 1),
        ("Grep", 1),
        ("Edit", 2),
        ("Bash", 2),
        ("mcp__cued__recall", 2),
        ("PowerShell", 2),
        ("mcp__plugin_cued_cued__recall", 2),
        ("TodoWrite", 1),
        ("WebFetch", 0),
        ("mcp__x__Read", 0),
    ],
)
def test_a_tool_costs_no_more_hooks_than_it_needs(project, tool, hooks):
    init(project)
    installed = hooks_in(project.root / SETTINGS)
    assert (
        sum(bool(re.fullmatch(installed[event][0]["matcher"], tool)) for event in ("PreToolUse", "PostToolUse"))
        == hooks
    )
    assert {group["hooks"][0]["timeout"] for [group] in installed.values()} == {10}
