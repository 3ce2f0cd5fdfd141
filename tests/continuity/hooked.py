"""A Claude Code session without the client: commands really run, and each event goes to the installed hook."""

import json
import uuid


def installed_command(project):
    settings = json.loads((project.root / ".claude/settings.local.json").read_text())
    return settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]


class Session:
    """Each method returns what the model was told."""

    def __init__(self, project, prompt):
        self.project, self.id = project, str(uuid.uuid4())
        self.opening = self._send("SessionStart", source="startup")
        self.told = self.opening + self.prompt(prompt)

    def prompt(self, text):
        return self._send("UserPromptSubmit", prompt=text)

    def say(self, text):
        return self._send("Stop", last_assistant_message=text, stop_hook_active=False)

    def write(self, path, text):
        call = self._call("Write", file_path=str(self.project.root / path), content=text)
        before = self._send("PreToolUse", **call)
        self.project.write(path, text)
        return before + self._send("PostToolUse", **call, tool_response={"type": "update"})

    def run(self, command):
        call = self._call("Bash", command=command)
        before = self._send("PreToolUse", **call)
        done = self.project.run("bash", "-c", command, status=None)
        if done.returncode:
            error = f"Exit code {done.returncode}\n{done.stdout}{done.stderr}"
            return before + self._send("PostToolUseFailure", **call, error=error)
        return before + self._send("PostToolUse", **call, tool_response={"stdout": done.stdout, "stderr": done.stderr})

    def _call(self, tool, **arguments):
        return {"tool_name": tool, "tool_input": arguments, "tool_use_id": str(uuid.uuid4())}

    def _send(self, event, **fields):
        payload = {"hook_event_name": event, "session_id": self.id, "cwd": str(self.project.root), **fields}
        output = self.project.run("sh", "-c", installed_command(self.project), stdin=json.dumps(payload)).stdout
        reply = json.loads(output or "{}")
        assert "skipped an event" not in reply.get("systemMessage", "")
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")
