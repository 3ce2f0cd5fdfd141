"""One event in, one reply out: the path that every client, and the Python API, goes through."""

import contextlib
import os
from collections.abc import Callable

from cued.features.waking import Waking, finish_backlog
from cued.recall.catching_up import catch_up, opening_due
from cued.recall.deliver import deliver
from cued.recall.situation import Replies, Said, Situation
from cued.session.recording import activity_of, record, record_reply, without_private_words
from cued.session.watch import TRIES_AT_ANY_EVENT
from cued.workspace.config import load_config
from cued.workspace.database import drop_damaged, is_damage
from cued.workspace.errors import CuedError
from cued.workspace.events import Event, Reply
from cued.workspace.lean import sqlite3
from cued.workspace.lean.typing import TypeVar
from cued.workspace.paths import Workspace, find_workspace
from cued.workspace.privacy import is_off

_Result = TypeVar("_Result")
# Work that is too long for a share of a hook's time gets all of it at these. After that it waits for a command.
_PAUSES = ("session-start", "stop", "session-end")
_TRIES_AT_A_PAUSE = 10
_END_OF_A_PROMPT = 20_000  # characters; what lies between the two ends was pasted, and no feature looks at it


def workspace_of(event: Event) -> Workspace:
    """The checkout that an event is about: that of its file, which may be another worktree's, or else of its cwd."""
    if event.call and event.call.paths and event.call.action in ("read", "edit"):
        workspace = find_workspace(os.path.join(event.cwd, event.call.paths[0]))
        if workspace.is_set_up:
            return workspace
    return find_workspace(event.cwd)


def handle(
    workspace: Workspace,
    event: Event,
    replies: Replies = lambda event: (),
    when_ready: Callable[[Reply], None] = lambda reply: None,
) -> Reply:
    """`when_ready` gets the reply as soon as there is one, for a caller that may not be able to wait for the rest.

    Where cued was never set up, or its store was deleted, nothing happens and nothing is created.
    """
    if not workspace.is_set_up or (is_off() and event.kind != "pre-tool"):
        return Reply()
    config = load_config(workspace)
    event, activity = activity_of(workspace, config, event)
    situation = Situation(workspace, config, event, activity, replies)
    if event.kind == "pre-tool" and (reply := _refusal(situation, when_ready)):
        return reply
    if is_off():
        return Reply()
    situation.event, situation.activity = without_private_words(workspace, config, event, activity)
    return _answer(situation, when_ready)


def _refusal(situation: Situation, when_ready: Callable[[Reply], None]) -> Reply | None:
    from cued.recall.guarding import denial

    if not (refusal := _mending(situation, denial)):
        return None
    when_ready(reply := Reply(deny=refusal.text))
    with contextlib.suppress(OSError, CuedError):  # a denial holds even if it cannot be recorded
        entry = record(situation.workspace, situation.config, situation.event, situation.activity)
        record_reply(situation.workspace, entry, reply, (refusal.delivery,))
    return reply


def _answer(situation: Situation, when_ready: Callable[[Reply], None]) -> Reply:
    workspace, config, event = situation.workspace, situation.config, situation.event
    waking = Waking(situation)
    # A tool call is waiting for its own file; at any other event, what is left over may be what it needs.
    notice = "" if event.call else finish_backlog(workspace, config, 0.4, TRIES_AT_ANY_EVENT)
    with waking.must_finish():
        entry = record(workspace, config, event, situation.activity, waking.head)
        if event.kind in ("prompt", "subagent-start") and len(event.text) > 2 * _END_OF_A_PROMPT:
            situation.event = event._replace(text=f"{event.text[:_END_OF_A_PROMPT]}\n{event.text[-_END_OF_A_PROMPT:]}")
        said, context = _mending(situation, lambda situation: _consider(situation, waking))
    reply = Reply(context, notice="\n".join(filter(None, [notice, said.notice])))
    if said.ask:
        reply = Reply.joined([reply, Reply(ask=said.ask) if event.kind == "stop" else Reply(said.ask)])
    when_ready(reply)
    record_reply(workspace, entry._replace(window=situation.ledger.window, captured=said.saved), reply, said.deliveries)
    waking.leave_watch()
    if event.call:
        notice = finish_backlog(workspace, config, 0.6, TRIES_AT_ANY_EVENT)
    else:
        notice = finish_backlog(workspace, config, 1, _TRIES_AT_A_PAUSE) if event.kind in _PAUSES else ""
    return Reply.joined([reply, Reply(notice=notice)]) if notice else reply


def _consider(situation: Situation, waking: Waking) -> tuple[Said, str]:
    """What the features said, with every delivery, and the packed text for the model."""
    has_files = situation.event.call is None or situation.activity.reads or situation.activity.edits
    # One look at the checkout serves the whole event, so that no file is parsed twice.
    with situation.store.checker.batch() if has_files else contextlib.nullcontext():
        is_indexed = catch_up(situation)
        situation.opening, is_waiting = opening_due(situation, is_indexed)
        said = waking.wake(is_settled=is_indexed and not is_waiting)
        packed = deliver(situation, said.blocks)
    return said._replace(deliveries=said.deliveries + packed.deliveries), packed.text


def _mending(situation: Situation, work: Callable[[Situation], _Result]) -> _Result:
    """A damaged database is dropped, and the work done again."""
    try:
        return work(situation)
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
    drop_damaged(situation.workspace)
    situation.reopen()
    return work(situation)
