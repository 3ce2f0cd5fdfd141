"""Where Gemini CLI looks for hooks and MCP servers, and what keeps it from running them."""

import os

from cued.clients.gemini_cli.hooks import KINDS
from cued.clients.gemini_cli.tools import ACTIONS, CLIENT, OWN_TOOLS, PLANNER
from cued.clients.gemini_cli.transcript import client_folder
from cued.clients.payloads import Fields, fields, strings, text
from cued.clients.rows import is_within
from cued.install.json_settings import json_hooks, read_json
from cued.install.plan import Installation, Target, mcp_server, whole_file
from cued.install.plugin_files import NAME, REMEMBER_SUMMARY, manifest, mcp_entry
from cued.install.shells import default_shell, is_own_hook

_MILLISECONDS = 10_000
_TRUST = "start `gemini` in the repository's root and choose to trust the folder"
_SUBFOLDERS = "To start it in subfolders too, run `cued init --user`."

# A hook before a tool can only refuse it, so reads and searches need none.
_MATCHERS = dict.fromkeys(KINDS, "") | {
    "BeforeTool": f"^({'|'.join(name for name, action in ACTIONS.items() if action not in ('read', 'search'))})$",
    "AfterTool": f"^({'|'.join(ACTIONS)}|{PLANNER}|{OWN_TOOLS}.*)$",
}
# The hook gets a command's text and not the typed line, so the text repeats the line.
_COMMAND = f'description = "{REMEMBER_SUMMARY}"\nprompt = "/cued:remember {{{{args}}}}"\n'


def installation(target: Target) -> Installation:
    user = os.path.join(client_folder(), "settings.json")
    project = os.path.join(target.root, ".gemini", "settings.json")
    extension = os.path.join(client_folder(), "extensions", NAME)
    described = os.path.join(extension, "gemini-extension.json")
    servers = described if target.plugin else user if target.user else project
    hooks = os.path.join(extension, "hooks", "hooks.json") if target.plugin else servers
    handler = {"command": target.hook_command(CLIENT, default_shell())}
    command = os.path.join(os.path.dirname(servers), "commands", NAME, "remember.toml")
    return Installation(
        hooks=(
            json_hooks(hooks, handler, _MATCHERS, {"": _MILLISECONDS}, comments=True),
            *(manifest(described) if target.plugin else ()),
        ),
        mcp=(mcp_entry(servers, mcp_server(), comments=True),),
        extras=(whole_file(command, "/cued:remember", _COMMAND),),
        user_folder=client_folder(),
        steps=() if target.user else (f"If you have not yet done so, {_TRUST}. {_SUBFOLDERS}",),
        probe={"hook_event_name": "SessionStart", "source": "startup", "session_id": "probe", "cwd": target.root},
        problems=lambda: _problems(target, user, project),
    )


def _problems(target: Target, user: str, project: str) -> list[str]:
    settings = {path: read_json(path) for path in (user, project)}
    switches = {path: fields(each.get("hooksConfig")) for path, each in settings.items()}
    problems = [
        f"{path} disables cued's hook; take it out of `hooksConfig.disabled`"
        for path, switch in switches.items()
        if isinstance(switch.get("disabled"), list) and any(is_own_hook(text(each)) for each in switch["disabled"])
    ]
    decisive = project if "enabled" in switches[project] else user
    if switches[decisive].get("enabled") is False:
        problems.append(f"{decisive} turns all hooks off; set `hooksConfig.enabled` to true")
    if not target.user and not _is_trusted(target.root, settings[user]):
        problems.append(f"Gemini CLI ignores the hooks of a folder that it does not trust; {_TRUST}")
    if target.plugin and _is_disabled(target.root):
        problems.append(f"the extension is disabled here; run `gemini extensions enable {NAME}`")
    return problems


def _is_disabled(root: str) -> bool:
    """Each rule is a folder with `/*` after it, and `!` before it to disable. The last that fits decides."""
    enablement = read_json(os.path.join(client_folder(), "extensions", "extension-enablement.json"))
    rules = strings(fields(enablement.get(NAME)).get("overrides"))
    fitting = [rule for rule in rules if is_within(root, os.path.realpath(rule.lstrip("!").rstrip("*")))]
    return bool(fitting) and fitting[-1].startswith("!")


def _is_trusted(root: str, settings: Fields) -> bool:
    stated = os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")
    if stated in ("true", "false"):
        return stated == "true"
    if fields(fields(settings.get("security")).get("folderTrust")).get("enabled") is False:
        return True
    path = os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or os.path.join(client_folder(), "trustedFolders.json")
    rules = [
        (len(folder), level != "DO_NOT_TRUST")
        for folder, level in read_json(path).items()
        if is_within(root, os.path.realpath(os.path.dirname(folder) if level == "TRUST_PARENT" else folder))
    ]
    return max(rules, default=(0, False))[1]
