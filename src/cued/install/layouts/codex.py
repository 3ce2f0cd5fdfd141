"""Where Codex looks for hooks and MCP servers."""

import os
from functools import partial

from cued.clients.codex.hooks import CLIENT, KINDS, OWN_TOOLS
from cued.clients.payloads import MCP_SERVER
from cued.install.json_settings import json_hooks
from cued.install.layouts.codex_trust import STEP, trust_problems
from cued.install.plan import Installation, Target, home, mcp_server, whole_file
from cued.install.toml_settings import toml_table

# Any change to these entries makes every user approve the hooks again.
_SECONDS = {"": 10, "SessionEnd": 3}
_MATCHERS = dict.fromkeys(KINDS, "") | {
    "PreToolUse": "^(Bash|apply_patch|.*spawn_agent)$",
    "PostToolUse": f"^(Bash|apply_patch|.*spawn_agent|update_plan|{OWN_TOOLS}.*)$",
}
_WORKTREE_MARKER = "From cued init: Codex runs the main checkout's hooks in a worktree only if this folder exists.\n"


def installation(target: Target) -> Installation:
    user = home(".codex", variable="CODEX_HOME")
    local = os.path.join(target.root, ".codex")
    hooks = os.path.join(user if target.user else os.path.join(target.main_root, ".codex"), "hooks.json")
    config = os.path.join(user if target.user else local, "config.toml")
    linked = not target.user and target.root != target.main_root
    marker = whole_file(os.path.join(local, "cued.txt"), "marker", _WORKTREE_MARKER)
    return Installation(
        hooks=(json_hooks(hooks, CLIENT, _MATCHERS, _SECONDS), *([marker] if linked else [])),
        mcp=(toml_table(config, "MCP server", "mcp_servers", MCP_SERVER, mcp_server()),),
        signs=(local, user),
        steps=(f"Codex skips hooks until you approve them: {STEP}.",),
        probe={"hook_event_name": "SessionStart", "source": "startup", "session_id": "probe", "cwd": target.root},
        problems=partial(trust_problems, hooks, os.path.join(user, "config.toml"), target.workspace),
    )
