from tests.clients.driver import strings
from tests.clients.drivers.chat_completions import ChatCompletions, aloud, call, say
from tests.clients.script import Aloud, Compact, Edit, Mcp, Plan, Read, Say, Shell, Subagent, Tool
from tests.clients.terminal import Dialogue

_FULL_WINDOW = 900_000


class Copilot(ChatCompletions):
    name = "copilot"
    pinned = "clients/node_modules/.bin/copilot"
    variable = "CUED_TEST_COPILOT"
    greeting, farewell = "? help", "/exit"
    is_full = False

    def launch(self, url, prompt, resume):
        environment = {
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_MODEL": "m",
            "COPILOT_OFFLINE": "true",
            "COPILOT_ALLOW_ALL": "true",
        }
        words = [self.program, "--no-auto-update", *["--continue"] * resume]
        if isinstance(prompt, Dialogue):
            return prompt.around(*words, "--allow-all"), environment
        return [*words, "--prompt", prompt, "--silent"], environment

    def aside(self, path, body):
        """The request for a summary offers the usual tools."""
        if body.get("tools") and "<overview>" in "\n".join(strings(body["messages"][-1])) and self.is_full:
            self.is_full = False
            return self.encode(say(self.summary), body)
        return super().aside(path, body)

    def replies(self, step):
        match step:
            case Say(text):
                return [say(text)]
            case Read(path):
                return [call("view", {"path": str(self.project.root / path)})]
            case Edit(path, old, new):
                return [call("edit", {"path": str(self.project.root / path), "old_str": old, "new_str": new})]
            case Shell(command):
                return [call("bash", {"command": command, "description": "Run it", "initial_wait": 120})]
            case Plan(done, doing):
                rows = f"('a', '{done}', 'done'), ('b', '{doing}', 'in_progress')"
                return [
                    call("sql", {"description": "Plan", "query": f"INSERT INTO todos(id, title, status) VALUES {rows}"})
                ]
            case Mcp(tool, arguments):
                return [call(f"cued-{tool}", arguments)]
            case Tool(name, arguments):
                return [call(name, arguments)]
            case Aloud(text, inner):
                return [aloud(text, *self.replies(inner))]
            case Compact(summary):
                self.summary, self.is_full = summary, True
                # It compacts beside the work, and its log lags, so the second command leaves time for both.
                waiting = self.replies(Shell("sleep 2"))
                return [call("bash", {"command": "true", "description": "Fill"}, _FULL_WINDOW), *waiting]
            case Subagent(task):
                return [call("task", {"name": "look", "description": "Look", "prompt": task, "agent_type": "explore"})]


DRIVER = Copilot
