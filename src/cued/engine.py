"""One event in, one reply out: the path that every client, and the Python API, goes through."""

import contextlib
import os
import sqlite3
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from cued.features.brief import observing as progress
from cued.features.capture import asking
from cued.features.search import PENDING_SEARCHES
from cued.notes.store import Store
from cued.recall.deliver import deliver, is_held_out
from cued.recall.matching import Moment
from cued.recall.moments import moments_of
from cued.recall.situation import Block, Situation
from cued.session import journal
from cued.session.describe import describe
from cued.session.ledger import Session
from cued.workspace.activity import Activity
from cued.workspace.config import Config, load_config
from cued.workspace.database import drop_caches, is_damage
from cued.workspace.errors import CuedError
from cued.workspace.events import Event, Reply
from cued.workspace.files import list_files, signature
from cued.workspace.paths import Workspace, find_workspace
from cued.workspace.text import count_tokens

if TYPE_CHECKING:
    from cued.features.guards import Ruling

# The model's own recent messages in an event's session. Reading them costs time, so they are fetched on demand.
Replies = Callable[[Event], Sequence[str]]

_OPENINGS = ("session-start", "post-compaction", "subagent-start")
_TURN_ENDS = ("stop", "subagent-stop", "prompt", "pre-compaction", "session-end")
_THOROUGH = ("session-start", "post-compaction", "prompt")


def workspace_of(event: Event) -> Workspace:
    """The checkout that an event is about: that of its file, which may be another worktree's, or else of its cwd."""
    if event.call and event.call.paths and event.call.action in ("read", "edit"):
        workspace = find_workspace(os.path.join(event.cwd, event.call.paths[0]))
        if workspace.is_set_up:
            return workspace
    return find_workspace(event.cwd)


def handle(workspace: Workspace, event: Event, replies: Replies = lambda event: ()) -> Reply:
    """Where cued was never set up, or its store was deleted, nothing happens and nothing is created."""
    if not workspace.is_set_up:
        return Reply()
    try:
        return _handle(workspace, event, replies)
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
    drop_caches(workspace)
    return _handle(workspace, event, replies)


def _handle(workspace: Workspace, event: Event, replies: Replies) -> Reply:
    config = load_config(workspace)
    session = Session(workspace, event.session, event.agent, event.time)
    store = Store(workspace)
    situation = Situation(workspace, config, event, _activity(workspace, config, event, session), session, store)
    # One look at the checkout serves the whole event, so that no file is parsed twice.
    has_files = event.call is None or situation.activity.reads or situation.activity.edits
    with store.checker.batch() if has_files else contextlib.nullcontext():
        return _answer(situation, replies)


def _answer(situation: Situation, replies: Replies) -> Reply:
    workspace, event, session = situation.workspace, situation.event, situation.session
    is_indexed = _catch_up(situation)
    ruling = _ruling(situation)
    if ruling and ruling.verdict == "block" and event.kind == "pre-tool":
        denial = journal.Delivery(ruling.key, ruling.verdict, "a guard blocked the call", count_tokens(ruling.reason))
        return _journalled(situation, Reply(deny=ruling.reason), (denial,))
    capture = asking.observe(situation, lambda: replies(event), lambda: _instructions(workspace))
    captured = capture.saved + _trails(situation)
    opening = _opening(situation, is_indexed)
    blocks = _blocks(situation, opening)
    reply = Reply(ask=capture.ask_at_stop, notice=capture.notice)
    if ruling and ruling.verdict in ("caution", "re-ground"):
        if event.kind != "stop":
            blocks.insert(0, Block(ruling.key, ruling.reason, ruling.verdict, "a guard spoke"))
        elif event.attended and session.charge(ruling.key, ruling.verdict):
            reply = reply._replace(notice=f"{reply.notice}\ncued: {ruling.reason.removeprefix('- ')}".strip())
    deliveries = capture.deliveries
    if event.accepts_context and event.kind not in ("stop", "subagent-stop", "summary", "session-end"):
        packed = deliver(
            situation, [*([Moment(opening, event.time)] if opening else []), *moments_of(situation)], blocks
        )
        reply = reply._replace(context="\n\n".join(filter(None, [packed.text, capture.ask_in_context])))
        deliveries += packed.deliveries
    return _journalled(situation, reply, deliveries, captured)


def _ruling(situation: Situation) -> "Ruling | None":
    """Reads and searches, which are most events, never concern the guards."""
    if situation.event.kind != "stop" and not (situation.activity.edits or situation.activity.invocations):
        return None
    from cued.features import guards

    return guards.judge(situation)


def _activity(workspace: Workspace, config: Config, event: Event, session: Session) -> Activity:
    call = event.call
    if call is None:
        return Activity()
    # Some clients report the folder that a command ended in, but its paths start from where it began.
    if call.id and ("cd " in call.command or "pushd " in call.command):
        if event.kind == "pre-tool":
            session.put(f"cwd:{call.id}", event.cwd)
        else:
            event = event._replace(cwd=session.get(f"cwd:{call.id}", event.cwd))
    return describe(event, workspace.root, config)


def _catch_up(situation: Situation) -> bool:
    """Take in what happened since the last event. False while some note files are still to be indexed."""
    workspace, config, event, activity, session, store = situation
    if event.kind == "post-compaction" or (event.kind == "session-start" and not event.resumed and session.delivered()):
        session.start_window()
    if os.path.isdir(workspace.outbox):
        _collect_outbox(store)
    is_indexed = store.sync(thorough=event.kind in _THOROUGH)
    if event.kind in _THOROUGH or (event.kind == "post-tool" and activity.edits_unknown_files):
        store.checker.refresh_moves(store, None)
    elif event.kind == "post-tool" and activity.edits:
        store.checker.refresh_moves(store, [path for path in activity.edits if not os.path.isabs(path)])
    elif activity.reads:
        store.checker.notice_reads(store, [read.path for read in activity.reads if not os.path.isabs(read.path)])
    if event.kind == "post-tool" and activity.invocations:
        from cued.recall.checks import record_seen_checks

        record_seen_checks(situation)
    if event.kind == "session-start":
        from cued.notes.indexing import drop_vanished_worktrees

        journal.trim(workspace, config.journal_megabytes)
        session.drop_old_sessions()
        drop_vanished_worktrees(store.index)
    return is_indexed


def _collect_outbox(store: Store) -> None:
    workspace = store.workspace
    if workspace.is_sandboxed:
        return
    if list_files(os.path.join(workspace.outbox, "notes"), ".md"):
        from cued.features.upkeep.forgetting import forget
        from cued.notes.evidence import was_typed
        from cued.notes.removal import collect_outbox

        for stored in collect_outbox(store, lambda note: was_typed(workspace, note.quote, note.session)):
            forget(store, stored)
    if list_files(os.path.join(workspace.outbox, "tasks"), ""):
        from cued.features.tasks import store as task_store

        task_store.collect_outbox(workspace)
    if list_files(os.path.join(workspace.outbox, "failures"), ".json"):
        from cued.features.failures.records import adopt_outbox

        adopt_outbox(workspace)


def _opening(situation: Situation, is_indexed: bool) -> str:
    """The event that opened this window, for as long as what is due at an opening has not gone out."""
    event, session = situation.event, situation.session
    waiting: str = session.get("opening", "")
    opening = event.kind if event.kind in _OPENINGS else waiting
    can_deliver = event.accepts_context and event.kind in (*_OPENINGS, "prompt", "pre-tool", "post-tool")
    still_waiting = "" if can_deliver and is_indexed else opening
    if still_waiting != waiting:
        session.put("opening", still_waiting)
    return opening if can_deliver else ""


def _blocks(situation: Situation, opening: str) -> list[Block]:
    event = situation.event
    blocks = []
    if opening and opening != event.kind:
        late = event._replace(kind=opening, call=None, text="")  # type: ignore[arg-type]
        blocks += progress.observe(situation._replace(event=late, activity=Activity()))
    return blocks + progress.observe(situation)


def _instructions(workspace: Workspace) -> list[str]:
    from cued.clients.instructions import instruction_files
    from cued.features.capture.passages import read_document

    texts = []
    for path in instruction_files(workspace):
        with contextlib.suppress(CuedError):  # a file that cannot be read was not loaded either
            texts.append(read_document(workspace.inside(path)))
    return texts


def _trails(situation: Situation) -> tuple[str, ...]:
    event, activity = situation.event, situation.activity
    has_searched = event.kind == "post-tool" and (activity.searches or (event.call and event.call.own))
    may_follow = event.kind in _TURN_ENDS or (event.kind == "post-tool" and (activity.reads or activity.edits))
    if has_searched or (may_follow and situation.session.get(PENDING_SEARCHES)):
        from cued.features.search import trails

        return trails.observe(situation)
    return ()


def _journalled(
    situation: Situation, reply: Reply, deliveries: tuple[journal.Delivery, ...], captured: tuple[str, ...] = ()
) -> Reply:
    workspace, _, event, activity, session, _ = situation
    entry = journal.entry_for(event, activity)._replace(
        window=session.window,
        root=workspace.root,
        deliveries=deliveries,
        injected_tokens=count_tokens(reply.context + reply.deny + reply.ask),
        captured=captured,
        held_out=is_held_out(situation),
    )
    seen = {read.path: signature(os.path.join(workspace.root, read.path)) for read in entry.activity.reads}
    journal.append(workspace, entry._replace(seen=tuple(seen.items())))
    for invocation in entry.activity.invocations:
        if invocation.words[0] == "cued":
            call = journal.Entry(event.time, "call", event.client, event.session, event.agent, entry.window, entry.root)
            journal.append(workspace, call._replace(text=" ".join(invocation.words[1:2])))
    return reply
