"""`cued import`."""

from collections import Counter
from typing import Annotated

import typer

from cued.cli.author import By, current_author, is_interactive
from cued.cli.common import Json, Yes, notes_here, progress, say, say_json, say_table, tell
from cued.features.importing.running import ImportResult, run_import
from cued.features.importing.sources import ImportSources, found_here, named
from cued.notes.note import Note
from cued.workspace.text import counted, shortened

_MOST_SHOWN = 30
_MOST_PROBLEMS = 10


def command(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE", help="An export (`-` for stdin), a transcript, or Markdown."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be added, and change nothing.")] = False,
    yes: Yes = False,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Learn from past sessions, instruction files and the clients' own memory.

    At a terminal it asks first. With a FILE, only that is read. It is safe to repeat.
    Exits 1 if anything was refused.

    Example: `cued import --dry-run`
    """
    store, author = notes_here(), current_author(by)
    sources = named(store.workspace, files) if files else found_here(store.workspace)
    if not files and not dry_run and not yes and not as_json and is_interactive():
        preview = run_import(store, sources, author, True, progress)
        _say_files(preview.notes.added)
        _report(sources, preview, dry_run=True)
        if not (preview.notes.added or preview.dropped or preview.sessions or preview.notes.problems):
            return
        typer.confirm("Import?", default=True, abort=True)
    result = run_import(store, sources, author, dry_run, progress)
    if as_json:
        say_json(_as_json(result))
    else:
        _say_notes(result.notes.added if dry_run else [])
        _report(sources, result, dry_run)
    problems = result.notes.problems
    for line in result.notes.remarks + problems[:_MOST_PROBLEMS]:
        tell(line)
    if len(problems) > _MOST_PROBLEMS:
        tell(f"… and {len(problems) - _MOST_PROBLEMS:,} more were refused; --json has all.")
    raise typer.Exit(int(bool(problems)))


def _report(sources: ImportSources, result: ImportResult, dry_run: bool) -> None:
    notes, sessions = result.notes, result.sessions
    if not (sources.exports or sources.documents or sources.transcripts or result.dropped):
        say("There is nothing to import: no past session, instruction file or memory file was found.")
        return
    known = f", and skip{'' if dry_run else 'ped'} {notes.known:,} already known or removed" if notes.known else ""
    if notes.known and not notes.added:
        say(f"There is nothing new in those files: {counted(notes.known, 'note')} already known or removed.")
    elif sources.exports or sources.documents:
        say(f"{'Would add' if dry_run else 'Added'} {counted(len(notes.added), 'note')}{known}.")
    if not dry_run and any(note.loaded_by for note in notes.added):
        say("cued does not repeat what a client reads by itself. It speaks up when the code no longer fits a passage.")
    if result.dropped:
        say(f"{'Would drop' if dry_run else 'Dropped'} {counted(len(result.dropped), 'note')} whose passage is gone.")
    if sessions:
        found = [counted(sum(each.conclusions for each in sessions), "conclusion")]
        found += [counted(sum(each.failed_commands for each in sessions), "failed command")]
        found += [counted(count, "finished task") for count in [sum(each.episodes for each in sessions)] if count]
        listed = f"{', '.join(found[:-1])} and {found[-1]}"
        say(f"{'Would read' if dry_run else 'Read'} {counted(len(sessions), 'past session')}, with {listed}.")
    elif sources.transcripts:
        say(f"There is nothing new in {counted(len(sources.transcripts), 'past session')}.")


def _say_files(notes: list[Note]) -> None:
    totals, anchored = Counter(note.source for note in notes), Counter(note.source for note in notes if note.anchors)
    _say_some(
        ("file", "notes", "that name code"), [(name, f"{totals[name]:,}", f"{anchored[name]:,}") for name in totals]
    )


def _say_notes(notes: list[Note]) -> None:
    rows = [(n.source, ", ".join(anchor.ref for anchor in n.anchors), shortened(n.text, 100)) for n in notes]
    _say_some(("from", "anchors", "note"), rows)


def _say_some(headings: tuple[str, str, str], rows: list[tuple[str, str, str]]) -> None:
    if rows:
        say_table(headings, rows[:_MOST_SHOWN])
        say(f"… and {len(rows) - _MOST_SHOWN:,} more; --json has all.\n" * (len(rows) > _MOST_SHOWN))


def _as_json(result: ImportResult) -> dict[str, object]:
    return {
        "added": [
            {"id": note.id, "text": note.text, "anchors": [a.ref for a in note.anchors], "source": note.source}
            for note in result.notes.added
        ],
        "known": result.notes.known,
        "dropped": [stored.note.id for stored in result.dropped],
        "sessions": len(result.sessions),
        "conclusions": sum(session.conclusions for session in result.sessions),
        "failed_commands": sum(session.failed_commands for session in result.sessions),
        "episodes": sum(session.episodes for session in result.sessions),
        "problems": result.notes.problems,
    }
