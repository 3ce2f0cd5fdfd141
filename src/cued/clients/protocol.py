"""The two modules of a client's package. Only the type checker reads this."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Protocol

from cued.clients.payloads import Fields
from cued.workspace.events import Event, Reply


class Hooks(Protocol):
    def events(self, payload: Fields, environ: Mapping[str, str]) -> list[Event]: ...

    def respond(self, event: Event, reply: Reply) -> str: ...


class Transcript(Protocol):
    def recognises(self, head: str) -> bool:
        """Whether a file that begins with `head` is this client's. The text may stop in mid-row."""

    def read(self, path: str, skipped: Counter[str]) -> Iterator[Event]:
        """Events in order of time. A tool call is one `post-tool` event, with the cwd in which it began."""

    def replies(self, event: Event) -> list[str]: ...

    def find(self, root: str) -> list[str]: ...
