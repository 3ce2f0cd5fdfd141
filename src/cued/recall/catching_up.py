"""Taking in what has happened since the last event: to the note files, to the code, and to the context window."""

import os

from cued.notes.cues import WINDOW_EVENTS
from cued.recall.situation import Situation


def catch_up(situation: Situation) -> bool:
    """False while some note files are still to be indexed."""
    event, activity, store = situation.event, situation.activity, situation.store
    edits = [path for path in activity.edits if not os.path.isabs(path)]
    reads = [read.path for read in activity.reads if not os.path.isabs(read.path)]
    is_indexed = store.sync(thorough=False, first=reads + edits)
    # "Yes" and "go on" bring no note, so they need not wait for a look around.
    has_topic = event.kind == "prompt" and _has_topic(event.text)
    is_thorough = has_topic or event.kind == "session-start"
    if has_topic and event.accepts_context and store.index.passage_count():
        from cued.recall.similarity import expect

        expect(situation.config, event.text)
    if is_thorough:
        store.sweep()
    if is_thorough or (event.kind == "post-tool" and activity.edits_unknown_files):
        store.checker.refresh_moves(store, None)
    elif event.kind == "post-tool" and edits:
        store.checker.refresh_moves(store, edits)
    elif event.kind == "post-tool" and reads:
        store.checker.notice_reads(store, reads)
    if event.kind == "session-start" and is_indexed:
        store.checker.collect(store)
    return is_indexed


def opening_due(situation: Situation, is_indexed: bool) -> tuple[str, bool]:
    """The event that opened this window, if what is due at an opening can go out now; and whether some still waits."""
    event, ledger = situation.event, situation.ledger
    if event.kind == "post-compaction" or (event.kind == "session-start" and not event.resumed and ledger.delivered()):
        ledger.start_window()
    opening = event.kind if event.kind in WINDOW_EVENTS else ledger.opening
    can_deliver = event.accepts_context and event.kind in (*WINDOW_EVENTS, "prompt", "pre-tool", "post-tool")
    ledger.set_opening("" if can_deliver and is_indexed else opening)
    return opening if can_deliver else "", bool(ledger.opening)


def _has_topic(prompt: str) -> bool:
    from cued.recall.lexical import topic_words

    return bool(topic_words(prompt[:2000]))
