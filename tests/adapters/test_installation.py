"""cued as a user gets it: installed outside the checkout, with only the dependencies that it declares."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.clients.terminal import Dialogue
from tests.support.project import CUED, OUTER_ENVIRONMENT, Project

CHECKOUT = Path(__file__).parents[2]
NETWORK_SETTING = r"(?i)HF_HUB_(?!CACHE)|HF_ENDPOINT|SSL_CERT|REQUESTS_CA|.*_PROXY"
PLUGIN_FILES = (".opencode/plugins/cued.js", "../home/.hermes/plugins/cued/plugin.yaml")


@pytest.fixture
def uv(tmp_path):
    """Runs uv with the outer environment, which knows the package index and has its cache."""
    if not (program := shutil.which("uv")):
        (pytest.fail if OUTER_ENVIRONMENT.get("CI") == "true" else pytest.skip)("uv is not installed")
    places = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}

    def run(*words):
        done = subprocess.run(
            [program, *map(str, words)], cwd=tmp_path, env=OUTER_ENVIRONMENT | places, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr

    return run


@pytest.fixture
def clone(tmp_path, home):
    """The package as it is now, committed or not, in a repository of its own."""
    source = Project.create(tmp_path / "source", home)
    shutil.copytree(CHECKOUT / "src", source.root / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(CHECKOUT / name, source.root)
    source.commit()
    return source.root


@pytest.mark.parametrize("name", ["cued", "cued[model]"])
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_main_job_runs_from_an_installed_copy(uv, clone, tmp_path, origin, name):
    address = f"git+{clone.as_uri()}"
    if origin == "wheel":
        uv("build", clone, "--out-dir", tmp_path / "dist")
        [address] = (wheel.as_uri() for wheel in (tmp_path / "dist").glob("*.whl"))
    uv("tool", "install", "--python", sys._base_executable, f"{name} @ {address}")
    shutil.rmtree(clone)
    cued = tmp_path / "bin/cued"
    (tmp_path / "home").mkdir()
    project = Project.create(tmp_path / "repo", tmp_path / "home")
    project.write("retry.go", "package retry\n\nfunc Attempts() int { return 3 }\n")

    shown = project.run(cued, "demo").stdout
    assert re.findall(r"- \[\w+ (fresh|CHANGED)", shown)[:3] == ["fresh", "CHANGED", "fresh"]

    project.run(cued, "init", "--no-model", *(f"--harness={name}" for name in ("claude-code", "opencode", "hermes")))
    project.run(cued, "remember", "The fourth attempt is dropped.", "--anchor", "retry.go::Attempts")
    hooks = json.loads((project.root / ".claude/settings.local.json").read_text())["hooks"]
    command = hooks["PostToolUse"][0]["hooks"][0]["command"]
    read = {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"file_path": "retry.go"}}
    reply = project.run("sh", "-c", command, stdin=json.dumps(read | {"session_id": "one"})).stdout

    assert str(tmp_path / "tools") in command
    assert "The fourth attempt is dropped." in reply
    assert all((project.root / path).is_file() for path in PLUGIN_FILES)
    has_runtime = bool(list((tmp_path / "tools").glob("**/site-packages/onnxruntime")))
    assert has_runtime == (name != "cued" or sys.platform != "linux")
    assert ("onnxruntime is not installed" in project.run(cued, "doctor", "--json").stdout) != has_runtime
    prompt = {
        "hook_event_name": "UserPromptSubmit",
        "prompt": "Why is the fourth attempt dropped?",
        "session_id": "two",
    }
    assert "The fourth attempt is dropped." in project.run("sh", "-c", command, stdin=json.dumps(prompt)).stdout
    assert "retry.go" in project.run(cued, "search", "how many attempts").stdout
    assert "report" in project.run(cued, "--help").stdout  # this imports every command
    project.run(tmp_path / "tools/cued/bin/python", "-m", "cued.mcp")


def test_init_downloads_the_model_with_a_progress_bar_and_only_once(project, model):
    del project.env["XDG_CACHE_HOME"], project.env["HF_HUB_OFFLINE"]
    online = {name: value for name, value in OUTER_ENVIRONMENT.items() if re.match(NETWORK_SETTING, name)}
    at_a_terminal = Dialogue().around(str(CUED), "init", "--harness", "claude-code")

    first = project.run(*at_a_terminal, env=online).stdout
    second = project.run(*at_a_terminal, env={"HF_HUB_OFFLINE": "1"}).stdout

    assert re.search(r"Downloading the embedding model.*\d+%", first)
    assert "Downloading" not in second
    assert "words alone" not in first + second
    assert [check["level"] for check in project.json("doctor") if check["topic"] == "model"] == ["ok"]
