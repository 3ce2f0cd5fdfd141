"""Plays a client for `cued demo`: Claude Code's payloads, sent to the real hook process."""

import json
import os
import subprocess
import sys

from cued.workspace.errors import CuedError

_KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "LANG", "PYTHONPATH")


class DemoSession:
    def __init__(self, folder: str) -> None:
        self.root = os.path.join(folder, "shop")
        # Its own home keeps the user's settings out of the demo, and the demo out of the user's caches.
        self._environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        self._environment |= {"HOME": folder, "USERPROFILE": folder}
        os.mkdir(self.root)
        self._run("git", "init", "--quiet")

    def cued(self, *arguments: str) -> str:
        return self._run(sys.executable, "-P", "-m", "cued", *arguments)

    def start(self) -> str:
        return self._send("SessionStart", source="startup")

    def read(self, path: str) -> str:
        return self._used("Read", path)

    def edited(self, path: str) -> str:
        return self._used("Edit", path)

    def compact(self) -> str:
        return self._send("SessionStart", source="compact")

    def _used(self, tool: str, path: str) -> str:
        return self._send("PostToolUse", tool_name=tool, tool_input={"file_path": os.path.join(self.root, path)})

    def _send(self, name: str, **details: object) -> str:
        payload = json.dumps({"hook_event_name": name, "session_id": "demo", "cwd": self.root, **details})
        reply = json.loads(self._run(sys.executable, "-P", "-m", "cued.hook", "claude-code", stdin=payload) or "{}")
        return str(reply.get("hookSpecificOutput", {}).get("additionalContext") or reply.get("systemMessage", ""))

    def _run(self, *command: str, stdin: str = "") -> str:
        done = subprocess.run(
            command,
            cwd=self.root,
            env=self._environment,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        if done.returncode:
            raise CuedError(f"the demo could not run `{' '.join(command)}`: {done.stderr[-300:]}")
        return done.stdout.strip()
