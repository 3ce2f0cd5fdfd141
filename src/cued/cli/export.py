"""`cued export`."""

import json

from cued.cli.common import Json, notes_here, tell
from cued.notes.exchange import exported
from cued.notes.judged import judge_all
from cued.notes.note import AUTOMATIC_KINDS, KINDS


def command(as_json: Json = False) -> None:
    """Print every note as JSON Lines, which `cued import` reads back with nothing lost.

    Example: `cued export > notes.jsonl`
    """
    store = notes_here()
    notes = store.all(KINDS + AUTOMATIC_KINDS)
    for judged in judge_all(store, notes):
        print(json.dumps(exported(judged), ensure_ascii=False))
    if not notes:
        tell("There are no notes to export.")
