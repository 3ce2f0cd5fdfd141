"""Where OpenCode looks for plugins and MCP servers."""

import json
import os
from importlib import resources

from cued.clients.opencode.tools import ACTIONS, CLIENT, OWN_TOOLS, PLANNER
from cued.clients.payloads import MCP_SERVER, decoded
from cued.clients.plugins import commands_in
from cued.install.json_settings import json_entry
from cued.install.json_text import put
from cued.install.plan import HOOK_MODULE, MCP_MODULE, Edit, Installation, Target, home, python_words, whole_file

_DECLARATION = "const SETTINGS = "
_SCHEMA = "https://opencode.ai/config.json"


def installation(target: Target) -> Installation:
    user, project = home(".config", "opencode", variable="XDG_CONFIG_HOME"), os.path.join(target.root, ".opencode")
    folder = user if target.user else project
    created = {"type": "session.created", "properties": {"sessionID": "probe"}}
    return Installation(
        hooks=(whole_file(os.path.join(folder, "plugins", "cued.js"), "plugin", _plugin(), _commands),),
        mcp=(_mcp(os.path.join(folder, "opencode.json")),),
        signs=(project, user, os.path.join(target.root, "opencode.json"), os.path.join(target.root, "opencode.jsonc")),
        probe={"hook": "event:session.created", "input": created, "session_id": "probe", "directory": target.root},
    )


def _plugin() -> str:
    settings = {
        "command": python_words(HOOK_MODULE, CLIENT),
        # A hook before a tool can only refuse it, so reads and searches need none.
        "before": f"^({'|'.join(name for name, action in ACTIONS.items() if action not in ('read', 'search'))})$",
        "after": f"^({'|'.join(ACTIONS)}|{PLANNER}|{OWN_TOOLS}.*)$",
    }
    source = resources.files("cued.clients.opencode").joinpath("plugin.js").read_text(encoding="utf-8")
    head, _, rest = source.partition(_DECLARATION)
    return head + _DECLARATION + json.dumps(settings) + rest[rest.index("\n") :]


def _commands(plugin: str) -> list[str]:
    return commands_in(plugin.partition(_DECLARATION)[2].partition("\n")[0])


def _mcp(path: str) -> Edit:
    """The client adds `$schema` to a file that has none, so a new file gets it here and does not outlive cued by it."""
    server = {"type": "local", "command": python_words(MCP_MODULE)}
    entry = json_entry(path, "MCP server", ("mcp", MCP_SERVER), server, comments=True)

    def remove(settings: str) -> str:
        rest = entry.remove(settings)
        return "" if rest != settings and decoded(rest) == {"$schema": _SCHEMA} else rest

    return Edit(path, entry.what, lambda settings: entry.add(settings or put("", ("$schema",), _SCHEMA)), remove)
