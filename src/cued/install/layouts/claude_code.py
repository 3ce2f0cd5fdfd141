"""Where Claude Code looks for hooks and MCP servers."""

import os
from contextlib import suppress
from functools import partial

from cued.clients.claude_code.hooks import CLIENT, KINDS
from cued.clients.claude_code.tools import ACTIONS, OWN_TOOLS, PLANNERS, SCHEDULERS
from cued.clients.payloads import MCP_SERVER
from cued.install.json_settings import json_entry, json_hooks
from cued.install.json_text import parse
from cued.install.plan import MCP_MODULE, Edit, Installation, Target, home, mcp_server
from cued.install.settings_file import is_tracked, read_settings

_SECONDS = 10

# Context from before a tool reaches the model only with its result, so reads and searches need no hook there.
_MATCHERS = dict.fromkeys(KINDS, "") | {
    "PreToolUse": "|".join(name for name, action in ACTIONS.items() if action not in ("read", "search")),
    "PostToolUse": f"^({'|'.join([*ACTIONS, *PLANNERS, *SCHEDULERS, *(f'{prefix}.*' for prefix in OWN_TOOLS)])})$",
    "PostToolUseFailure": "Bash|PowerShell",
}


def installation(target: Target) -> Installation:
    # The main checkout's local settings also apply in its subfolders and linked worktrees.
    local = os.path.join(target.main_root, ".claude", "settings.local.json")
    user = home(".claude", "settings.json", variable="CLAUDE_CONFIG_DIR")
    return Installation(
        hooks=(json_hooks(user if target.user else local, CLIENT, _MATCHERS, {"": _SECONDS}),),
        mcp=(_mcp(target),),
        signs=(os.path.dirname(local), os.path.dirname(user), os.path.join(target.root, "CLAUDE.md")),
        probe={"hook_event_name": "SessionStart", "source": "startup", "session_id": "probe", "cwd": target.root},
        problems=partial(_switched_off, [local, os.path.join(target.root, ".claude", "settings.json"), user]),
    )


def _switched_off(paths: list[str]) -> list[str]:
    """The first of the files that has the setting decides."""
    for path in paths:
        with suppress(ValueError):  # the client passes over such a file too
            if (is_off := parse(read_settings(path).text).get("disableAllHooks")) is not None:
                return [f"{path} sets disableAllHooks, so no hook runs; remove that setting"] if is_off else []
    return []


def _mcp(target: Target) -> Edit:
    keys: tuple[str, ...] = ("mcpServers", MCP_SERVER)
    path = os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~"), ".claude.json")
    if not target.user:
        shared = os.path.join(target.root, ".mcp.json")
        # A team's own list of servers is no place for this machine's path; the client has a private one per project.
        if is_tracked(shared) and MCP_MODULE not in read_settings(shared).text:
            keys = ("projects", target.main_root, *keys)
        else:
            path = shared
    return json_entry(path, "MCP server", keys, mcp_server())
