"""Where Copilot CLI looks for hooks, plugins, skills and MCP servers."""

import json
import os
from dataclasses import replace

from cued.clients.copilot.tools import ACTIONS, CLIENT, OWN_TOOLS, PLANNER, client_folder
from cued.clients.payloads import Fields, decoded, fields, records, text
from cued.install.json_settings import json_entry, json_value, read_json
from cued.install.plan import Edit, Installation, Target, mcp_server, whole_file
from cued.install.plugin_files import NAME, QUALIFIED_NAME, manifest, marketplace, mcp_entry, remember_command
from cued.install.shells import is_windows

_SECONDS = 10
_MATCHERS = dict.fromkeys(
    ("sessionStart", "userPromptSubmitted", "subagentStart", "subagentStop", "preCompact", "agentStop", "sessionEnd"),
    "",
) | {
    "preToolUse": "|".join(name for name, action in ACTIONS.items() if action not in ("read", "search")),
    "postToolUse": "|".join([*ACTIONS, PLANNER, f"{OWN_TOOLS}.*"]),
    "postToolUseFailure": "bash|powershell",
}
# The hook gets a skill's text and not the typed line, so the text repeats the line.
_SKILL = "/cued:remember $ARGUMENTS"
_TRUST = "Copilot CLI runs a repository's hooks only once you trust the folder; start `copilot` here and say so."


def installation(target: Target) -> Installation:
    user, project = client_folder(), os.path.join(target.root, ".github")
    folder, settings = user if target.user else project, os.path.join(user, "settings.json")
    in_settings = Installation(
        hooks=(_hooks(os.path.join(folder, "hooks", f"{NAME}.json"), target),),
        mcp=(mcp_entry(os.path.join(folder, "mcp-config.json" if target.user else "mcp.json"), mcp_server()),),
        extras=(
            remember_command(os.path.join(folder, "skills", "cued-remember", "SKILL.md"), _SKILL, "cued:remember"),
        ),
        user_folder=user,
        steps=() if target.user else (_TRUST,),
        probe={"source": "new", "sessionId": "probe", "cwd": target.root},
        problems=lambda: _switched_off([settings, os.path.join(project, "copilot", "settings.json")]),
    )
    if not target.plugin:
        return in_settings
    # The MCP server stays in the settings: as part of a plugin, it would be started in the plugin's folder.
    market = os.path.join(user, f"{NAME}-plugin")
    plugin, source = os.path.join(market, "plugin"), {"source": {"source": "directory", "path": market}}
    return replace(
        in_settings,
        hooks=(
            _hooks(os.path.join(plugin, "hooks", "hooks.json"), target),
            *manifest(os.path.join(plugin, ".claude-plugin", "plugin.json")),
            marketplace(market),
            json_entry(settings, "plugin entry", ("extraKnownMarketplaces", NAME), source, comments=True),
            json_value(settings, "plugin entry", ("enabledPlugins", QUALIFIED_NAME), True, comments=True),
        ),
        extras=(remember_command(os.path.join(plugin, "skills", "remember", "SKILL.md"), _SKILL),),
    )


def _hooks(path: str, target: Target) -> Edit:
    commands = {"bash": target.hook_command(CLIENT, "posix"), "powershell": target.hook_command(CLIENT, "powershell")}
    handler: Fields = {"type": "command", **commands, "timeoutSec": _SECONDS}
    hooks = {event: [handler | ({"matcher": tools} if tools else {})] for event, tools in _MATCHERS.items()}
    return whole_file(path, "hooks", json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n", _commands)


def _commands(file: str) -> list[str]:
    handlers = (each for listed in fields(fields(decoded(file)).get("hooks")).values() for each in records(listed))
    return [text(handler.get("powershell" if is_windows() else "bash")) for handler in handlers]


def _switched_off(paths: list[str]) -> list[str]:
    disabling = [path for path in paths if read_json(path).get("disableAllHooks")]
    return [f"{path} sets disableAllHooks, so no hook runs; remove that setting" for path in disabling]
