"""Who is calling an MCP tool, and from where. A server outlives the folder and the session in which it was started."""

import os
import time
from collections.abc import Mapping

from cued.clients import shell_author
from cued.clients.kept import kept
from cued.clients.payloads import paths, text
from cued.notes.note import Author
from cued.workspace.events import Event
from cued.workspace.tuples import NamedTuple

_CALL_IDS = ("claudecode/toolUseId", "callId")


class McpCaller(NamedTuple):
    client: str = ""
    session: str = ""
    cwd: str = ""

    @property
    def author(self) -> Author:
        return Author("agent", self.client, self.session)


def announce(event: Event) -> None:
    """The hook before one of cued's own tools knows both, and leaves them under the call's id."""
    if event.call and event.call.id:
        with kept(event._replace(session=event.call.id)) as memory:
            memory.save(McpCaller(event.client, event.session, event.cwd))


def caller_of(meta: Mapping[str, object]) -> McpCaller:
    """`meta` is what the client sent with the call. Without hooks, it or the server's environment must do."""
    folder = os.getcwd()
    if call_id := "".join(text(meta.get(key)) for key in _CALL_IDS):
        with kept(Event("pre-tool", "", call_id, folder, time.time())) as memory:
            announced = memory.load(McpCaller)
        if os.path.isdir(announced.cwd):
            return announced
    if "x-codex-turn-metadata" in meta:
        return McpCaller("codex", "".join(paths(meta.get("sessionId"))), folder)
    author = shell_author(os.environ) or Author("agent", "mcp")
    return McpCaller(author.client, author.session, folder)
