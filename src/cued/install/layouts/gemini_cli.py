"""Where Gemini CLI looks for hooks and MCP servers, and what keeps it from running them."""

import os

from cued.clients.gemini_cli.hooks import KINDS
from cued.clients.gemini_cli.tools import ACTIONS, CLIENT, OWN_TOOLS, PLANNER
from cued.clients.gemini_cli.transcript import client_folder
from cued.clients.payloads import MCP_SERVER, Fields, fields
from cued.clients.rows import is_within
from cued.install.json_settings import json_entry, json_hooks
from cued.install.json_text import parse
from cued.install.plan import Installation, Target, hook_command, mcp_server
from cued.install.settings_file import read_settings

_MILLISECONDS = 10_000
_TRUST = "start `gemini` in the repository's root and choose to trust the folder"
_SUBFOLDERS = "To start it in subfolders too, run `cued init --user`."

# A hook before a tool can only refuse it, so reads and searches need none.
_MATCHERS = dict.fromkeys(KINDS, "") | {
    "BeforeTool": f"^({'|'.join(name for name, action in ACTIONS.items() if action not in ('read', 'search'))})$",
    "AfterTool": f"^({'|'.join(ACTIONS)}|{PLANNER}|{OWN_TOOLS}.*)$",
}


def installation(target: Target) -> Installation:
    user = os.path.join(client_folder(), "settings.json")
    project = os.path.join(target.root, ".gemini", "settings.json")
    path = user if target.user else project
    return Installation(
        hooks=(json_hooks(path, CLIENT, _MATCHERS, {"": _MILLISECONDS}, comments=True),),
        mcp=(json_entry(path, "MCP server", ("mcpServers", MCP_SERVER), mcp_server(), comments=True),),
        signs=(os.path.dirname(project), os.path.dirname(user), os.path.join(target.root, "GEMINI.md")),
        steps=() if target.user else (f"If you have not yet done so, {_TRUST}. {_SUBFOLDERS}",),
        probe={"hook_event_name": "SessionStart", "source": "startup", "session_id": "probe", "cwd": target.root},
        problems=lambda: _problems(target, user, project),
    )


def _problems(target: Target, user: str, project: str) -> list[str]:
    settings = {path: _read(path) for path in (user, project)}
    switches = {path: fields(each.get("hooksConfig")) for path, each in settings.items()}
    problems = [
        f"{path} disables cued's hook; take it out of `hooksConfig.disabled`"
        for path, switch in switches.items()
        if isinstance(switch.get("disabled"), list) and hook_command(CLIENT) in switch["disabled"]
    ]
    decisive = project if "enabled" in switches[project] else user
    if switches[decisive].get("enabled") is False:
        problems.append(f"{decisive} turns all hooks off; set `hooksConfig.enabled` to true")
    if not target.user and not _is_trusted(target.root, settings[user]):
        problems.append(f"Gemini CLI ignores the hooks of a folder that it does not trust; {_TRUST}")
    return problems


def _is_trusted(root: str, settings: Fields) -> bool:
    stated = os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")
    if stated in ("true", "false"):
        return stated == "true"
    if fields(fields(settings.get("security")).get("folderTrust")).get("enabled") is False:
        return True
    path = os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or os.path.join(client_folder(), "trustedFolders.json")
    rules = [
        (len(folder), level != "DO_NOT_TRUST")
        for folder, level in _read(path).items()
        if is_within(root, os.path.realpath(os.path.dirname(folder) if level == "TRUST_PARENT" else folder))
    ]
    return max(rules, default=(0, False))[1]


def _read(path: str) -> Fields:
    """A file that cannot be parsed sets nothing; the client itself reports it."""
    try:
        return parse(read_settings(path).text, comments=True)
    except ValueError:
        return {}
