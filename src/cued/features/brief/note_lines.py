"""Notes that bear on the work in hand: its decisions, and those whose code the work has changed."""

from collections.abc import Sequence

from cued.features.progress.state import WorkState
from cued.features.tasks.task import Task
from cued.notes.judged import WITHDRAWN, JudgedNote, judge
from cued.notes.store import Store
from cued.recall.choosing import ledger_state
from cued.recall.render import render_note
from cued.recall.situation import Block
from cued.workspace.terms import query_terms
from cued.workspace.text import timestamp

_MOST_DECISIONS = 4
_MOST_LOADED = 60
_TIME_RESERVE = 0.7  # seconds


def files_in_play(state: WorkState, tasks: Sequence[Task]) -> list[str]:
    named = [path for task in tasks for path in task.texts("files")]
    return list(dict.fromkeys([*(path for each in state.handoffs for path in reversed(each.work.edits)), *named]))


def decisions(store: Store, state: WorkState, tasks: Sequence[Task]) -> list[JudgedNote]:
    """Those made for the tasks, about their files, in their sessions, or in the words of their goals. Latest first."""
    known = store.index.triggered("kind", ["decision"])
    if not known:
        return []
    linked = {note_id for task in tasks for note_id in task.texts("decisions")}
    linked.update(store.index.triggered("anchor", files_in_play(state, tasks)))
    sessions = {each.work.session for each in state.handoffs}.union(*(task.sessions for task in tasks))
    words = set(
        query_terms(" ".join([*(task.goal for task in tasks if task.is_open), *(h.work.goal for h in state.handoffs)]))
    )
    began = timestamp(min(task.created for task in tasks)) if tasks else "never"
    likely = set(linked)
    if len(known) > _MOST_LOADED and words:
        likely.update(passage.note_id for passage, _, _ in store.index.matching(sorted(words), _MOST_LOADED))
    loaded = store.load(sorted(known, key=lambda note_id: note_id not in likely)[:_MOST_LOADED])
    relevant = [
        stored
        for stored in sorted(loaded, key=lambda stored: stored.note.created, reverse=True)
        if stored.note.id in linked
        or stored.note.session in sessions
        or (stored.trusted and not stored.note.anchors and stored.note.created >= began)
        or len(words.intersection(query_terms(stored.note.text))) >= min(2, max(len(words), 1))
    ]
    judged_notes = [judge(store, stored) for stored in relevant[: 2 * _MOST_DECISIONS] if _has_time(store)]
    return [judged for judged in judged_notes if judged.state not in (*WITHDRAWN, "other-branch")][:_MOST_DECISIONS]


def decision_block(judged: JudgedNote) -> Block:
    """Under the note's own key, so that a cue does not deliver it a second time."""
    text = render_note(judged).replace("] ", "] Decision: ", 1)
    return Block(judged.stored.note.id, text, ledger_state(judged), "a decision that bears on the work in hand")


def _has_time(store: Store) -> bool:
    return store.workspace.time_left() > _TIME_RESERVE
