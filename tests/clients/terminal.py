"""A person at a terminal: runs a client's interactive interface, waits for words on the screen and types.

    python terminal.py '[["wait for this", "then type this"], ...]' PROGRAM ARGUMENT...

It prints what the screen showed, without escape sequences, and ends when the client does.
"""

import json
import os
import pty
import re
import select
import sys
import termios
import time

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P_].*?(?:\x07|\x1b\\))", re.DOTALL)
_PATIENCE = 60
_PAUSE = 1.0  # clients take an Enter that closely follows other keys for part of a paste


class Dialogue:
    """Given to a driver in place of a prompt. Each exchange is the text to wait for, and the line to type then."""

    def __init__(self, *exchanges):
        self.exchanges = exchanges

    def around(self, *command):
        return [sys.executable, "-P", __file__, json.dumps(self.exchanges), *command]


class _Terminal:
    def __init__(self, command):
        self.process, self.line = pty.fork()
        if not self.process:
            termios.tcsetwinsize(0, (50, 160))
            os.execve(command[0], command, os.environ | {"TERM": "xterm-256color"})
        self.received = b""

    def shown(self, start=0):
        return _ESCAPES.sub("", self.received[start:].decode("utf-8", "replace"))

    def watch(self, seconds, until=lambda: False):
        """Whether `until` came true in time. Raises EOFError once the client has ended."""
        deadline = time.monotonic() + seconds
        while not until() and (left := deadline - time.monotonic()) > 0:
            if select.select([self.line], [], [], left)[0]:
                try:
                    data = os.read(self.line, 1 << 16)
                except OSError:
                    data = b""
                if not data:
                    raise EOFError
                self.received += data
        return until()

    def converse(self, dialogue):
        start = 0
        for awaited, typed in dialogue:
            if not self.watch(_PATIENCE, lambda awaited=awaited, start=start: awaited in self.shown(start)):
                sys.exit(f"the screen never showed {awaited!r}")
            start = len(self.received)
            for keys in (typed, "\r"):
                self.watch(_PAUSE)
                os.write(self.line, keys.encode())
        self.watch(_PATIENCE)
        sys.exit("the client did not end")


if __name__ == "__main__":
    terminal = _Terminal(sys.argv[2:])
    try:
        terminal.converse(json.loads(sys.argv[1]))
    except EOFError:
        sys.exit(os.waitstatus_to_exitcode(os.waitpid(terminal.process, 0)[1]))
    finally:
        print(terminal.shown())
