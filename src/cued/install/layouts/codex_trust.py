"""Whether Codex will run cued's hooks. It skips one that the user has not approved, without a word."""

import json
import subprocess
import threading
import tomllib

from cued.clients.payloads import Fields, fields, records, text
from cued.clients.programs import on_path
from cued.install.json_settings import own_handlers
from cued.install.json_text import parse
from cued.install.plugin_files import QUALIFIED_NAME
from cued.install.settings_file import read_settings
from cued.install.shells import is_own_hook
from cued.workspace.paths import Workspace
from cued.workspace.text import counted

STEP = "start `codex` here, and trust the folder and the hooks when it asks, or later under /hooks"

_PATIENCE = 30.0


def trust_problems(hooks_file: str, config_file: str, workspace: Workspace, plugin: bool = False) -> list[str]:
    installed = len(list(own_handlers(parse(read_settings(hooks_file).text))))
    try:
        config = tomllib.loads(read_settings(config_file).text)
    except ValueError as error:
        return [f"{config_file} is not valid TOML ({error}); correct it"]
    if plugin and fields(config.get("features")).get("plugins") is False:
        return [f"{config_file} turns plugins off; run `cued init --harness codex --user --no-plugin`"]
    state = fields(fields(config.get("hooks")).get("state"))
    approved = sum(
        key.startswith(f"{QUALIFIED_NAME if plugin else hooks_file}:") and "trusted_hash" in fields(state[key])
        for key in state
    )
    # Only Codex can tell whether an approval still fits the hook's text and place. It cannot start in its sandbox.
    if approved and not workspace.is_sandboxed and (program := on_path("codex")):
        listed = _list_hooks(program, workspace.root, plugin)
        if listed is None:
            return [f"`codex app-server` did not say whether the hooks are approved; {STEP}"]
        ours = [
            hook for hook in listed if hook.get("sourcePath") == hooks_file and is_own_hook(text(hook.get("command")))
        ]
        approved = sum(hook.get("trustStatus") == "trusted" and hook.get("enabled") is True for hook in ours)
    if approved >= installed:
        return []
    return [f"Codex skips {installed - approved} of cued's {counted(installed, 'hook')}, as not trusted; {STEP}"]


def _list_hooks(program: str, folder: str, plugins: bool) -> list[Fields] | None:
    """The hooks that Codex finds in a folder, or None if it does not answer."""
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "cued", "version": "1"}}},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [folder]}},
    ]
    pipe = subprocess.PIPE
    # With plugins on, Codex also refreshes its own catalogue of them.
    command = [
        program,
        "app-server",
        "-c",
        "analytics.enabled=false",
        *([] if plugins else ["-c", "features.plugins=false"]),
    ]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, bufsize=0) as server:
        assert server.stdin
        assert server.stdout
        timer = threading.Timer(_PATIENCE, server.terminate)
        timer.start()
        try:
            # It drops unanswered requests when its input closes, so the input stays open until the answer is here.
            server.stdin.write("".join(f"{json.dumps(request)}\n" for request in requests).encode())
            answer = next((row for row in map(fields, map(json.loads, server.stdout)) if row.get("id") == 2), {})
        except (OSError, ValueError):
            answer = {}
        finally:
            timer.cancel()
            server.terminate()
    folders = records(fields(answer.get("result")).get("data"))
    return records(folders[0].get("hooks")) if folders else None
