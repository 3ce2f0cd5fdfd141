import json
import uuid

from tests.clients.driver import Driver, server_sent, strings
from tests.clients.script import Aloud, Compact, Edit, Mcp, Plan, Read, Say, Shell, Subagent, Tool
from tests.clients.terminal import Dialogue

_COMPACT_AT = 50_000


class Codex(Driver):
    name = "codex"
    pinned = "clients/node_modules/.bin/codex"
    variable = "CUED_TEST_CODEX"
    greeting, farewell = "Ask Codex", "/quit"
    command_mark = "$"
    model = "gpt-5.5"
    sandbox = "danger-full-access"
    trust_flags = ("--trust", "--dangerously-bypass-hook-trust")

    def launch(self, url, prompt, resume):
        (self.project.home / ".codex").mkdir(exist_ok=True)
        settings = {
            "model": self.model,
            "model_provider": "mock",
            "approval_policy": "never",
            "sandbox_mode": self.sandbox,
            "allow_login_shell": False,
            "check_for_update_on_startup": False,
            "model_auto_compact_token_limit": _COMPACT_AT,
            "mcp_optional_startup_grace_ms": 60_000,
            "analytics.enabled": False,
            "feedback.enabled": False,
            "tools.update_plan.enabled": True,
            "features.plugins": (self.project.home / ".codex/plugins").exists(),
            "model_providers.mock.name": "mock",
            "model_providers.mock.base_url": f"{url}/v1",
            "model_providers.mock.env_key": "MOCK_API_KEY",
            "model_providers.mock.wire_api": "responses",
            "model_providers.mock.request_max_retries": 0,
            "model_providers.mock.stream_max_retries": 0,
        }
        options = [word for key, value in settings.items() for word in ("-c", f"{key}={json.dumps(value)}")]
        if isinstance(prompt, Dialogue):
            dialogue = Dialogue(("Trust this folder", ""), ("Hooks need review", "2"), *prompt.exchanges)
            keep_model = ("-c", f'notice.model_migrations={{"{self.model}" = "gpt-6-sol"}}')
            command = dialogue.around(self.program, *options, *keep_model, "--no-alt-screen", "--no-daemon")
        else:
            command = [self.program, "exec", *options, *self.trust_flags, *["resume", "--last"] * resume, prompt]
        # With plugins on, it refreshes its catalogue of them. With the mock as its proxy, none of that leaves.
        return command, {"MOCK_API_KEY": "dummy", "HTTP_PROXY": url, "HTTPS_PROXY": url, "NO_PROXY": "127.0.0.1"}

    def replies(self, step):
        match step:
            case Say(text):
                content = [{"type": "output_text", "text": text}]
                return [([{"type": "message", "role": "assistant", "content": content}], 10)]
            case Aloud(text, action):
                [(said, _)], [(items, tokens)] = self.replies(Say(text)), self.replies(action)
                return [(said + items, tokens)]
            case Read(path):
                return self.replies(Shell(f"cat {path}"))
            case Edit(path, old, new):
                patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"
                return [([{"type": "custom_tool_call", "name": "apply_patch", "input": patch}], 10)]
            case Shell(command):
                return [call("exec_command", {"cmd": command, "yield_time_ms": 30_000})]
            case Plan():
                return [call("update_plan", {"plan": step.items("step")})]
            case Mcp(tool, arguments):
                return [call(tool, arguments, namespace="mcp__cued")]
            case Tool(name, arguments):
                return [call(name, arguments)]
            case Compact(summary):
                return [call("exec_command", {"cmd": "true"}, _COMPACT_AT + 10_000), *self.replies(Say(summary))]
            case Subagent(task):
                return [call("spawn_agent", {"message": task}, namespace="multi_agent_v1"), (_wait_for_subagent, 10)]

    def aside(self, path, body):
        wants_title = "format" in body.get("text", {})
        return self.encode(self.replies(Say('{"title": "Work"}'))[0], body) if wants_title else None

    def opening(self, body):
        return "\n".join(strings([item for item in body["input"] if item.get("role") == "user"]))

    def conversation(self, body):
        return "\n".join(strings(body["input"]))

    def encode(self, reply, body):
        items, tokens = reply
        name = uuid.uuid4().hex
        usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
        return server_sent(
            [
                {"type": "response.created", "response": {"id": f"resp_{name}"}},
                *map(_finished, items(body) if callable(items) else items),
                {"type": "response.completed", "response": {"id": f"resp_{name}", "usage": usage}},
            ]
        )


def call(name, arguments, tokens=10, **more):
    return [{"type": "function_call", "name": name, "arguments": json.dumps(arguments), **more}], tokens


def _finished(item):
    name = uuid.uuid4().hex
    called = {} if item["type"] == "message" else {"call_id": f"call_{name}"}
    return {"type": "response.output_item.done", "item": item | called | {"id": f"item_{name}"}}


def _wait_for_subagent(body):
    spawned = next(item for item in reversed(body["input"]) if item.get("type") == "function_call_output")
    arguments = {"targets": [json.loads(spawned["output"])["agent_id"]], "timeout_ms": 120_000}
    return call("wait_agent", arguments, namespace="multi_agent_v1")[0]


DRIVER = Codex
