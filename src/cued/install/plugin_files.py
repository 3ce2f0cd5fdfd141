"""The files that cued's plugins for the different clients have in common."""

import json
import os
import shlex

from cued.clients.payloads import MCP_SERVER, Fields, decoded, fields, paths
from cued.install.json_settings import json_entry, json_value
from cued.install.plan import Edit, whole_file

NAME = "cued"
QUALIFIED_NAME = f"{NAME}@{NAME}"  # the plugin, in a marketplace of its own
# A plugin only points at the installed cued, so its version need not follow the package's.
VERSION = "1.0.0"
REMEMBER_SUMMARY = "Save your exact words as a cued note"
ONLY_REPORT = (
    "cued's hook has already carried out this command. Pass its answer on in one sentence, and do nothing else. "
    "If it gave none, say that nothing was saved and that `cued doctor` shows why."
)

_MANIFEST = {"name": NAME, "version": VERSION, "description": "Working memory for the repository. From `cued init`."}


def manifest(path: str) -> tuple[Edit, ...]:
    return tuple(json_value(path, "plugin", (key,), value) for key, value in _MANIFEST.items())


def marketplace(folder: str) -> Edit:
    """Lists the plugin in the folder `plugin` beside it."""
    listing = {"name": NAME, "owner": {"name": NAME}, "plugins": [{"name": NAME, "source": "./plugin"}]}
    path = os.path.join(folder, ".claude-plugin", "marketplace.json")
    return whole_file(path, "plugin", json.dumps(listing, indent=2) + "\n")


def mcp_entry(path: str, server: Fields, *, comments: bool = False) -> Edit:
    return json_entry(path, "MCP server", ("mcpServers", MCP_SERVER), server, comments=comments)


def remember_command(path: str, body: str, name: str = "remember") -> Edit:
    """A Markdown command that only the user can start. The hook does the saving, so the body has little to say."""
    header = f'name: "{name}"\ndescription: {REMEMBER_SUMMARY}\nargument-hint: TEXT\ndisable-model-invocation: true'
    return whole_file(path, "/cued:remember", f"---\n{header}\n---\n{body}\n")


def commands_in(settings: str) -> list[str]:
    """The `command` of a plugin's JSON settings, as a shell would take it."""
    command = fields(decoded(settings)).get("command")
    return [shlex.join(paths(*command))] if isinstance(command, list) else []
