"""A recorded session, as the steps at which Claude Code would have run a hook."""

from typing import Any, NamedTuple

# Stands for the checkout in every path and text of a session, wherever it was on its author's machine.
ROOT = "/recorded/checkout"
DELEGATING_TOOLS = ("Agent", "Task")
EDITING_TOOLS = ("Edit", "MultiEdit", "Write")


class Step(NamedTuple):
    hook: str  # Claude Code's name for the event, or `Said` for the model's words in mid-turn
    time: float
    cwd: str = ROOT
    branch: str = ""
    agent: str = ""  # a subagent's id
    text: str = ""  # a prompt, answer, report or summary; a subagent's task at its start; a session start's source
    tool: str = ""
    call: str = ""  # the tool call's id; at a subagent's start and stop, that of the delegation
    arguments: dict[str, Any] = {}  # noqa: RUF012 - never changed
    output: str = ""  # what the model was shown; after a failed command it starts with `Exit code N`
    response: Any = None  # the result as a hook gets it
    commit: str = ""  # a commit that was made just before this step

    @property
    def is_result(self) -> bool:
        return self.hook in ("PostToolUse", "PostToolUseFailure")

    @property
    def command(self) -> str:
        return str(self.arguments.get("command", "")) if self.tool == "Bash" else ""

    @property
    def path(self) -> str:
        """The file that was read or edited, relative to the checkout if it is inside."""
        return str(self.arguments.get("file_path", "")).removeprefix(ROOT + "/")


class RecordedSession(NamedTuple):
    id: str
    base: str  # the commit that it began on
    steps: list[Step]
    is_unseen: bool = False

    @property
    def prompts(self) -> list[Step]:
        return [step for step in self.steps if step.hook == "UserPromptSubmit"]

    @property
    def answers(self) -> list[Step]:
        """The final answers of turns, and the reports of subagents."""
        return [step for step in self.steps if step.hook in ("Stop", "SubagentStop")]

    @property
    def commands(self) -> list[Step]:
        """Shell commands with their output."""
        return [step for step in self.steps if step.is_result and step.command]
