import json

from tests.clients.drivers.chat_completions import ChatCompletions, aloud, call, say
from tests.clients.script import Aloud, Compact, Edit, Mcp, Plan, Read, Say, Shell, Subagent, Tool
from tests.clients.terminal import Dialogue

_SWITCHED_OFF = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE")


class OpenCode(ChatCompletions):
    name = "opencode"
    pinned = "clients/node_modules/.bin/opencode"
    variable = "CUED_TEST_OPENCODE"
    greeting, farewell = "Ask anything", "/exit"
    model = "m"

    def launch(self, url, prompt, resume):
        if isinstance(prompt, Dialogue):
            return prompt.around(self.program), self.environment(url)
        return [self.program, "run", "--auto", "--title", "t", *["--continue"] * resume, prompt], self.environment(url)

    def environment(self, url):
        user, project = self.project.home / ".config/opencode", self.project.root / ".opencode"
        for folder in (user, project) if project.exists() else (user,):
            _pretend_packages_are_installed(folder)
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
            "models": {self.model: {"limit": {"context": 100_000, "output": 4000}}},
        }
        settings = {
            "model": f"mock/{self.model}",
            "share": "disabled",
            "snapshot": False,
            "provider": {"mock": provider},
        }
        settings["compaction"] = {"tail_turns": 0}
        switches = {f"OPENCODE_DISABLE_{name}": "1" for name in _SWITCHED_OFF}
        return switches | {"OPENCODE_CONFIG_CONTENT": json.dumps(settings)}

    def run(self, *arguments, **options):
        run = super().run(*arguments, **options)
        # `opencode run` also prints the summary and its own request to go on, with or without cued.
        run.stdout = run.stdout.rpartition("unsure how to proceed.\n")[2]
        return run

    def replies(self, step):
        match step:
            case Say(text):
                return [say(text)]
            case Read(path):
                return [call("read", {"filePath": path})]
            case Edit(path, old, new):
                return [call("edit", {"filePath": path, "oldString": old, "newString": new})]
            case Shell(command):
                return [call("bash", {"command": command})]
            case Plan():
                return [call("todowrite", {"todos": step.items("content", priority="high")})]
            case Mcp(tool, arguments):
                return [call(f"cued_{tool}", arguments)]
            case Tool(name, arguments):
                return [call(name, arguments)]
            case Aloud(text, inner):
                return [aloud(text, *self.replies(inner))]
            case Compact(summary):
                self.summary = summary
                return [call("bash", {"command": "true"}, 99_000)]
            case Subagent(task):
                return [call("task", {"description": "Delegated", "prompt": task, "subagent_type": "general"})]


def _pretend_packages_are_installed(folder):
    """Otherwise the client fetches its plugin types from npm before it starts."""
    (folder / "node_modules").mkdir(parents=True, exist_ok=True)
    manifest = {"dependencies": {"@opencode-ai/plugin": "*"}}
    (folder / "package.json").write_text(json.dumps(manifest))
    (folder / "package-lock.json").write_text(json.dumps({"packages": {"": manifest}}))


DRIVER = OpenCode
