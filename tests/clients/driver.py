"""Runs a real client against a scripted model on loopback. A subclass in drivers/ speaks each client's dialect."""

import json
import os
import pickle
import re
import shlex
import signal
import subprocess
import sys
import threading
from collections import deque
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.clients.script import Do, Kill, Run, Say, Subagent
from tests.support.project import OUTER_ENVIRONMENT

CI_FOLDER = Path(__file__).parents[2] / ".ci"
OUT_OF_SCRIPT = "(end of script)"


class Driver:
    name = ""
    pinned = ""  # the program, from .ci/
    command_mark = "/"
    variable = ""  # names another copy of the program

    def __init__(self, project):
        self.project = project
        self.program = self.find()

    @classmethod
    def find(cls):
        program = Path(OUTER_ENVIRONMENT.get(cls.variable) or CI_FOLDER / cls.pinned)
        if not program.exists():
            stop = pytest.fail if OUTER_ENVIRONMENT.get("CI") == "true" else pytest.skip
            stop(f"{cls.name} is not installed; run .ci/clients/install, or set {cls.variable}")
        return str(program)

    def install(self, *flags):
        """`cued init`, and whatever the user must then do in the client."""
        return self.project.json("init", "--harness", self.name, "--no-model", *flags)

    def install_listener(self):
        """Installs the hooks with listener.py in cued's place. Returns a function that gives the events so far."""
        folder = self.project.home / "heard"
        folder.mkdir()
        words = [sys.executable, "-P", str(Path(__file__).with_name("listener.py")), str(folder), self.name]
        (python := folder / "python").write_text(f"#!/bin/sh\nexec {shlex.join(words)}\n")
        python.chmod(0o755)
        for change in self.install("--no-mcp")["changes"]:
            file = Path(change["path"])
            file.write_text(
                re.sub(re.escape(str(Path(sys.executable).parent)) + r"/python[\d.]*", str(python), file.read_text())
            )

        def heard():
            events = (event for file in folder.glob("*.events") for event in pickle.loads(file.read_bytes()))
            return sorted(events, key=lambda event: event.time)

        return heard

    def launch(self, url, prompt, resume):
        """The command line and the extra environment. `resume` continues the latest session."""
        raise NotImplementedError

    def replies(self, step):
        """The model's replies that make up a step, in any form that `encode` takes. Never asked for Do or Kill.

        For a Subagent, only the parent's replies.
        """
        raise NotImplementedError

    def subagent_steps(self, step):
        return step.steps

    def encode(self, reply, body):
        """A reply as (content type, text)."""
        raise NotImplementedError

    def aside(self, path, body):
        """(content type, text) for a request that is no turn of the conversation, such as a title. Otherwise None."""

    def opening(self, body):
        """The part of a request that holds a subagent's task only if the request is that subagent's."""
        raise NotImplementedError

    def conversation(self, body):
        return "\n".join(strings(body))

    def run(self, prompt, *steps, resume=False, cwd=".", env=None, arguments=(), timeout=240):
        """One launch of the client. `arguments` go at the end of its command line."""
        model = _Model(self, steps)
        scratch = self.project.home / "tmp"
        scratch.mkdir(exist_ok=True)
        with _serving(model) as url:
            command, extra = self.launch(url, prompt, resume)
            model.process = subprocess.Popen(
                [*command, *arguments],
                cwd=self.project.root / cwd,
                env=self.project.env | {"TMPDIR": str(scratch)} | extra | (env or {}),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
            )
            try:
                model.run.stdout, model.run.stderr = model.process.communicate(timeout=timeout)
            finally:
                model.kill()
                model.run.status = model.process.wait()
        return model.run


def strings(value):
    """Every string in a JSON value."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def server_sent(events):
    return "text/event-stream", "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


class _Model:
    """Answers each agent's requests from its own queue of replies."""

    def __init__(self, driver, steps):
        self.driver, self.run, self.process = driver, Run(), None
        self.queues, self.latest, self.lock = {}, {}, threading.Lock()
        self._enqueue("", steps)

    def _enqueue(self, task, steps):
        queue = self.queues[task] = deque()
        for step in steps:
            queue.extend(
                (step, reply) for reply in ([None] if isinstance(step, Do | Kill) else self.driver.replies(step))
            )
            if isinstance(step, Subagent):
                self._enqueue(step.task, self.driver.subagent_steps(step))

    def answer(self, path, body):
        if (aside := self.driver.aside(path, body)) is not None:
            return aside
        text, opening = self.driver.conversation(body), self.driver.opening(body)
        task = next((task for task in self.queues if task and task in opening), "")
        with self.lock:
            self.run.requests.append(text)
            self.run.bodies.append(body)
            if task in self.latest:
                self.run.followed[self.latest.pop(task)] = text
            while self.queues[task]:
                step, reply = self.queues[task].popleft()
                self.run.asked.setdefault(step, []).append(text)
                if isinstance(step, Kill):
                    return self.kill()
                if not isinstance(step, Do):
                    self.latest[task] = step
                    return self.driver.encode(reply, body)
                step.action()
            return self.driver.encode(self.driver.replies(Say(OUT_OF_SCRIPT))[0], body)

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)


def serving_nothing():
    return _serving(SimpleNamespace(answer=lambda path, body: None))


@contextmanager
def _serving(model):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
            if answer := model.answer(self.path.partition("?")[0], body):
                data = answer[1].encode()
                self.send_response(200)
                self.send_header("Content-Type", answer[0])
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

        def do_GET(self):
            self.send_error(404)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
