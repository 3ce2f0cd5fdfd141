"""The note record."""

from cued.code.anchors import Anchor
from cued.workspace.lean import typing
from cued.workspace.tuples import NamedTuple

KINDS = ("finding", "gotcha", "decision", "reference", "directive")
CONCLUSION = "conclusion"
# What cued keeps by itself: what an agent answered, where a search led, and how a task ended.
AUTOMATIC_KINDS = (CONCLUSION, "trail", "episode")
EVENTS = (
    "session-start",
    "prompt",
    "read",
    "pre-edit",
    "pre-run",
    "failure",
    "pre-compaction",
    "post-compaction",
    "subagent-start",
)
DEFAULT_EVIDENCE = {"user": "user-said", "agent": "agent-claimed", "cued": "observed"}
# From the strongest to the weakest.
EVIDENCE = ("user-said", "validated", "observed", "agent-claimed", "unknown", "contradicted")
GUARDS = ("caution", "block")


class Cue(typing.NamedTuple):  # public, so of the standard kind
    """When a note fires. Every condition that is set must hold."""

    path: str = ""
    symbol: str = ""
    command: str = ""
    semantic: str = ""
    event: str = ""
    unless: str = ""
    not_before: str = ""
    cooldown: str = ""


class Note(NamedTuple):
    text: str
    id: str = ""
    kind: str = "finding"
    anchors: tuple[Anchor, ...] = ()
    depends: tuple[Anchor, ...] = ()
    cues: tuple[Cue, ...] = ()
    verify: str = ""
    guard: str = ""
    evidence: str = "unknown"
    quote: str = ""  # the user's own words, where the text is someone's paraphrase
    by: str = "agent"  # user, agent or cued
    created: str = ""
    client: str = ""
    session: str = ""
    source: str = ""  # how it was captured, or the file that it was imported from
    loaded_by: tuple[str, ...] = ()  # the clients that read `source` by themselves
    cost_calls: int = 0
    cost_tokens: int = 0
    supersedes: tuple[str, ...] = ()
    revoked: str = ""  # the reason
    revoked_on: str = ""
    question: str = ""  # what a conclusion answers
    passages: tuple[str, ...] = ()  # for each paragraph of a conclusion, which of the anchors it rests on


class Author(NamedTuple):
    """Who is asking for a change."""

    by: str = "agent"
    client: str = ""
    session: str = ""
