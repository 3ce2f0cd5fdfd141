"""Plays a client for `cued demo`: Claude Code's payloads, sent to the real hook process."""

import json
import os
import subprocess
import sys

from cued.workspace.errors import CuedError
from cued.workspace.files import read_text
from cued.workspace.paths import find_workspace

_KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "LANG", "PYTHONPATH")
# No agent is waiting here, and a new install has yet to compile its modules, so the hook's clock starts a minute late.
_PATIENT_HOOK = "import time, cued.hook; cued.hook.main(started=time.monotonic() + 60)"


class DemoSession:
    def __init__(self, folder: str) -> None:
        self.root = os.path.join(folder, "shop")
        # Its own home keeps the user's settings out of the demo, and the demo out of the user's caches.
        self._environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        self._environment |= {"HOME": folder, "USERPROFILE": folder}
        os.mkdir(self.root)
        self._run("git", "init", "--quiet")
        find_workspace(self.root).set_up()
        self._sessions = 0

    def cued(self, *arguments: str) -> str:
        return self._run(sys.executable, "-P", "-m", "cued", *arguments)

    def begin(self, prompt: str) -> str:
        """Start a new session with this prompt."""
        self._sessions += 1
        return self._send("SessionStart", source="startup") + self._send("UserPromptSubmit", prompt=prompt)

    def read(self, path: str) -> str:
        place = os.path.join(self.root, path)
        result = {"file": {"content": read_text(place)}}
        return self._send("PostToolUse", tool_name="Read", tool_input={"file_path": place}, tool_response=result)

    def answer(self, text: str) -> str:
        return self._send("Stop", last_assistant_message=text)

    def _send(self, name: str, **details: object) -> str:
        session = f"demo-{self._sessions}"
        payload = json.dumps({"hook_event_name": name, "session_id": session, "cwd": self.root, **details})
        reply = json.loads(self._run(sys.executable, "-P", "-c", _PATIENT_HOOK, "claude-code", stdin=payload) or "{}")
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
