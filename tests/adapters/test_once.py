"""One installation for all repositories: opting in and out, never twice, and a status that knows when hooks are off."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from cued.clients import NAMES
from cued.install.presence import client_states
from cued.session import journal
from tests.adapters.test_init import init, snapshot
from tests.adapters.test_installed_hook import DIRECTIVE, SETTINGS, checks, fire, installed_command
from tests.support.project import Project

PLUGIN_HOOKS = ".claude/skills/cued/hooks/hooks.json"
ALL = [f"--harness={name}" for name in NAMES]


@pytest.fixture
def other(tmp_path, home):
    """A repository where cued was never set up."""
    repository = Project.create(tmp_path / "other", home)
    shutil.rmtree(repository.workspace.store)
    return repository


def typed(project, prompt):
    return {"hook_event_name": "UserPromptSubmit", "session_id": "one", "cwd": str(project.root), "prompt": prompt}


def problems(project):
    return {state.harness.name: state.problem for state in client_states(project.workspace)}


@pytest.mark.parametrize("flags", [["--user"], ["--everywhere"], ["--user", "--no-plugin"]])
def test_it_touches_no_repository_and_uninstalls_without_a_trace(project, home, flags):
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text('# Mine.\nmodel = "m"\n\n[plugins."a@b"]\nenabled = true\n')
    (home / ".config/cued").mkdir(parents=True)
    before = snapshot(project)
    init(project, *flags, *ALL, client="")
    assert project.git("status", "--porcelain", "--ignored") == ""
    assert problems(project) == dict.fromkeys(NAMES, "")
    assert {change["action"] for change in init(project, *flags, *ALL, client="")["changes"]} == {"unchanged"}
    project.cued("uninstall", "--user")
    assert snapshot(project) == before


def test_a_plugin_replaces_the_entries_in_the_settings_and_the_repositorys_own(project, home):
    init(project, "--harness=codex")
    init(project, "--user", "--no-plugin", "--harness=codex")
    assert project.git("status", "--porcelain", "--ignored") == ""
    init(project, "--user", "--harness=codex")
    assert [
        name for name in (".claude/settings.json", ".claude.json", ".codex/hooks.json") if (home / name).exists()
    ] == []
    assert "mcp_servers" not in (home / ".codex/config.toml").read_text()
    assert [level for level, _ in checks(project, "claude-code", None)] == ["ok"]


def test_doctor_offers_the_users_install_for_a_client_that_came_later(project, home):
    init(project, "--everywhere")
    (home / ".codex").mkdir()
    assert checks(project, "codex", 0) == [("warning", "has no hooks; run `cued init --harness codex --user`")]


def test_a_plugins_folder_goes_whichever_repository_made_it(project, other, home):
    init(project, client="hermes")
    (home / ".hermes/plugins/cued/__pycache__").mkdir()
    other.cued("uninstall", "--user")
    assert list(home.rglob("plugins/cued")) == []


def test_a_repository_opts_in_by_itself_only_with_everywhere(project, other, home, tmp_path):
    init(project, "--user")
    command = installed_command(home / PLUGIN_HOOKS)
    fire(other, command)
    assert not other.workspace.is_set_up

    init(project, "--everywhere")
    fire(other, command, env={"CUED": "off"})
    assert not other.workspace.is_set_up
    fire(other, command)
    assert len(journal.session_files(other.workspace)) == 1
    (plain := Project(tmp_path / "plain", home)).root.mkdir()
    fire(plain, command)
    assert list(plain.root.iterdir()) == []


def test_uninstall_opts_one_repository_out_and_init_opts_it_in_again(project, home):
    init(project, "--everywhere", "--harness=hermes")
    project.remember(DIRECTIVE, "--kind", "directive")
    command = installed_command(home / PLUGIN_HOOKS)
    assert "opted out" in project.cued("uninstall").stdout
    assert fire(project, command) == ""
    assert journal.session_files(project.workspace) == []
    assert all("opted out" in problems(project)[name] for name in ("claude-code", "hermes"))
    init(project)
    assert DIRECTIVE in fire(project, command)


def test_beside_a_repositorys_own_hooks_each_event_is_answered_once(project, other, home):
    project.write("a.py", "x = 1\n")
    init(project)
    init(other, "--user")
    commands = [installed_command(project.root / SETTINGS), installed_command(home / PLUGIN_HOOKS)]
    start = {"hook_event_name": "SessionStart", "session_id": "one", "cwd": str(project.root)}
    read = start | {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"file_path": "a.py"}}

    with ThreadPoolExecutor() as pool:
        for payload in (start, typed(project, "Go on"), typed(project, "Go on"), read, read):
            list(pool.map(lambda command, payload=payload: fire(project, command, payload), commands))
    for _ in range(2):  # as in a folder where the client runs only one of them
        fire(project, commands[1], typed(project, "Go on"))

    entries = journal.read_entries(journal.session_file(project.workspace, "one"))
    assert " ".join(entry.kind for entry in entries) == "session-start prompt prompt post-tool post-tool prompt prompt"
    assert any("installed twice" in message for _, message in checks(project, "claude-code", 0))
    init(project)
    assert not (project.root / ".claude").exists()


def test_the_status_knows_where_hooks_are_off(project, home):
    project.commit()
    init(project, "--harness=codex", "--harness=gemini-cli", "--harness=opencode", "--harness=copilot")
    assert set(problems(project).values()) == {""}
    project.git("worktree", "add", "../sibling")
    in_sibling = problems(Project(project.root.with_name("sibling"), home))
    assert {name for name, problem in in_sibling.items() if problem} == {"codex", "gemini-cli", "opencode", "copilot"}

    project.replace(SETTINGS, "/bin/python", "/moved/python")
    assert "which is gone" in problems(project)["claude-code"]
    project.git("clean", "-fdx")
    assert [problem.startswith("this checkout lacks") for problem in problems(project).values()] == [True] * 5


def test_doctor_says_that_an_older_command_is_due_and_init_moves_it(project):
    init(project)
    file = project.root / SETTINGS
    new = installed_command(file)
    older = f"{new.split()[0]} -E -P -m cued.hook claude-code 2>/dev/null || true"
    project.replace(SETTINGS, new, older)
    assert [(level, "slower" in text) for level, text in checks(project, "claude-code", 0)] == [
        ("warning", True),
        ("ok", False),
    ]
    init(project)
    assert "cued.hook" not in file.read_text()
    project.replace(SETTINGS, new, older)
    project.cued("uninstall")
    assert not file.exists()


def test_remember_saves_the_typed_words_and_opts_the_repository_in(project, other, home):
    init(project, "--user")
    other.write("gen/api.py", "def call():\n    pass\n")
    command, words = installed_command(home / PLUGIN_HOOKS), 'Never edit gen/api.py:  "$HOME" & `x`,\nit is generated.'

    reply = json.loads(fire(other, command, typed(other, f"/cued:remember {words}")))

    [note] = other.json("list")
    assert (note["text"], note["evidence"]) == (words, "user-said")
    assert note["id"] in reply["systemMessage"]
    assert note["id"] in other.read("gen/api.py", session="later")
    assert "Nothing was saved" in fire(other, command, typed(other, "/cued:remember  "))
    fire(other, command, typed(other, "/cued:remember From an agent."), env={"CODEX_THREAD_ID": "t"})
    assert len(other.json("list")) == 1


def test_a_submodule_shares_the_memory_around_it_until_it_is_set_up_itself(project, other):
    other.write("lib.py", "def f():\n    return 1\n")
    other.commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", other.root, "vendor/my lib")
    inside = Project(project.root / "vendor/my lib", project.home)
    project.remember("Never push", "--command", "git push", "--guard", "block", "--by", "user")
    note = inside.remember("It is patched upstream.", "--anchor", "lib.py::f")

    assert note in project.read("vendor/my lib/lib.py")
    push = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git push"}}
    assert "deny" in str(inside.hook("claude-code", push | {"session_id": "s", "cwd": str(inside.root)}))
    inside.replace("lib.py", "1", "2")
    assert project.json("show", note)["state"] == "changed"
    init(inside)
    assert inside.json("list") == []
