"""Takes the installed cued through its main job, with each client's real hook command. It runs on any system."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

CLAIM = "Zoë's gateway drops a fourth attempt."
KEPT_VARIABLES = ("PATH", "PATHEXT", "SYSTEMROOT", "COMSPEC", "TEMP", "TMP", "LANG")


def main(folder: Path) -> None:
    home, root = folder / "home", folder / "my répo"
    home.mkdir()
    (root / "src").mkdir(parents=True)
    kept = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
    os.environ.clear()
    os.environ.update(kept, HOME=str(home), USERPROFILE=str(home), HF_HUB_OFFLINE="1")

    from cued.clients import load
    from cued.install.layouts import installation_of
    from cued.install.plan import Target
    from cued.install.shells import through
    from cued.workspace.paths import find_workspace

    def run(*words: str, stdin: str = "") -> str:
        done = subprocess.run(words, cwd=root, input=stdin, capture_output=True, encoding="utf-8", check=False)
        if done.returncode:
            sys.exit(f"{words} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout

    def cued(*words: str) -> str:
        return run(sys.executable, "-m", "cued", *words)

    file = root / "src" / "retry.py"
    file.write_text("def attempts():\n    return 3\n", encoding="utf-8")
    run("git", "init", "--quiet")
    assert "CHANGED" in cued("demo")
    reads = {
        "claude-code": {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"file_path": str(file)}},
        "codex": {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "cat src/retry.py"}},
        "gemini-cli": {
            "hook_event_name": "AfterTool",
            "tool_name": "read_file",
            "tool_input": {"file_path": str(file)},
        },
        "copilot": {"toolName": "view", "toolArgs": {"path": str(file)}, "toolResult": {}},
    }
    cued("init", *(f"--harness={name}" for name in reads))
    cued("remember", CLAIM, "--anchor", "src/retry.py::attempts")
    file.write_text("def attempts():\n    return 5\n", encoding="utf-8")
    for name, payload in reads.items():
        installation = installation_of(load(name), Target(find_workspace(str(root))))
        hooks = installation.hooks[0]
        command = hooks.commands(Path(hooks.path).read_text(encoding="utf-8"))[0]
        sent = json.dumps(payload | {"session_id": name, "sessionId": name, "cwd": str(root)})
        told = str(json.loads(run(*through(installation.shell, command), stdin=sent) or "{}"))
        assert "CHANGED" in told, (name, told)
        assert "fourth attempt" in told, (name, told)
    assert "src/retry.py" in cued("locate", "attempts")
    cued("uninstall")
    assert sorted(path.name for path in root.iterdir()) == [".git", "src"]
    print(f"cued works on {sys.platform}, with Python {sys.version.split()[0]}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        main(Path(scratch).resolve())
