"""Where OpenCode looks for plugins and MCP servers."""

import json
import os
from importlib import resources

from cued.clients.opencode.tools import ACTIONS, CLIENT, OWN_TOOLS, PLANNER
from cued.clients.payloads import MCP_SERVER, decoded
from cued.install.json_settings import json_entry
from cued.install.json_text import put
from cued.install.plan import Edit, Installation, Target, home, whole_file
from cued.install.plugin_files import REMEMBER_SUMMARY, commands_in
from cued.install.shells import hook_words, mcp_words

_DECLARATION = "const SETTINGS = "
_SCHEMA = "https://opencode.ai/config.json"


def installation(target: Target) -> Installation:
    user, project = home(".config", "opencode", variable="XDG_CONFIG_HOME"), os.path.join(target.root, ".opencode")
    folder = user if target.user else project
    created = {"type": "session.created", "properties": {"sessionID": "probe"}}
    return Installation(
        hooks=(whole_file(os.path.join(folder, "plugins", "cued.js"), "plugin", _plugin(), _commands),),
        mcp=(_mcp(os.path.join(folder, "opencode.json")),),
        shell="none",
        user_folder=user,
        probe={"hook": "event:session.created", "input": created, "session_id": "probe", "directory": target.root},
    )


def _plugin() -> str:
    settings = {
        "command": hook_words(CLIENT),
        "remember": REMEMBER_SUMMARY,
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
    server = {"type": "local", "command": mcp_words()}
    entry = json_entry(path, "MCP server", ("mcp", MCP_SERVER), server, comments=True)

    def remove(settings: str) -> str:
        rest = entry.remove(settings)
        return "" if rest != settings and decoded(rest) == {"$schema": _SCHEMA} else rest

    return Edit(path, entry.what, lambda settings: entry.add(settings or put("", ("$schema",), _SCHEMA)), remove)
