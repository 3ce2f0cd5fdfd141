"""Everything that is particular to one agent client.

Each client is a package of two modules, imported only when used, so that a hook pays for the first alone:

    hooks       events(payload, environ), respond(event, reply)
    transcript  recognises(head), read(path, skipped), replies(event), find(root)

Where each one keeps its settings is in `cued.install.layouts`.
"""

import importlib
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple, cast

from cued.workspace.errors import CuedError
from cued.workspace.events import Event, Reply

if TYPE_CHECKING:
    from collections import Counter

    from cued.clients.protocol import Hooks, Transcript
    from cued.notes.note import Author


class Harness(NamedTuple):
    name: str
    title: str
    program: str
    shell_marker: str  # a variable that the client sets for the model's shell commands
    session_variable: str = ""

    def events(self, payload: object, environ: Mapping[str, str]) -> list[Event]:
        """What a hook's payload says. Empty for one that is malformed, foreign or of no interest."""
        found = cast("Hooks", self._module("hooks")).events(payload, environ) if isinstance(payload, dict) else []
        if not any(event.typed for event in found):
            return found
        from cued.clients.prompts import vetted

        # A client that was started from another agent's shell got its prompt from that agent.
        if any(environ.get(other.shell_marker) for other in HARNESSES if other is not self):
            return [event._replace(typed=False) for event in found]
        return list(map(vetted, found))

    def respond(self, event: Event, reply: Reply) -> str:
        """What the hook prints. Empty when there is nothing to say."""
        return cast("Hooks", self._module("hooks")).respond(event, reply)

    def recognises(self, head: str) -> bool:
        return cast("Transcript", self._module("transcript")).recognises(head)

    def read_transcript(self, path: str, skipped: "Counter[str] | None" = None) -> Iterator[Event]:
        """A past session's events. Rows that were passed over are counted in `skipped`, as `broken` or `unknown`."""
        from collections import Counter

        from cued.clients.prompts import vetted

        reader = cast("Transcript", self._module("transcript"))
        return map(vetted, reader.read(path, Counter() if skipped is None else skipped))

    def replies(self, event: Event) -> list[str]:
        """The model's own recent messages, oldest first."""
        return cast("Transcript", self._module("transcript")).replies(event)

    def find_transcripts(self, root: str) -> list[str]:
        """The sessions that this user ran in a checkout or below it."""
        return cast("Transcript", self._module("transcript")).find(root)

    def _module(self, part: str) -> object:
        return importlib.import_module(f"{__name__}.{self.name.replace('-', '_')}.{part}")


HARNESSES = (
    Harness("claude-code", "Claude Code", "claude", "CLAUDECODE", "CLAUDE_CODE_SESSION_ID"),
    Harness("codex", "Codex", "codex", "CODEX_THREAD_ID", "CODEX_SESSION_ID"),
    Harness("gemini-cli", "Gemini CLI", "gemini", "GEMINI_CLI"),
    Harness("opencode", "OpenCode", "opencode", "OPENCODE"),
    Harness("hermes", "Hermes", "hermes", "HERMES_SESSION_ID", "HERMES_SESSION_ID"),
)
NAMES = tuple(harness.name for harness in HARNESSES)
# Agents that get no hooks, and the variable that marks the shell of each.
_OTHER_SHELLS = {"copilot": "COPILOT_AGENT_SESSION_ID", "cursor": "CURSOR_AGENT"}


def load(name: str) -> Harness:
    if name not in NAMES:
        raise CuedError(f"there is no client named {name!r}; choose from {', '.join(NAMES)}")
    return HARNESSES[NAMES.index(name)]


def shell_author(environ: Mapping[str, str]) -> "Author | None":
    """The agent whose shell this process runs in, or None at a person's own terminal."""
    from cued.notes.note import Author

    # One client started from another's shell inherits its variables. The outer one is most often the first listed.
    for harness in reversed(HARNESSES):
        session = environ.get(harness.session_variable, "")
        if session or environ.get(harness.shell_marker):
            return Author("agent", harness.name, session)
    return next((Author("agent", name) for name, marker in _OTHER_SHELLS.items() if environ.get(marker)), None)
