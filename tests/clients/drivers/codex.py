import json
import uuid

from tests.clients.driver import Driver, server_sent, strings
from tests.clients.script import Compact, Edit, Mcp, Read, Say, Shell, Subagent, Tool

_COMPACT_AT = 50_000


class Codex(Driver):
    name = "codex"
    pinned = "clients/node_modules/.bin/codex"
    variable = "CUED_TEST_CODEX"
    sandbox = "danger-full-access"
    trust_flags = ("--trust", "--dangerously-bypass-hook-trust")

    def launch(self, url, prompt, resume):
        (self.project.home / ".codex").mkdir(exist_ok=True)
        settings = {
            "model": "gpt-5.5",
            "model_provider": "mock",
            "approval_policy": "never",
            "sandbox_mode": self.sandbox,
            "allow_login_shell": False,
            "check_for_update_on_startup": False,
            "model_auto_compact_token_limit": _COMPACT_AT,
            "analytics.enabled": False,
            "feedback.enabled": False,
            "features.plugins": False,
            "model_providers.mock.name": "mock",
            "model_providers.mock.base_url": f"{url}/v1",
            "model_providers.mock.env_key": "MOCK_API_KEY",
            "model_providers.mock.wire_api": "responses",
            "model_providers.mock.request_max_retries": 0,
            "model_providers.mock.stream_max_retries": 0,
        }
        options = [word for key, value in settings.items() for word in ("-c", f"{key}={json.dumps(value)}")]
        command = [self.program, "exec", *options, *self.trust_flags, *["resume", "--last"] * resume, prompt]
        return command, {"MOCK_API_KEY": "dummy"}

    def replies(self, step):
        match step:
            case Say(text):
                return [
                    ({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}, 10)
                ]
            case Read(path):
                return self.replies(Shell(f"cat {path}"))
            case Edit(path, old, new):
                patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"
                return [({"type": "custom_tool_call", "name": "apply_patch", "input": patch}, 10)]
            case Shell(command):
                return [_call("exec_command", {"cmd": command})]
            case Mcp(tool, arguments):
                return [_call(tool, arguments, namespace="mcp__cued")]
            case Tool(name, arguments):
                return [_call(name, arguments)]
            case Compact(summary):
                return [_call("exec_command", {"cmd": "true"}, _COMPACT_AT + 10_000), *self.replies(Say(summary))]
            case Subagent(task):
                return [_call("spawn_agent", {"message": task}, namespace="multi_agent_v1"), (_wait_for_subagent, 10)]

    def opening(self, body):
        return "\n".join(strings([item for item in body["input"] if item.get("role") == "user"]))

    def conversation(self, body):
        return "\n".join(strings(body["input"]))

    def encode(self, reply, body):
        item, tokens = reply
        name = uuid.uuid4().hex
        item = (item(body) if callable(item) else item) | {"id": f"item_{name}"}
        usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
        call = {} if item["type"] == "message" else {"call_id": f"call_{name}"}
        return server_sent(
            [
                {"type": "response.created", "response": {"id": f"resp_{name}"}},
                {"type": "response.output_item.done", "item": item | call},
                {"type": "response.completed", "response": {"id": f"resp_{name}", "usage": usage}},
            ]
        )


def _call(name, arguments, tokens=10, **more):
    return {"type": "function_call", "name": name, "arguments": json.dumps(arguments), **more}, tokens


def _wait_for_subagent(body):
    spawned = next(item for item in reversed(body["input"]) if item.get("type") == "function_call_output")
    arguments = {"targets": [json.loads(spawned["output"])["agent_id"]], "timeout_ms": 120_000}
    return _call("wait_agent", arguments, namespace="multi_agent_v1")[0]


DRIVER = Codex
