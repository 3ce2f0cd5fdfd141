"""Everything that is particular to one agent client.

Each client is a package with two modules, imported only when used, so that a hook pays for the first alone:

    hooks       events(payload, environ), respond(event, reply)
    transcript  recognises(head), read(path, skipped), replies(event), find(root)

Their settings files are described in `cued.install.layouts`. The gate passes through here, so imports wait.
"""

from cued.workspace.errors import CuedError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections import Counter
    from collections.abc import Iterator, Mapping

    from cued.clients.protocol import Hooks, Transcript
    from cued.notes.note import Author
    from cued.workspace.events import Event, Reply


class Harness:
    def __init__(self, name: str, title: str, program: str, shell_marker: str, session_variable: str = "") -> None:
        self.name, self.title, self.program = name, title, program
        self.shell_marker = shell_marker  # a variable that the client sets for the model's shell commands
        self.session_variable = session_variable
        self._package = f"{__name__}.{name.replace('-', '_')}"

    def events(self, payload: object, environ: "Mapping[str, str]") -> "list[Event]":
        """What a hook's payload says. Empty for one that is malformed, foreign or of no interest."""
        found = self._hooks.events(payload, environ) if isinstance(payload, dict) else []
        if not any(event.typed for event in found):
            return found
        from cued.clients.prompts import vetted

        # A client that was started from another agent's shell got its prompt from that agent.
        if any(environ.get(other.shell_marker) for other in HARNESSES if other is not self):
            return [event._replace(typed=False) for event in found]
        return list(map(vetted, found))

    def respond(self, event: "Event", reply: "Reply") -> str:
        """What the hook prints. Empty when there is nothing to say."""
        return self._hooks.respond(event, reply)

    def recognises(self, head: str) -> bool:
        return self._transcript.recognises(head)

    def read_transcript(self, path: str, skipped: "Counter[str] | None" = None) -> "Iterator[Event]":
        """A past session's events. Rows that were passed over are counted in `skipped`, as `broken` or `unknown`."""
        from collections import Counter

        from cued.clients.prompts import vetted
        from cued.clients.rows import named_if_unreadable

        return map(vetted, named_if_unreadable(path, self._transcript.read, Counter() if skipped is None else skipped))

    def replies(self, event: "Event") -> list[str]:
        """The model's own recent messages, oldest first."""
        return self._transcript.replies(event)

    def find_transcripts(self, root: str) -> list[str]:
        """The sessions that this user ran in a checkout or below it."""
        return self._transcript.find(root)

    @property
    def _hooks(self) -> "Hooks":
        return __import__(f"{self._package}.hooks", fromlist=["events"])

    @property
    def _transcript(self) -> "Transcript":
        return __import__(f"{self._package}.transcript", fromlist=["read"])


HARNESSES = (
    Harness("claude-code", "Claude Code", "claude", "CLAUDECODE", "CLAUDE_CODE_SESSION_ID"),
    Harness("codex", "Codex", "codex", "CODEX_THREAD_ID", "CODEX_SESSION_ID"),
    Harness("gemini-cli", "Gemini CLI", "gemini", "GEMINI_CLI"),
    Harness("opencode", "OpenCode", "opencode", "OPENCODE"),
    Harness("hermes", "Hermes", "hermes", "HERMES_SESSION_ID", "HERMES_SESSION_ID"),
    Harness("copilot", "Copilot CLI", "copilot", "COPILOT_AGENT_SESSION_ID", "COPILOT_AGENT_SESSION_ID"),
)
NAMES = tuple(harness.name for harness in HARNESSES)
# Agents that get no hooks, and the variable that marks the shell of each.
_OTHER_SHELLS = {"cursor": "CURSOR_AGENT"}


def load(name: str) -> Harness:
    if name not in NAMES:
        raise CuedError(f"there is no client named {name!r}; choose from {', '.join(NAMES)}")
    return HARNESSES[NAMES.index(name)]


def shell_author(environ: "Mapping[str, str]") -> "Author | None":
    """The agent whose shell this process runs in, or None at a person's own terminal."""
    from cued.notes.note import Author

    # One client started from another's shell inherits its variables. The outer one is most often the first listed.
    for harness in reversed(HARNESSES):
        session = environ.get(harness.session_variable, "")
        if session or environ.get(harness.shell_marker):
            return Author("agent", harness.name, session)
    return next((Author("agent", name) for name, marker in _OTHER_SHELLS.items() if environ.get(marker)), None)
