import json

from tests.clients.driver import Driver, strings
from tests.clients.drivers.turns import KeepsTheLatestPrompt
from tests.clients.script import Aloud, Compact, Edit, Mcp, Plan, Read, Say, Shell, Subagent, Tool
from tests.clients.terminal import Dialogue

SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
}


class GeminiCli(KeepsTheLatestPrompt, Driver):
    name = "gemini-cli"
    pinned = "clients/node_modules/.bin/gemini"
    variable = "CUED_TEST_GEMINI"
    greeting, farewell = "Type your message", "/quit"
    summary = ""

    def launch(self, url, prompt, resume):
        settings = self.project.home / ".gemini/settings.json"
        settings.parent.mkdir(exist_ok=True)
        settings.write_text(json.dumps((json.loads(settings.read_text()) if settings.exists() else {}) | SETTINGS))
        options = ["--model", "gemini-2.5-pro", "--approval-mode", "yolo", *["--resume", "latest"] * resume]
        words = [self.program, *options]
        return prompt.around(*words) if isinstance(prompt, Dialogue) else [*words, "--prompt", prompt], {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_CLI_NO_RELAUNCH": "true",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def replies(self, step):
        match step:
            case Say(text):
                return [([{"text": text}], 10)]
            case Read(path):
                return [_call("read_file", {"file_path": path})]
            case Edit(path, old, new):
                return [
                    _call("replace", {"file_path": path, "old_string": old, "new_string": new, "instruction": "Fix"})
                ]
            case Shell(command):
                return [_call("run_shell_command", {"command": command})]
            case Plan():
                return [_call("write_todos", {"todos": step.items("description")})]
            case Mcp(tool, arguments):
                return [_call(f"mcp_cued_{tool}", arguments)]
            case Tool(name, arguments):
                return [_call(name, arguments)]
            case Aloud(text, inner):
                return [([{"text": text}, *parts], tokens) for parts, tokens in self.replies(inner)]
            case Compact(summary):
                self.summary = summary
                return [_call("run_shell_command", {"command": "true"}, 900_000)]
            case Subagent(task):
                return [_call("invoke_agent", {"agent_name": "generalist", "prompt": task})]

    def subagent_steps(self, step):
        *steps, last = step.steps
        return [*steps, Tool("complete_task", {"result": {"response": last.text}})]

    def aside(self, path, body):
        if path.endswith(":countTokens"):
            return "application/json", json.dumps({"totalTokens": 10})
        if path.endswith(":generateContent"):
            return "application/json", _response([{"text": f"<state_snapshot>{self.summary}</state_snapshot>"}], 10)
        return None

    def opening(self, body):
        said = (part for turn in body["contents"] if turn["role"] == "user" for part in turn["parts"])
        return "\n".join(part.get("text", "") for part in said)

    def conversation(self, body):
        return "\n".join(strings(body["contents"]))

    def encode(self, reply, body):
        return "text/event-stream", f"data: {_response(*reply)}\n\n"


def _call(name, arguments, tokens=10):
    return [{"functionCall": {"name": name, "args": arguments}}], tokens


def _response(parts, tokens):
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP", "index": 0}
    usage = {"promptTokenCount": tokens, "candidatesTokenCount": 1, "totalTokenCount": tokens + 1}
    return json.dumps({"candidates": [candidate], "usageMetadata": usage})


DRIVER = GeminiCli
