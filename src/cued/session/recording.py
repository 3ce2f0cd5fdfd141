"""Putting an event in the journal before any slow work, and cued's reply to it afterwards."""

import binascii
import os

from cued.session import journal
from cued.session.describe import describe
from cued.session.journal import Delivery, Entry
from cued.workspace.activity import Activity
from cued.workspace.config import Config
from cued.workspace.events import Event, Reply
from cued.workspace.files import file_name_for, signature
from cued.workspace.git import Head
from cued.workspace.paths import Workspace
from cued.workspace.privacy import HUSH_FOLDER
from cued.workspace.text import count_tokens

_RECENT_BYTES = 64_000
_MOST_SEEN = 100
_NOWHERE = Head()


def activity_of(workspace: Workspace, config: Config, event: Event) -> tuple[Event, Activity]:
    """What the event's call does. Some clients report the folder that a command ended in, which is put right here."""
    call = event.call
    if call is None:
        return event, Activity()
    if event.kind == "post-tool" and call.id and journal.may_change_folder(call.command):
        recent = journal.read_entries(journal.session_file(workspace, event.session), _RECENT_BYTES)
        began_in = [
            entry.cwd for entry in recent if entry.cwd and (entry.call_id, entry.agent) == (call.id, event.agent)
        ]
        event = event._replace(cwd=began_in[-1]) if began_in else event
    return event, describe(event, workspace.root, config)


def without_private_words(
    workspace: Workspace, config: Config, event: Event, activity: Activity
) -> tuple[Event, Activity]:
    """Nearly every session has none, and is spared the import."""
    marks = workspace.in_store(HUSH_FOLDER, file_name_for(event.session))
    may_quote_ignored = event.kind in ("stop", "subagent-stop") and config.ignored_paths
    if not ((event.kind == "prompt" and "<" in event.text) or may_quote_ignored or os.path.exists(marks)):
        return event, activity
    from cued.session.hushing import hushed

    return hushed(workspace, config, event, activity)


def record(workspace: Workspace, config: Config, event: Event, activity: Activity, head: Head = _NOWHERE) -> Entry:
    entry = journal.entry_for(event, activity)
    if event.call and (entry.activity.searches or (event.call.own and event.kind == "post-tool")):
        from cued.session.hits import hits_in, own_query

        entry = entry._replace(hits=hits_in(event.call.output, activity, workspace.root, event.cwd))
        entry = entry._replace(text=own_query(event.call.output)) if event.call.own else entry
    used = [*(read.path for read in entry.activity.reads), *entry.activity.edits, *(path for path, _ in entry.hits)]
    seen = {path: signature(os.path.join(workspace.root, path)) for path in used[:_MOST_SEEN]}
    entry = entry._replace(root=workspace.root, branch=head.branch, commit=head.commit, seen=tuple(seen.items()))
    entry = entry._replace(held_out=is_held_out(config, event.session))
    journal.append(workspace, entry)
    for invocation in entry.activity.invocations:
        if invocation.words[0] == "cued":
            call = Entry(event.time, "call", event.client, event.session, event.agent, root=entry.root)
            journal.append(workspace, call._replace(text=" ".join(invocation.words[1:2])))
    return entry


def record_reply(workspace: Workspace, entry: Entry, reply: Reply, deliveries: tuple[Delivery, ...]) -> None:
    """`entry` is the event's, with its window and what it captured. Most events get no reply, and no line for it."""
    if deliveries or entry.captured or reply.context or (entry.opens_window and entry.window):
        line = Entry(entry.time, journal.REPLY, entry.client, entry.session, entry.agent, entry.window, text=entry.kind)
        tokens = count_tokens(reply.context + reply.deny + reply.ask)
        journal.append(workspace, line._replace(deliveries=deliveries, injected_tokens=tokens, captured=entry.captured))


def is_held_out(config: Config, session: str) -> bool:
    """The same for every event of a session, with nothing to store."""
    return binascii.crc32(session.encode("utf-8", "replace")) < config.holdout * 2**32
