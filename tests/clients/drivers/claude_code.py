import json
import uuid

from tests.clients.driver import Driver, server_sent, strings
from tests.clients.script import Aloud, Compact, Edit, Mcp, Plan, Read, Say, Shell, Subagent, Tool
from tests.clients.terminal import Dialogue

_FULL_WINDOW = 990_000


class ClaudeCode(Driver):
    name = "claude-code"
    pinned = "clients/node_modules/.bin/claude"
    variable = "CUED_TEST_CLAUDE"
    greeting, farewell = "shift+tab", "/exit"
    allowed = "Bash,Read,Edit,Write,Agent,TaskCreate,TaskUpdate,mcp__cued,mcp__plugin_cued_cued"

    def launch(self, url, prompt, resume):
        scratch = str(self.project.home / "tmp")
        environment = {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_TMPDIR": scratch,
            "XDG_RUNTIME_DIR": scratch,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "MCP_CONNECTION_NONBLOCKING": "false",  # or a script's first call could outrun the server
            "MCP_CONNECT_TIMEOUT_MS": "60000",
            "DISABLE_AUTOUPDATER": "1",
        }
        options = ["--allowedTools", self.allowed, *["--continue"] * resume]
        if isinstance(prompt, Dialogue):
            self._answer_first_run_questions()
            return prompt.around(self.program, *options), environment
        return [self.program, "-p", prompt, *options], environment

    def _answer_first_run_questions(self):
        answers = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
            "projects": {str(self.project.root): {"hasTrustDialogAccepted": True}},
        }
        (self.project.home / ".claude.json").write_text(json.dumps(answers))

    def replies(self, step):
        match step:
            case Say(text):
                return [([{"type": "text", "text": text}], 100)]
            case Aloud(text, action):
                [(blocks, tokens)] = self.replies(action)
                return [([{"type": "text", "text": text}, *blocks], tokens)]
            case Read(path):
                return [_call("Read", {"file_path": str(self.project.root / path)})]
            case Edit(path, old, new):
                return [
                    _call("Edit", {"file_path": str(self.project.root / path), "old_string": old, "new_string": new})
                ]
            case Shell(command):
                return [_call("Bash", {"command": command})]
            case Plan():
                created = [
                    _call("TaskCreate", {"subject": text, "description": text}) for text in (step.done, step.doing)
                ]
                updates = ({"taskId": "1", "status": "completed"}, {"taskId": "2", "status": "in_progress"})
                return [*created, *(_call("TaskUpdate", update) for update in updates)]
            case Mcp(tool, arguments):
                is_plugin = (self.project.home / ".claude/skills/cued/.mcp.json").exists()
                return [_call(f"mcp__{'plugin_cued_' * is_plugin}cued__{tool}", arguments)]
            case Tool(name, arguments):
                return [_call(name, arguments)]
            case Compact(summary):
                filling = _call("Bash", {"command": "true"}, _FULL_WINDOW)
                return [filling, *self.replies(Say(f"<summary>{summary}</summary>"))]
            case Subagent(task):
                fixed = {"description": "Look", "subagent_type": "general-purpose", "run_in_background": False}
                return [_call("Agent", fixed | {"prompt": task})]

    def aside(self, path, body):
        if path.endswith("count_tokens"):
            return "application/json", '{"input_tokens": 100}'
        return None if body.get("tools") else self.encode(self.replies(Say("ok"))[0], body)

    def opening(self, body):
        return "\n".join(strings(next(message for message in body["messages"] if message["role"] == "user")))

    def conversation(self, body):
        return "\n".join(strings(body["messages"]))

    def encode(self, reply, body):
        blocks, tokens = reply
        usage = {"input_tokens": tokens, "output_tokens": 10}
        message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "content": []}
        reason = "end_turn" if blocks[-1]["type"] == "text" else "tool_use"
        return server_sent(
            [
                {"type": "message_start", "message": message | {"model": body.get("model"), "usage": usage}},
                *(event | {"index": index} for index, block in enumerate(blocks) for event in _streamed(block)),
                {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
                {"type": "message_stop"},
            ]
        )


def _call(name, arguments, tokens=100):
    return [{"type": "tool_use", "name": name, "input": arguments}], tokens


def _streamed(block):
    if block["type"] == "text":
        start, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
    else:
        start = block | {"id": f"toolu_{uuid.uuid4().hex}", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    yield {"type": "content_block_start", "content_block": start}
    yield {"type": "content_block_delta", "delta": delta}
    yield {"type": "content_block_stop"}


DRIVER = ClaudeCode
