"""GitHub Copilot CLI, which is no client of cued's but runs the hooks in Claude Code's settings."""

from tests.clients.drivers.chat_completions import ChatCompletions, call, say
from tests.clients.script import Mcp, Read, Say, Shell


class Copilot(ChatCompletions):
    name = "copilot"
    pinned = "clients/node_modules/.bin/copilot"
    variable = "CUED_TEST_COPILOT"

    def launch(self, url, prompt, resume):
        environment = {
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_MODEL": "m",
            "COPILOT_OFFLINE": "true",
            "COPILOT_ALLOW_ALL": "true",
        }
        return [self.program, "--prompt", prompt, "--silent", "--no-auto-update"], environment

    def replies(self, step):
        match step:
            case Say(text):
                return [say(text)]
            case Read(path):
                return [call("view", {"path": str(self.project.root / path)})]
            case Shell(command):
                return [call("bash", {"command": command, "description": "Run it"})]
            case Mcp(tool, arguments):
                return [call(f"cued-{tool}", arguments)]


DRIVER = Copilot
