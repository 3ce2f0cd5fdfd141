"""`cued check`"""

import os
import posixpath
from collections import Counter
from typing import Annotated

import typer

from cued.cli.common import Json, here, notes_here, say, say_json, say_table, tell
from cued.cli.note_views import from_here
from cued.code.anchors import Verdict
from cued.notes.judged import JudgedNote, dated, judge_all
from cued.workspace.errors import CuedError
from cued.workspace.files import read_text
from cued.workspace.paths import Workspace
from cued.workspace.text import counted, shortened

_FAILING = ("changed", "missing")
_NEEDING_A_LOOK = (*_FAILING, "suspect", "unchecked", "moved", "other-branch")
_STALE, _UNREADABLE = 1, 2  # exit codes
_TEXT_WIDTH, _MOST_IDS = 60, 10
_LARGEST_INSTRUCTIONS = 1_000_000


def command(
    shared: Annotated[bool, typer.Option("--shared", help="Check only the notes in .cued/notes.")] = False,
    instructions: Annotated[
        bool, typer.Option("--instructions", help="Check CLAUDE.md, AGENTS.md and the like, instead of the notes.")
    ] = False,
    everything: Annotated[bool, typer.Option("--all", help="List the fresh notes too.")] = False,
    as_json: Json = False,
) -> None:
    """Check every note against the code as it is now. Exits with 1 if the code of any has changed or is missing.

    Example: `cued check --shared`
    """
    if instructions and (shared or everything):
        raise CuedError("--instructions checks no notes; run it apart from --shared and --all")
    raise typer.Exit(
        _check_instructions(here(), as_json) if instructions else _check_notes(shared, everything, as_json)
    )


def _check_notes(only_shared: bool, everything: bool, as_json: bool) -> int:
    store = notes_here()
    folder = os.path.join(store.workspace.shared, "notes") if only_shared else ""
    notes = [stored for stored in store.all() if stored.path.startswith(folder)]
    with store.checker.batch():
        judged_notes = [dated(store, judged) for judged in judge_all(store, notes)]
    skipped = [(path, problem) for path, problem in store.index.problems() if path.startswith(folder)]
    for path, problem in skipped:
        tell(f"Skipped {from_here(path)}: {problem}")
    if as_json:
        say_json([_as_json(judged) for judged in judged_notes])
    else:
        _print_notes(judged_notes, everything)
    if any(judged.state in _FAILING for judged in judged_notes):
        return _STALE
    # A team's gate must not pass a note that it could not read.
    return _UNREADABLE if skipped and only_shared else 0


def _as_json(judged: JudgedNote) -> dict[str, object]:
    note = judged.stored.note
    return {
        "id": note.id,
        "text": note.text,
        "state": judged.state,
        "caveat": judged.caveat or None,
        "anchors": [_verdict_as_json(verdict) for verdict in judged.verdicts],
        "changed_depends": [_verdict_as_json(verdict) for verdict in judged.changed_depends],
    }


def _verdict_as_json(verdict: Verdict) -> dict[str, object]:
    plain = {"ref": verdict.ref, "state": verdict.state, "now": verdict.now or None}
    return plain | {name: value for name in ("line", "detail", "diff") if (value := getattr(verdict, name))}


def _print_notes(judged_notes: list[JudgedNote], everything: bool) -> None:
    if not judged_notes:
        say("No notes to check. `cued check --instructions` checks CLAUDE.md, AGENTS.md and the like.")
        return
    order = {state: rank for rank, state in enumerate(_NEEDING_A_LOOK)}
    judged_notes = sorted(judged_notes, key=lambda judged: (order.get(judged.state, len(order)), judged.state))
    listed = [judged for judged in judged_notes if everything or judged.state in order]
    if listed:
        say_table(("Id", "State", "Anchor", "Why", "Note"), [row for judged in listed for row in _rows(judged)])
        say()
    states = Counter(judged.state for judged in judged_notes)
    counts = ", ".join(f"{count:,} {state}" for state, count in states.items())
    say(f"{counted(len(judged_notes), 'note')}: {counts}.")
    if quiet := [judged.stored.note.id for judged in judged_notes if judged.caveat == "quiet"]:
        say(
            f"What changed seems not to bear on {', '.join(quiet[:_MOST_IDS])}{' and more' * (len(quiet) > _MOST_IDS)}."
        )
    if any(states[state] for state in (*_FAILING, "suspect")):
        say("`cued show ID` gives the diff. Then `cued confirm ID` if the note still holds, or `cued revoke ID`.")


def _rows(judged: JudgedNote) -> list[tuple[str, ...]]:
    note = judged.stored.note
    doubtful = [verdict for verdict in judged.verdicts if verdict.state != "fresh"] or judged.verdicts[:1]
    reasons = [(verdict.now or verdict.ref, verdict.detail) for verdict in doubtful]
    reasons += [(verdict.ref, f"the note depends on it: {verdict.detail}") for verdict in judged.changed_depends]
    short = shortened(note.text, _TEXT_WIDTH)
    return [(note.id, judged.state, ref, why, short) for ref, why in reasons or [("", "")]]


def _check_instructions(workspace: Workspace, as_json: bool) -> int:
    from cued.clients.instructions import instruction_files
    from cued.code.stale_mentions import StaleFinder

    finder, paths = StaleFinder(workspace), instruction_files(workspace)
    texts = {}
    for path in paths:
        try:
            texts[path] = read_text(workspace.inside(path), _LARGEST_INSTRUCTIONS)
        except CuedError as error:
            tell(f"Skipped: {error}")
    found = [(path, stale) for path, text in texts.items() for stale in finder.find(text, posixpath.dirname(path))]
    if as_json:
        say_json(
            [
                {
                    "file": path,
                    "line": stale.line,
                    "ref": stale.text,
                    "state": "missing",
                    "detail": stale.why,
                    "now": stale.now or None,
                }
                for path, stale in found
            ]
        )
    elif found:
        rows = [(f"{path}:{stale.line}", stale.text, stale.why, stale.now) for path, stale in found]
        say_table(("Where", "Names", "Which", "Perhaps now"), rows)
    elif paths:
        say(f"Found no path or symbol that is gone in {counted(len(texts), 'instruction file')}.")
    else:
        say("There is no CLAUDE.md, AGENTS.md or similar file here.")
    return _STALE if found else _UNREADABLE if len(texts) < len(paths) else 0
