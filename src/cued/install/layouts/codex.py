"""Where Codex looks for hooks, plugins and MCP servers."""

import os
from dataclasses import replace
from functools import partial

from cued.clients.codex.hooks import CLIENT, KINDS, OWN_TOOLS
from cued.clients.payloads import MCP_SERVER, Fields
from cued.install.json_settings import json_hooks
from cued.install.layouts.codex_trust import STEP, trust_problems
from cued.install.plan import Edit, Installation, Target, home, mcp_server, whole_file
from cued.install.plugin_files import (
    NAME,
    ONLY_REPORT,
    QUALIFIED_NAME,
    VERSION,
    manifest,
    marketplace,
    mcp_entry,
    remember_command,
)
from cued.install.shells import default_shell
from cued.install.toml_settings import toml_table

# Any change to these entries makes every user approve the hooks again.
_SECONDS = {"": 10, "SessionEnd": 3}
_MATCHERS = dict.fromkeys(KINDS, "") | {
    "PreToolUse": f"^(Bash|apply_patch|.*spawn_agent|{OWN_TOOLS}.*)$",
    "PostToolUse": f"^(Bash|apply_patch|.*spawn_agent|update_plan|{OWN_TOOLS}.*)$",
}
_WORKTREE_MARKER = "From cued init: Codex runs the main checkout's hooks in a worktree only if this folder exists.\n"
_ONLY_ON_REQUEST = (
    "# From cued init: the model is not told of this skill.\npolicy:\n  allow_implicit_invocation: false\n"
)


def installation(target: Target) -> Installation:
    user = home(".codex", variable="CODEX_HOME")
    local = os.path.join(target.root, ".codex")
    hooks = os.path.join(user if target.user else os.path.join(target.main_root, ".codex"), "hooks.json")
    config = os.path.join(user if target.user else local, "config.toml")
    linked = not target.user and target.root != target.main_root
    marker = whole_file(os.path.join(local, "cued.txt"), "marker", _WORKTREE_MARKER)
    in_settings = Installation(
        hooks=(_hooks(hooks, target), *([marker] if linked else [])),
        mcp=(toml_table(config, "MCP server", "mcp_servers", MCP_SERVER, _server()),),
        user_folder=user,
        steps=(f"Codex skips hooks until you approve them: {STEP}.",),
        probe={"hook_event_name": "SessionStart", "source": "startup", "session_id": "probe", "cwd": target.root},
        problems=partial(trust_problems, hooks, os.path.join(user, "config.toml"), target.workspace),
    )
    if not target.plugin:
        return in_settings
    # What `codex plugin add` leaves: a marketplace that lists the plugin, and the copy that Codex runs.
    market, copy = os.path.join(user, f"{NAME}-plugin"), os.path.join(user, "plugins", "cache", NAME, NAME, VERSION)
    source = os.path.join(market, "plugin")
    listed = toml_table(config, "plugin entry", "marketplaces", NAME, {"source_type": "local", "source": market})
    return replace(
        in_settings,
        hooks=(
            *_plugin(copy, target),
            toml_table(config, "plugin entry", "plugins", QUALIFIED_NAME, {"enabled": True}),
        ),
        mcp=tuple(mcp_entry(os.path.join(folder, ".mcp.json"), _server()) for folder in (copy, source)),
        extras=(*_skill(copy), *_plugin(source, target), *_skill(source), marketplace(market), listed),
        problems=partial(trust_problems, os.path.join(copy, "hooks", "hooks.json"), config, target.workspace, True),
    )


def _hooks(path: str, target: Target) -> Edit:
    return json_hooks(path, {"command": target.hook_command(CLIENT, default_shell())}, _MATCHERS, _SECONDS)


def _server() -> Fields:
    return mcp_server() | {"env_vars": ["CUED"]}  # a server gets only the variables that are named


def _plugin(folder: str, target: Target) -> tuple[Edit, ...]:
    hooks = _hooks(os.path.join(folder, "hooks", "hooks.json"), target)
    return (hooks, *manifest(os.path.join(folder, ".codex-plugin", "plugin.json")))


def _skill(folder: str) -> tuple[Edit, ...]:
    skill = os.path.join(folder, "skills", "remember")
    command = remember_command(os.path.join(skill, "SKILL.md"), ONLY_REPORT)
    return (command, whole_file(os.path.join(skill, "agents", "openai.yaml"), command.what, _ONLY_ON_REQUEST))
