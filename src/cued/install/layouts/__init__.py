"""Where each client looks for hooks, commands and MCP servers: a module for each, with `installation(target)`."""

from collections.abc import Callable

from cued.clients import Harness
from cued.install.layouts import claude_code, codex, copilot, gemini_cli, hermes, opencode
from cued.install.plan import Installation, Target

_LAYOUTS: dict[str, Callable[[Target], Installation]] = {
    "claude-code": claude_code.installation,
    "codex": codex.installation,
    "gemini-cli": gemini_cli.installation,
    "opencode": opencode.installation,
    "hermes": hermes.installation,
    "copilot": copilot.installation,
}


def installation_of(harness: Harness, target: Target) -> Installation:
    return _LAYOUTS[harness.name](target)
