"""What a scripted model does, in terms that every client's driver understands.

    read = Read("src/app.py")
    run = claude.run("Fix it", read, Shell("pytest"), Say("Done."))
    assert "my note" in run.after(read)

Steps are told apart by identity, so keep a name for each one that you ask about.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

step = dataclass(frozen=True, eq=False)


@step
class Say:
    """Text, which ends the turn."""

    text: str = "Done."


@step
class Read:
    path: str  # from the project's root


@step
class Edit:
    """Replaces a whole line's text. Some clients refuse to edit a file that was not read."""

    path: str
    old: str
    new: str


@step
class Shell:
    command: str


@step
class Plan:
    """Writes two steps to the client's own to-do list."""

    done: str
    doing: str

    def items(self, key, **more):
        steps = ((self.done, "completed"), (self.doing, "in_progress"))
        return [{key: text, "status": status, **more} for text, status in steps]


@step
class Mcp:
    """A call to one of cued's MCP tools."""

    tool: str
    arguments: dict = field(default_factory=dict)


@step
class Tool:
    """Any tool, by the client's own name for it."""

    name: str
    arguments: dict = field(default_factory=dict)


@step
class Aloud:
    """Text and a tool call in one reply."""

    text: str
    step: object


@step
class Compact:
    """Fills the context window, so that the client compacts it. Needs a few steps before it."""

    summary: str = "The work so far is summarised."


@step
class Subagent:
    """A subagent that the parent waits for. Its last step is a Say."""

    task: str
    steps: tuple


@step
class Do:
    """Something that happens outside the client, between two steps."""

    action: Callable[[], object]


@step
class Kill:
    """The client dies at once, with no chance to run a hook."""


@dataclass
class Run:
    """What the model was sent, each request as one searchable text, and how the client ended."""

    requests: list = field(default_factory=list)
    bodies: list = field(default_factory=list)
    asked: dict = field(default_factory=dict)  # by step: the requests that its replies answered
    followed: dict = field(default_factory=dict)  # by step: the same agent's next request
    status: int | None = None
    stdout: str = ""
    stderr: str = ""

    @property
    def first(self):
        return self.requests[0]

    def before(self, step):
        """All that the model could see when it took a step."""
        assert step in self.asked, f"the client never reached {step}\n{self.stdout}\n{self.stderr}"
        return self.asked[step][0]

    def after(self, step):
        """All that the model could see once a step was done."""
        assert step in self.followed, f"no request followed {step}\n{self.stdout}\n{self.stderr}"
        return self.followed[step]


def heading_of(claim, request):
    """What stands before the latest delivery of a claim: the note's id, state, origin and place."""
    assert claim in request
    return request[: request.rindex(claim)].rpartition("- [")[2]
