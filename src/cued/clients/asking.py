"""Putting one question to the model behind a user's own client."""

import os
import shlex
import subprocess
import tempfile

from cued.clients.programs import on_path
from cued.workspace.errors import CuedError
from cued.workspace.text import one_line
from cued.workspace.tuples import NamedTuple

_SECONDS = 600


class ModelCommand(NamedTuple):
    """It reads a request on stdin and prints the reply."""

    line: str
    environment: tuple[tuple[str, str], ...] = ()

    @property
    def words(self) -> list[str]:
        try:
            if os.name == "nt":  # where a backslash belongs to a path
                return [word.strip("\"'") for word in shlex.split(self.line, posix=False)]
            return shlex.split(self.line)
        except ValueError as error:
            raise CuedError(f"`{self.line}` is not a command ({error}); check `distill_command`") from None


# A request quotes old sessions, so each client is started with as few tools as it allows.
# Hermes has no row, as it takes a request only as an argument and then approves every tool call.
_COMMANDS = {
    "claude-code": ModelCommand("claude -p --no-session-persistence --strict-mcp-config --tools ''"),
    "codex": ModelCommand("codex exec --skip-git-repo-check --ephemeral --sandbox read-only"),
    "gemini-cli": ModelCommand("gemini --skip-trust --approval-mode default"),
    "opencode": ModelCommand("opencode run --title cued", (("OPENCODE_PERMISSION", '{"*": "deny"}'),)),
    "copilot": ModelCommand("copilot --silent --no-ask-user --disable-builtin-mcps --available-tools=none"),
}


def own_client(preferred: str) -> ModelCommand | None:
    """The preferred client if it is installed, and otherwise the first that is."""
    commands = [_COMMANDS[name] for name in (preferred, *_COMMANDS) if name in _COMMANDS]
    return next((command for command in commands if on_path(command.words[0])), None)


def ask(command: ModelCommand, request: str) -> str:
    """In an empty folder and with cued off, the client is told nothing of this repository and is not recorded."""
    program, *arguments = command.words or [""]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        try:
            done = subprocess.run(
                [on_path(program) or program, *arguments],
                input=request,
                cwd=folder,
                env=os.environ | dict(command.environment) | {"CUED": "off", "PWD": folder},
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_SECONDS,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise CuedError(f"`{command.line}` gave no answer ({error}); name another with --command") from None
    if done.returncode:
        said = one_line((done.stderr.strip() or done.stdout)[-200:])
        raise CuedError(f"`{command.line}` failed ({said}); log in to it, or name another with --command")
    return done.stdout
