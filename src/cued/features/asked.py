"""What `recall` answers, on the command line, over MCP and in the API: earlier conclusions, and then notes."""

from cued.features.conclusions.explaining import offered_for
from cued.notes.judged import JudgedNote, judge
from cued.notes.store import Store
from cued.recall.asked import recall
from cued.recall.packing import Packer
from cued.recall.render import render_note
from cued.recall.situation import Block
from cued.workspace.config import Config


def recalled(store: Store, config: Config, query: str, limit: int = 10) -> list[tuple[JudgedNote, str]]:
    """Each with its text as a model should read it."""
    offered = offered_for(store, config, query)
    found = [(judge(store, stored), offered[stored.note.id]) for stored in store.load(offered)]
    return (found + [(each, render_note(each)) for each in recall(store, config, query, limit)])[:limit]


def recalled_text(store: Store, config: Config, query: str) -> str:
    """As much as fits the budget of a window. Empty if nothing bears on the query."""
    packer = Packer(config.window_budget, None)
    for judged, text in recalled(store, config, query):
        packer.offer(Block(judged.stored.note.id, text), is_note=True)
    return packer.packed().text
