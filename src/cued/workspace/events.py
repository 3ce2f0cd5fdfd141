"""What a client told us, in terms that are the same for every client, live or from a transcript."""

from cued.workspace.lean.typing import Literal, NamedTuple  # these records are public, so they are the standard kind

EventKind = Literal[
    "session-start",
    "prompt",
    "pre-tool",
    "post-tool",
    "pre-compaction",
    "post-compaction",  # a new context window begins
    "summary",  # the text that a compaction produced
    "subagent-start",
    "subagent-stop",
    "stop",
    "session-end",
]
Action = Literal["read", "search", "edit", "run", "delegate", "other"]


class PlanStep(NamedTuple):
    """One line of a client's own plan or to-do list. A step with an `id` updates that step; others replace the list."""

    text: str  # may be empty in an update
    status: Literal["pending", "doing", "done", "dropped"] = "pending"
    id: str = ""


class ToolCall(NamedTuple):
    """One use of a tool. The result fields are set only once it has run."""

    action: Action
    id: str = ""
    paths: tuple[str, ...] = ()  # read, edited or searched; absolute, or relative to the event's cwd
    first_line: int = 1
    last_line: int | None = None  # inclusive; None reads to the end
    query: str = ""  # a search's pattern, or the task given to a subagent
    command: str = ""
    output: str = ""
    exit_code: int | None = None  # None when the client did not say, or the command has not finished
    failed: bool = False  # the tool itself failed, such as a read of a missing file
    own: bool = False  # a call to one of cued's MCP tools
    plan: tuple[PlanStep, ...] = ()  # what the call wrote to the client's plan


class Event(NamedTuple):
    """One thing that happened in an agent's session."""

    kind: EventKind
    client: str
    session: str
    cwd: str
    time: float
    agent: str = ""  # a subagent's id; empty for the main agent
    call: ToolCall | None = None
    text: str = ""  # the prompt, the summary, or the model's own reply at a stop
    typed: bool = False  # a person typed this prompt
    resumed: bool = False  # this session start continues a conversation that the model can still see
    attended: bool = False  # a person is watching, so a question at a stop replaces no answer
    continued: bool = False  # this stop ends a turn that a hook asked for
    accepts_context: bool = True  # text in the reply to this event reaches the model
    transcript: str = ""


class Reply(NamedTuple):
    """What cued has to say to an event. Every part may be empty, and usually is."""

    context: str = ""  # for the model; before a compaction, for the summariser
    deny: str = ""  # why a guard refuses the tool call
    ask: str = ""  # a question at a stop, which starts another turn
    notice: str = ""  # for the user alone

    @classmethod
    def joined(cls, replies: "list[Reply]") -> "Reply":
        return cls(*("\n\n".join(filter(None, part)) for part in zip(*replies, strict=True)))
