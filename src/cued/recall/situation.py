"""One event with everything around it, as the engine hands it to each feature, and what a feature answers."""

from collections.abc import Callable, Sequence
from functools import cached_property

from cued.notes.store import Store
from cued.session.journal import Delivery
from cued.session.ledger import Ledger
from cued.workspace.activity import Activity
from cued.workspace.config import Config
from cued.workspace.events import Event
from cued.workspace.lean.typing import TYPE_CHECKING
from cued.workspace.paths import Workspace
from cued.workspace.tuples import NamedTuple

if TYPE_CHECKING:
    from cued.session.fold import Fold
    from cued.session.turns import Agent

# The model's own recent messages in an event's session. Reading them costs time, so they are fetched on demand.
Replies = Callable[[Event], Sequence[str]]


class Situation:
    """Each costly part is opened when it is first used. Whoever has one already may assign it."""

    def __init__(
        self,
        workspace: Workspace,
        config: Config,
        event: Event,
        activity: Activity,
        replies: Replies = lambda event: (),
    ) -> None:
        self.workspace = workspace
        self.config = config
        self.event = event
        self.activity = activity  # empty unless the event is a tool call; before the call, what it is about to do
        self.replies = replies
        self.opening = ""  # the event that opened this window, if what is due at an opening goes out now
        self.is_late = False  # an earlier hook was cut off: nothing said reaches anyone, and files may have changed

    @cached_property
    def store(self) -> Store:
        return Store(self.workspace)

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.workspace, self.event.session, self.event.agent, self.event.time)

    @cached_property
    def fold(self) -> "Fold":
        """What is known of the session, up to and with this event."""
        from cued.session.fold import fold_of, fold_until

        return fold_until(self.workspace, self.event) if self.is_late else fold_of(self.workspace, self.event.session)

    def reopen(self) -> None:
        for name in ("store", "ledger"):
            vars(self).pop(name, None)

    @property
    def agent(self) -> "Agent":
        return self.fold.agent(self.event.agent)

    @property
    def has_edited(self) -> bool:
        return self.event.kind == "post-tool" and bool(self.activity.edits or self.activity.edits_unknown_files)


class Block(NamedTuple):
    """Something other than a cued note that a feature wants the model to read.

    It comes whole or not at all, out of the event's budget, and once per window for each `key` and `state`.
    """

    key: str
    text: str  # every stored or foreign part has been through `one_line`
    state: str = ""
    reason: str = ""  # for the journal
    is_long: bool = False  # like a brief, it gives its event the budget of a window, so that it crowds out no note


class Packed(NamedTuple):
    """The text for the model, and the fate of each thing that was offered for it."""

    text: str = ""
    deliveries: tuple[Delivery, ...] = ()


class Said(NamedTuple):
    """A feature's answer to an event."""

    blocks: Sequence[Block] = ()
    ask: str = ""  # at a stop it starts another turn; otherwise it follows the blocks, outside their budget
    notice: str = ""  # for the user alone
    saved: tuple[str, ...] = ()  # ids of the notes that it wrote
    deliveries: tuple[Delivery, ...] = ()  # for the journal, beside those of the blocks
    # The signals on which it has nothing to do, until it is next woken or the tasks, failures, settings or HEAD change.
    # This is what lets the gate answer an event without the engine.
    sleeps_on: str | None = ""  # None leaves it, and the words, as they were
    # It is woken all the same before a command that has one of these words, or that may edit or is risky, and around an
    # edit of a file with one of them as its extension, such as ".py".
    waking_words: tuple[str, ...] = ()
