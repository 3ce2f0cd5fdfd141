"""What an adapter remembers between hooks, for a client whose payloads leave something out."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from cued.session.ledger import Session
from cued.workspace.database import drop_caches, is_damage
from cued.workspace.events import Event
from cued.workspace.paths import find_workspace

_LONGEST_WAIT = 0.5


@contextmanager
def kept(event: Event) -> Iterator[Session]:
    """The slots of the event's agent. Where cued was never set up they start empty and reach no disk."""
    workspace = find_workspace(event.cwd).with_time_limit(_LONGEST_WAIT)
    try:
        session = Session(workspace, event.session, event.agent, event.time)
        with closing(session.database):
            yield session
    except sqlite3.DatabaseError as error:
        if is_damage(error):  # the engine mends this too, but no event would get that far
            drop_caches(workspace)
        raise
