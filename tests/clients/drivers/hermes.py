import shlex

import yaml

from tests.clients.drivers.chat_completions import ChatCompletions, aloud, call, say
from tests.clients.drivers.turns import KeepsTheLatestPrompt
from tests.clients.script import Aloud, Compact, Edit, Mcp, Plan, Read, Say, Shell, Subagent, Tool
from tests.clients.terminal import Dialogue

# No download, no language server, and no turn of the client's own that would take a step of the script.
SETTINGS = {
    "security": {"tirith_enabled": False, "allow_lazy_installs": False},
    "lsp": {"enabled": False},
    "display": {"inline_diffs": False},
    "mcp_discovery_timeout": 120,  # its own 1.5 s is too short for any server on a busy machine
    "agent": {"verify_on_stop": False},
    "skills": {"creation_nudge_interval": 0},
    "compression": {"protect_first_n": 0, "protect_last_n": 2},
}


class Hermes(KeepsTheLatestPrompt, ChatCompletions):
    name = "hermes"
    pinned = "tools/hermes/bin/hermes"
    variable = "CUED_TEST_HERMES"
    greeting, farewell = "Welcome to Hermes", "/quit"

    @property
    def config(self):
        return self.project.home / ".hermes/config.yaml"

    def configure(self, **settings):
        self.config.parent.mkdir(exist_ok=True)
        present = yaml.safe_load(self.config.read_text()) if self.config.exists() else {}
        self.config.write_text(yaml.safe_dump(present | settings))

    def launch(self, url, prompt, resume):
        # Its commands run in a login shell, and the system's profile may replace PATH.
        (self.project.home / ".profile").write_text(f"PATH={shlex.quote(self.project.env['PATH'])}\n")
        model = {"provider": "custom", "default": "m", "base_url": f"{url}/v1", "api_key": "dummy"}
        self.configure(model=model | {"context_length": 200_000}, **SETTINGS)
        # `--oneshot` can neither resume nor wait for an MCP server to start.
        chat = resume or "mcp_servers" in self.config.read_text()
        words = ["chat", "--yolo", *["--continue"] * resume, "--quiet", "--query"] if chat else ["--oneshot"]
        # It looks up model catalogues whatever its config says. With the mock as its proxy, none of that leaves.
        offline = {"HTTP_PROXY": url, "HTTPS_PROXY": url, "NO_PROXY": "127.0.0.1"}
        if isinstance(prompt, Dialogue):
            return prompt.around(self.program, "chat", "--yolo"), offline
        return [self.program, *words, prompt], offline

    def run(self, *arguments, **options):
        run = super().run(*arguments, **options)
        run.stdout = run.stdout.removeprefix("  ⟳ compacting context…\n")  # printed with or without cued
        return run

    def conversation(self, body):
        """Tool results are JSON, which a model reads without its escapes."""
        return super().conversation(body).replace("\\n", "\n").replace('\\"', '"')

    def replies(self, step):
        match step:
            case Say(text):
                return [say(text)]
            case Read(path):
                return [call("read_file", {"path": path})]
            case Edit(path, old, new):
                return [call("patch", {"mode": "replace", "path": path, "old_string": old, "new_string": new})]
            case Shell(command):
                return [call("terminal", {"command": command})]
            case Plan():
                return [call("todo", {"todos": [item | {"id": item["status"]} for item in step.items("content")]})]
            case Mcp(tool, arguments):
                return [call(f"mcp__cued__{tool}", arguments)]
            case Tool(name, arguments):
                return [call(name, arguments)]
            case Aloud(text, inner):
                return [aloud(text, *self.replies(inner))]
            case Compact(summary):
                self.summary = summary
                # The latest messages are kept as they are, so long ones push the earlier steps into the summary.
                filler = [call("terminal", {"command": f"seq {start} {start + 7000}"}) for start in (1, 2, 3, 4, 5, 6)]
                return [*filler, call("terminal", {"command": "true"}, 190_000)]
            case Subagent(task):
                return [call("delegate_task", {"goal": task})]


DRIVER = Hermes
