"""Just enough of an MCP client. The SDK's hides a server's process id, which measuring its memory needs."""

import json
import subprocess
import urllib.request
from collections.abc import Callable
from typing import Any

_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
_SECONDS = 600
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))  # a proxy is for downloads, not for loopback

Json = dict[str, Any]
Send = Callable[[Json], Json]


class Connection:
    def __init__(self, send: Send) -> None:
        self._send = send
        self.instructions: str = self._ask("initialize", _HELLO).get("instructions") or ""
        send({"jsonrpc": "2.0", "method": "notifications/initialized"})

    def tools(self) -> list[Json]:
        """The part of each tool that a model is sent."""
        listed = self._ask("tools/list", {})["tools"]
        return [{key: tool[key] for key in ("name", "description", "inputSchema")} for tool in listed]

    def call(self, tool: str, **arguments: object) -> str:
        result = self._ask("tools/call", {"name": tool, "arguments": arguments})
        text = "".join(block["text"] for block in result["content"])
        if result.get("isError"):
            raise SystemExit(f"{tool} failed: {text}")
        return text

    def _ask(self, method: str, params: Json) -> Json:
        reply = self._send({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        if "result" not in reply:
            raise SystemExit(f"{method} failed: {reply}")
        return reply["result"]


def over_pipes(server: subprocess.Popen[str]) -> Send:
    def send(message: Json) -> Json:
        print(json.dumps(message), file=server.stdin, flush=True)
        return json.loads(server.stdout.readline()) if "id" in message else {}

    return send


def over_http(url: str) -> Send:
    headers = {"Content-Type": "application/json"}

    def send(message: Json) -> Json:
        request = urllib.request.Request(url, json.dumps(message).encode(), headers)
        with _DIRECT.open(request, timeout=_SECONDS) as response:
            if session := response.headers["Mcp-Session-Id"]:
                headers["Mcp-Session-Id"] = session
            return json.load(response)

    return send


def get(url: str) -> Json:
    with _DIRECT.open(url, timeout=_SECONDS) as response:
        return json.load(response)
