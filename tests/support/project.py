"""A temporary repository, and the ways a user or a client reaches cued in it."""

import json
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

from cued.workspace.events import Event, ToolCall
from cued.workspace.paths import find_workspace

CUED = Path(sys.executable).with_name("cued")
# Read once, before any test clears the environment: for the tests that download a model or drive a client.
OUTER_ENVIRONMENT = dict(os.environ)


def clean_environment(home):
    return {
        "HOME": str(home),
        "PATH": os.pathsep.join([str(CUED.parent), OUTER_ENVIRONMENT["PATH"]]),
        "LANG": "C.UTF-8",
        "HF_HUB_OFFLINE": "1",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_AUTHOR_NAME": "Test",
        "GIT_AUTHOR_EMAIL": "test@example.com",
        "GIT_COMMITTER_NAME": "Test",
        "GIT_COMMITTER_EMAIL": "test@example.com",
    }


class Project:
    def __init__(self, root, home):
        self.root = Path(root).resolve()
        self.home = Path(home)
        self.env = clean_environment(home)

    @classmethod
    def create(cls, root, home):
        Path(root).mkdir(parents=True, exist_ok=True)
        project = cls(root, home)
        project.git("init", "--quiet", "--initial-branch=main")
        project.workspace.set_up()
        return project

    @property
    def workspace(self):
        return find_workspace(str(self.root))

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text), encoding="utf-8", newline="")
        return file

    def replace(self, path, old, new):
        file = self.root / path
        text = file.read_text(encoding="utf-8")
        assert old in text
        file.write_text(text.replace(old, new), encoding="utf-8")

    def run(self, *command, stdin="", env=None, cwd=".", status=0):
        """Run a program here. `status=None` accepts any exit status."""
        done = subprocess.run(
            [str(word) for word in command],
            cwd=self.root / cwd,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            check=False,
        )
        assert status is None or done.returncode == status, done.stdout + done.stderr
        return done

    def git(self, *arguments):
        return self.run("git", *arguments).stdout.strip()

    def commit(self, message="Change"):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def cued(self, *arguments, **options):
        return self.run(CUED, *arguments, **options)

    def json(self, *arguments, **options):
        return json.loads(self.cued(*arguments, "--json", **options).stdout)

    def remember(self, text, *flags):
        return self.json("remember", text, *flags)["id"]

    def hook(self, client, payload, **options):
        """Run the real hook process on a client's payload, and return its parsed reply."""
        stdin = payload if isinstance(payload, str) else json.dumps(payload)
        output = self.run(sys.executable, "-E", "-P", "-m", "cued.hook", client, stdin=stdin, **options).stdout
        return json.loads(output) if output else {}

    def event(self, kind, session="one", **fields):
        return Event(
            kind, **{"client": "test", "session": session, "cwd": str(self.root), "time": time.time()} | fields
        )

    def send(self, kind, **fields):
        """Pass an event through the engine in this process, and return the Reply."""
        from cued.engine import handle

        return handle(self.workspace, self.event(kind, **fields))

    def prompt(self, text, **fields):
        return self.send("prompt", text=text, typed=True, **fields).context

    def tool(self, call, **fields):
        """Both events of a tool call, and all the context that they brought."""
        before = self.send("pre-tool", call=call._replace(output="", exit_code=None), **fields)
        return "\n".join(filter(None, [before.context, self.send("post-tool", call=call, **fields).context]))

    def read(self, path, first_line=1, last_line=None, **fields):
        call = ToolCall("read", paths=(path,), first_line=first_line, last_line=last_line)
        return self.send("post-tool", call=call, **fields).context

    def edit(self, path, old, new, **fields):
        """Edit a file as an agent would, and return the context that follows the edit."""
        call = ToolCall("edit", paths=(path,))
        before = self.send("pre-tool", call=call, **fields)
        self.replace(path, old, new)
        return "\n".join(filter(None, [before.context, self.send("post-tool", call=call, **fields).context]))

    def shell(self, command, exit_code=0, output="", **fields):
        """Report a shell command without running it."""
        return self.tool(ToolCall("run", command=command, exit_code=exit_code, output=output), **fields)
