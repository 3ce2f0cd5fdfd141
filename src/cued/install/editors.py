"""Editors that get cued's MCP server and no hooks."""

import os
from dataclasses import dataclass

from cued.clients.payloads import MCP_SERVER
from cued.install.json_settings import json_entry
from cued.install.plan import Edit, Target, mcp_server


@dataclass(frozen=True)
class Editor:
    title: str
    folder: str
    section: str

    def edit(self, target: Target) -> Edit:
        path = os.path.join(target.root, self.folder, "mcp.json")
        server = {"type": "stdio", **mcp_server(), "cwd": "${workspaceFolder}"}
        return json_entry(path, "MCP server", (self.section, MCP_SERVER), server, comments=True)

    def is_in_use(self, target: Target) -> bool:
        return os.path.isdir(os.path.join(target.root, self.folder))


EDITORS = {"cursor": Editor("Cursor", ".cursor", "mcpServers"), "vscode": Editor("VS Code", ".vscode", "servers")}
