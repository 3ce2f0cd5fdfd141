"""One event with everything around it, as the engine hands it to each feature."""

from typing import NamedTuple

from cued.notes.store import Store
from cued.session.ledger import Session
from cued.workspace.activity import Activity
from cued.workspace.config import Config
from cued.workspace.events import Event
from cued.workspace.paths import Workspace


class Situation(NamedTuple):
    workspace: Workspace
    config: Config
    event: Event
    activity: Activity  # empty unless the event is a tool call; before the call, what it is about to do
    session: Session
    store: Store


class Block(NamedTuple):
    """Something other than a note that a feature wants the model to read.

    It comes whole or not at all, out of the event's budget, and once per window for each `key` and `state`.
    """

    key: str
    text: str  # every stored or foreign part has been through `one_line`
    state: str = ""
    reason: str = ""  # for the journal
