"""Where Claude Code looks for hooks, commands and MCP servers."""

import os
from dataclasses import replace

from cued.clients.claude_code.hooks import CLIENT, KINDS
from cued.clients.claude_code.tools import ACTIONS, OWN_TOOLS, PLANNERS, SCHEDULERS
from cued.clients.payloads import MCP_SERVER, fields
from cued.install.json_settings import json_entry, json_hooks, json_list_item, read_json
from cued.install.plan import Edit, Installation, Target, home, mcp_server
from cued.install.plugin_files import NAME, ONLY_REPORT, manifest, mcp_entry, remember_command
from cued.install.settings_file import is_tracked, read_settings
from cued.install.shells import MCP_MODULE, Shell, default_shell, git_bash, is_windows

_SECONDS = 10
_PLUGIN = f"{NAME}@skills-dir"  # a plugin in the skills folder loads with no marketplace
_OWN = [f"{prefix}.*" for prefix in OWN_TOOLS]
# Context from before a tool reaches the model only with its result, so reads and searches need no hook there.
_BEFORE = [name for name, action in ACTIONS.items() if action not in ("read", "search")]
_MATCHERS = dict.fromkeys(KINDS, "") | {
    "PreToolUse": f"^({'|'.join([*_BEFORE, 'Monitor', *_OWN])})$",
    "PostToolUse": f"^({'|'.join([*ACTIONS, *PLANNERS, *SCHEDULERS, *_OWN])})$",
    "PostToolUseFailure": "Bash|PowerShell",
}
# Copilot CLI also runs these hooks, refuses the tool if one fails, and prefers these two keys to `command`.
_NOT_FOR_COPILOT = {"bash": "true", "powershell": "exit 0"}


def installation(target: Target) -> Installation:
    # The main checkout's local settings also apply in its subfolders and linked worktrees.
    local = os.path.join(target.main_root, ".claude", "settings.local.json")
    folder = home(".claude", variable="CLAUDE_CONFIG_DIR")
    user = os.path.join(folder, "settings.json")
    commands = os.path.join(folder if target.user else os.path.join(target.root, ".claude"), "commands")
    in_settings = Installation(
        hooks=(_hooks(user if target.user else local, target),),
        mcp=_mcp(target, local),
        extras=(remember_command(os.path.join(commands, NAME, "remember.md"), ONLY_REPORT),),
        shell=_shell(),
        user_folder=folder,
        probe={"hook_event_name": "SessionStart", "source": "startup", "session_id": "probe", "cwd": target.root},
        problems=lambda: _switched_off(target, [local, os.path.join(target.root, ".claude", "settings.json"), user]),
    )
    if not target.plugin:
        return in_settings
    plugin = os.path.join(folder, "skills", NAME)
    return replace(
        in_settings,
        hooks=(
            _hooks(os.path.join(plugin, "hooks", "hooks.json"), target),
            *manifest(os.path.join(plugin, ".claude-plugin", "plugin.json")),
        ),
        mcp=(mcp_entry(os.path.join(plugin, ".mcp.json"), mcp_server()),),
        extras=(remember_command(os.path.join(plugin, "commands", "remember.md"), ONLY_REPORT),),
    )


def _shell() -> Shell:
    return "posix" if git_bash() else default_shell()


def _hooks(path: str, target: Target) -> Edit:
    shell = _shell()
    # On Windows the client's choice depends on what is installed, which can change.
    named = {"shell": "bash" if shell == "posix" else shell} if is_windows() else {}
    handler = {"command": target.hook_command(CLIENT, shell), **named, **_NOT_FOR_COPILOT}
    return json_hooks(path, handler, _MATCHERS, {"": _SECONDS})


def _switched_off(target: Target, paths: list[str]) -> list[str]:
    """The first of the files that has a setting decides."""
    switches = {path: read_json(path) for path in paths}
    path = next((path for path in paths if "disableAllHooks" in switches[path]), "")
    if path and switches[path]["disableAllHooks"]:
        return [f"{path} sets disableAllHooks, so no hook runs; remove that setting"]
    path = next((path for path in paths if _PLUGIN in fields(switches[path].get("enabledPlugins"))), "")
    if target.plugin and path and not switches[path]["enabledPlugins"][_PLUGIN]:
        return [f"{path} disables the plugin; run `claude plugin enable {_PLUGIN}`"]
    return []


def _mcp(target: Target, local: str) -> tuple[Edit, ...]:
    private = os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~"), ".claude.json")
    if target.user:
        return (mcp_entry(private, mcp_server()),)
    shared = os.path.join(target.root, ".mcp.json")
    # A team's own list of servers is no place for this machine's path; the client has a private one per project.
    if os.path.exists(shared) and is_tracked(shared) and MCP_MODULE not in read_settings(shared).text:
        project = target.main_root.replace(os.sep, "/")
        return (json_entry(private, "MCP server", ("projects", project, "mcpServers", MCP_SERVER), mcp_server()),)
    # Without this the client asks about the server, and its preselected answer is to go on without it.
    return (mcp_entry(shared, mcp_server()), json_list_item(local, "MCP server", "enabledMcpjsonServers", MCP_SERVER))
