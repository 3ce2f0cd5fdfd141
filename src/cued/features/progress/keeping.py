"""Noting how a session finds the checkout, and how it leaves it."""

from functools import cache

from cued.features.progress.filing import file_journals, file_old_journals
from cued.features.progress.sightings import END, ENDED_TASKS, START, keep_tree
from cued.features.progress.tree import Tree, tree_now
from cued.recall.situation import Situation
from cued.workspace.lean.typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cued.features.progress.state import WorkState


def keep_start(state: "WorkState") -> None:
    if state.own_work is None:
        keep_tree(state.workspace, state.session, START, state.tree)
    if ended := {task.id: task.changes[-1].id for task in state.tasks if not task.is_open}:
        keep_tree(state.workspace, state.session, ENDED_TASKS, Tree("", ended))


def keep_end(situation: Situation) -> None:
    """Filing now only spares the next session the wait, but the tree can be seen as it was left only now."""
    workspace = situation.workspace
    tree = cache(lambda: tree_now(workspace))
    if situation.fold.works.last_turn_acted and situation.event.kind == "stop":
        keep_tree(workspace, situation.event.session, END, tree())
    file_journals(workspace, tree)
    if situation.event.kind == "session-end":  # nobody is waiting
        file_old_journals(workspace)
