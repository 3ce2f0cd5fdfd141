"""Why a note would or would not fire, by the same matching that hooks use."""

import re
from collections.abc import Sequence

from cued.notes.cues import OWN_TEXT, effective_cues
from cued.notes.judged import JudgedNote
from cued.notes.note import Cue
from cued.notes.store import Store
from cued.recall.candidates import moved_here
from cued.recall.matching import Occurrence, match
from cued.recall.similarity import scores
from cued.session import journal
from cued.workspace.config import Config
from cued.workspace.paths import Workspace
from cued.workspace.tuples import NamedTuple

HELD_BACK = {
    "seen": "that context window already had it",
    "budget": "better notes had used the budget",
    "cooldown": "it was in its cooldown",
    "other-branch": "its code is on a branch that is not merged here",
    "superseded": "another note has replaced it",
    "holdout": "the session was in the holdout",
    "in-view": "the search had already found its place",
    "loaded": "the client loads the file that it was imported from",
    "source-gone": "the file that it was imported from no longer says this",
    "other-client": "it comes from another client's instruction file, and this client has its own",
    "elsewhere": "it comes from a folder that the agent is not working in, or from a test's data",
    "rest-of-rule": "the client gets the top of that rule, with a pointer to the rest",
}
_SESSIONS_SEARCHED = 20


class CueResult(NamedTuple):
    cue: Cue
    holds: bool
    reason: str


class Explanation(NamedTuple):
    fires: bool
    reason: str
    cues: list[CueResult]


def explain(
    store: Store, config: Config, judged: JudgedNote, occurrences: Sequence[Occurrence], prompt: str
) -> Explanation:
    """For a context window that has not had the note yet."""
    note = judged.stored.note
    scored = scores(store, config, prompt, note.id) if prompt else {}
    results = []
    for cue in effective_cues(note, moved_here(store, occurrences)):
        # Among failures, one that got past the event is the more telling.
        tried = sorted(occurrences, key=lambda occurrence: occurrence.event != cue.event)
        best = max(
            (match(note.id, cue, occurrence) for occurrence in tried), key=lambda each: each.relevance, default=None
        )
        holds, reason = (best.relevance > 0, best.reason) if best else (False, "nothing there is read, edited or run")
        if cue.semantic and (score := scored.get("" if cue.semantic == OWN_TEXT else cue.semantic)):
            # The score for ranking is on another scale than the floor, so only one of the two is shown.
            reason = re.sub(r" \(\d\.\d\d\)$", "", reason)
            reason += f"; by {score.by} it scores {score.value:.2f}, against a floor of {score.floor:.2f}"
        elif cue.semantic and not prompt:
            reason = "no prompt was given"
        elif reason.startswith("no file is "):
            reason = "it is not read, edited or named there"
        results.append(CueResult(cue, holds, reason))
    held = next((result for result in results if result.holds), None)
    if held and judged.state in HELD_BACK:
        return Explanation(False, f"{held.reason}, but {HELD_BACK[judged.state]}", results)
    return Explanation(bool(held), held.reason if held else "none of its cues holds", results)


def history(workspace: Workspace, note_id: str, limit: int = 8) -> list[tuple[journal.Entry, journal.Delivery]]:
    """The last times that a cue of the note held in a session, the newest first."""
    found = [
        (entry, delivery)
        for path in journal.session_files(workspace)[:_SESSIONS_SEARCHED]
        for entry in journal.read_entries(path)
        for delivery in entry.deliveries
        if delivery.key == note_id
    ]
    newest_first = sorted(found, key=lambda pair: -pair[0].time)
    distinct = {
        (entry.session, entry.window, each.suppressed, each.state): (entry, each) for entry, each in newest_first
    }
    return list(distinct.values())[:limit]
