"""Codex with one of its newer models, which call every tool from a JavaScript cell."""

import json

from tests.clients.drivers.codex import Codex, call
from tests.clients.script import Subagent


class CodexCodeMode(Codex):
    model = "gpt-6.3-astra"

    def replies(self, step):
        if isinstance(step, Subagent):
            spawn = {"task_name": "look", "message": step.task, "fork_turns": "none"}
            wait = {"timeout_ms": 120_000}
            return [
                call("spawn_agent", spawn, namespace="collaboration"),
                call("wait_agent", wait, namespace="collaboration"),
            ]
        return [([_in_a_cell(item) for item in items], tokens) for items, tokens in super().replies(step)]

    def opening(self, body):
        metadata = json.dumps(body.get("client_metadata"))
        return self.conversation(body) if "parent_thread_id" in metadata else ""


def _in_a_cell(item):
    if item["type"] == "message" or item["name"] == "exec":
        return item
    name = "__".join(filter(None, [item.get("namespace"), item["name"]]))
    argument = item.get("arguments") or json.dumps(item["input"])
    return {"type": "custom_tool_call", "name": "exec", "input": f"text(await tools.{name}({argument}))"}


DRIVER = CodexCodeMode
