"""The public Python API, for people who write their own agent loop."""

import contextlib
import os
import time
import uuid
from collections.abc import Sequence
from typing import NamedTuple

from cued import clients, engine
from cued.features.asked import recalled
from cued.notes.note import Author, Cue, Note
from cued.notes.saving import anchor_from, save
from cued.notes.store import open_store
from cued.workspace.config import load_config
from cued.workspace.database import closing_caches
from cued.workspace.errors import CuedError
from cued.workspace.events import Event, EventKind, Reply, ToolCall
from cued.workspace.faults import report_fault
from cued.workspace.paths import Workspace, find_workspace

_SECONDS_PER_EVENT = 1.7


class Recalled(NamedTuple):
    """A note, with its state against the code as it is now."""

    id: str
    text: str
    kind: str
    state: str
    evidence: str
    line: str  # as a model should read it, with any caveat first


class Memory:
    """One agent's session with the memory of the repository that holds `path`.

    The methods that report events never raise: on any fault they return nothing to inject, and `cued doctor` shows it.
    """

    def __init__(
        self, path: str | os.PathLike[str] = ".", *, client: str = "python", session: str = "", agent: str = ""
    ) -> None:
        self.path = os.path.abspath(path)
        self.client = client
        self.session = session or str(uuid.uuid4())
        self.agent = agent
        self._has_started = False

    def prefetch(self, prompt: str) -> str:
        """The block to put before the model with this prompt, or "". The first one opens the session."""
        replies = [] if self._has_started else [self._start()]
        replies.append(self.handle(self._event("prompt")._replace(text=prompt, typed=not self.agent)))
        return Reply.joined(replies).context

    def before_tool(self, call: ToolCall) -> Reply:
        """If `deny` is set, a guard of the user's refuses the call. Otherwise add `context` to the call's result."""
        return self.handle(self._event("pre-tool")._replace(call=call))

    def after_tool(self, call: ToolCall) -> str:
        """Report a call with its output and exit code. Returns the block to add to its result, or ""."""
        return self.handle(self._event("post-tool")._replace(call=call)).context

    def compacted(self) -> str:
        """Report that earlier messages were dropped or summarised. Returns the block to open the new window with."""
        return self.handle(self._event("post-compaction")).context

    def finish(self, reply: str = "") -> None:
        """Report the end of a turn, with the model's own final message."""
        self.handle(self._event("subagent-stop" if self.agent else "stop")._replace(text=reply))

    @closing_caches()
    def handle(self, event: Event) -> Reply:
        """Report any event. Where cued was never set up, this does nothing."""
        try:
            if event.call and isinstance(event.call.paths, str):
                event = event._replace(call=event.call._replace(paths=(event.call.paths,)))
            workspace = engine.workspace_of(event).with_time_limit(_SECONDS_PER_EVENT)
            if event.client in clients.NAMES:
                return engine.handle(workspace, event, clients.load(event.client).replies)
            return engine.handle(workspace, event)
        except Exception as error:  # noqa: BLE001 - the agent must work as it would without cued
            with contextlib.suppress(Exception):
                return Reply(notice=report_fault(find_workspace(self.path), self.session, error))
            return Reply()

    @closing_caches()
    def remember(
        self,
        text: str,
        *,
        kind: str = "finding",
        anchors: Sequence[str] = (),
        cues: Sequence[Cue] = (),
        verify: str = "",
        quote: str = "",
        supersedes: str = "",
    ) -> str:
        """Save the agent's note, and return its id. Raises CuedError if it is refused."""
        workspace = self._workspace()
        refs = [anchors] if isinstance(anchors, str) else anchors
        draft = Note(text, kind=kind, cues=tuple(cues), verify=verify, quote=quote)._replace(
            anchors=tuple(anchor_from(workspace, self.path, ref) for ref in refs),
            supersedes=(supersedes,) if supersedes else (),
        )
        author = Author("agent", self.client, self.session)
        return save(open_store(workspace), load_config(workspace), draft, author).note.id

    @closing_caches()
    def recall(self, query: str, limit: int = 10) -> list[Recalled]:
        """The notes that bear on a question, path or symbol, the best first."""
        workspace = self._workspace()
        found = recalled(open_store(workspace), load_config(workspace), query, limit)
        return [
            Recalled(each.stored.note.id, each.stored.note.text, each.stored.note.kind, each.state, each.evidence, line)
            for each, line in found
        ]

    def _workspace(self) -> Workspace:
        if not os.path.isdir(self.path):
            raise CuedError(f"there is no folder {self.path}; give Memory the path of the repository")
        return find_workspace(self.path)

    def _start(self) -> Reply:
        self._has_started = True
        # A fresh clone with shared notes works at once, since a program that calls this has chosen cued.
        with contextlib.suppress(Exception):
            if os.path.isdir((workspace := find_workspace(self.path)).shared):
                workspace.set_up()
        return self.handle(self._event("subagent-start" if self.agent else "session-start"))

    def _event(self, kind: EventKind) -> Event:
        return Event(kind, self.client, self.session, self.path, time.time(), self.agent)
