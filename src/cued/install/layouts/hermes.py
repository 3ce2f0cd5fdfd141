"""Hermes has one config and one plugin folder for all repositories, so both kinds of target install the same."""

import json
import os
from importlib import resources

from cued.clients.hermes.home import hermes_home
from cued.clients.hermes.tools import CLIENT
from cued.clients.payloads import MCP_SERVER, fields
from cued.install.plan import Edit, Installation, Target, mcp_server, whole_file
from cued.install.plugin_files import commands_in
from cued.install.settings_file import read_settings
from cued.install.shells import hook_words
from cued.install.yaml_text import drop, find, insert, parse

_PLUGIN = "cued"
_ENABLED = ("plugins", "enabled")
_SERVER = ("mcp_servers", MCP_SERVER)
_SHARED = "Hermes has one plugin folder for all repositories, so `cued uninstall` in any of them takes cued out of it."


def installation(target: Target) -> Installation:
    home = hermes_home()
    config, folder = os.path.join(home, "config.yaml"), os.path.join(home, "plugins", _PLUGIN)
    settings = json.dumps({"command": hook_words(CLIENT)}) + "\n"
    sources = sorted(resources.files("cued.clients.hermes").joinpath("plugin").iterdir(), key=lambda file: file.name)
    return Installation(
        hooks=(
            whole_file(os.path.join(folder, "cued.json"), "plugin", settings, commands_in),
            *(
                whole_file(os.path.join(folder, file.name), "plugin", file.read_text(encoding="utf-8"))
                for file in sources
                if file.name.endswith((".py", ".yaml"))
            ),
            Edit(config, "plugin entry", _enable, _disable),
        ),
        mcp=(Edit(config, "MCP server", _add_server, _remove_server),),
        shell="none",
        user_folder=home,
        steps=() if target.user else (_SHARED,),
        probe={"hook": "start", "session_id": "probe", "cwd": target.root},
        problems=lambda: _problems(config),
    )


def _enable(config: str) -> str:
    return config if _PLUGIN in (find(parse(config), _ENABLED, list) or []) else insert(config, (*_ENABLED, 0), _PLUGIN)


def _disable(config: str) -> str:
    while _PLUGIN in (enabled := find(parse(config), _ENABLED, list) or []):
        config = drop(config, (*_ENABLED, enabled.index(_PLUGIN)))
    # The user's own choice, but it would name a provider that is gone.
    is_provider = fields(parse(config).get("memory")).get("provider") == _PLUGIN
    return drop(config, ("memory", "provider")) if is_provider else config


def _add_server(config: str) -> str:
    """Fields that the user added to the entry are kept."""
    present = find(parse(config), _SERVER, dict) or {}
    wanted = present | mcp_server() | {"env": fields(present.get("env")) | {"CUED": "${CUED}"}}
    return config if wanted == present else insert(_remove_server(config), _SERVER, wanted)


def _remove_server(config: str) -> str:
    return drop(config, _SERVER) if MCP_SERVER in (find(parse(config), _SERVER[:1], dict) or {}) else config


def _problems(config: str) -> list[str]:
    try:
        disabled = find(parse(read_settings(config).text), ("plugins", "disabled"), list) or []
    except ValueError as error:
        return [f"cannot parse {config} ({error}); correct it"]
    return [f"{config} disables the plugin; run `hermes plugins enable {_PLUGIN}`"] if _PLUGIN in disabled else []
