"""`cued import`."""

import sys
from collections import Counter
from typing import Annotated, NamedTuple

import typer

from cued.cli import sources as finding
from cued.cli.author import By, current_author, is_interactive
from cued.cli.common import Json, Yes, notes_here, progress, say, say_json, say_table, tell
from cued.code.mentions import Mentions
from cued.features.capture.importers.documents import drafts_in, outdated
from cued.features.capture.importers.sessions import Replayed, replay
from cued.notes.exchange import MAX_IMPORT_BYTES, Imported, import_notes, parse_lines
from cued.notes.note import Author, Note
from cued.notes.store import Store, Stored
from cued.recall.similarity import warm
from cued.workspace.config import load_config
from cued.workspace.errors import CuedError
from cued.workspace.files import read_text
from cued.workspace.text import counted, shortened

_MOST_SHOWN = 30
_MOST_PROBLEMS = 10


class _Result(NamedTuple):
    notes: Imported
    dropped: list[Stored]
    sessions: list[Replayed]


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
    """Bring in what is already known. With no file: instruction files, clients' own memory and past sessions.

    It is safe to repeat. Exits 1 if a record was refused. Example: `cued import --dry-run`
    """
    store, author = notes_here(), current_author(by)
    sources = finding.named(store.workspace, files) if files else finding.found_here(store.workspace)
    if not files and not dry_run and not yes and not as_json and is_interactive():
        preview = _run(store, sources, author, dry_run=True)
        _report(preview, dry_run=True)
        if not (preview.notes.added or preview.dropped or preview.sessions):
            return
        typer.confirm("Import?", default=True, abort=True)
    result = _run(store, sources, author, dry_run)
    if as_json:
        say_json(_as_json(result))
    else:
        _report(result, dry_run)
    problems = result.notes.problems
    for line in result.notes.remarks + problems[:_MOST_PROBLEMS]:
        tell(line)
    if len(problems) > _MOST_PROBLEMS:
        tell(f"… and {len(problems) - _MOST_PROBLEMS:,} more were refused; --json has all.")
    raise typer.Exit(int(bool(files and result.notes.problems)))


def _run(store: Store, sources: finding.Sources, author: Author, dry_run: bool) -> _Result:
    workspace, config = store.workspace, load_config(store.workspace)
    problems: list[str] = []
    drafts = [pair for path in sources.exports for pair in parse_lines(_text_of(path), problems)]
    dropped: list[Stored] = []
    mentions = Mentions(workspace)
    for document in sources.documents:
        try:
            found = list(drafts_in(document, mentions))
        except (CuedError, OSError) as error:
            problems.append(str(error))
            continue
        drafts += found
        dropped += outdated(store, document, [note for _, note in found])
    with progress("Importing notes") as advance:
        notes = import_notes(store, drafts, author, dry_run, advance)
    sessions = _replayed(store, sources, dry_run, problems)
    if not dry_run:
        for stored in dropped:
            store.delete(stored)
        with progress("Embedding notes") as advance:
            warm(store, config, advance)
    return _Result(notes._replace(problems=problems + notes.problems), dropped, sessions)


def _replayed(store: Store, sources: finding.Sources, dry_run: bool, problems: list[str]) -> list[Replayed]:
    workspace, config = store.workspace, load_config(store.workspace)
    if sources.transcripts and not dry_run:
        if workspace.is_sandboxed:
            problems.append("past sessions cannot be imported from a sandbox; run this in your own terminal")
            return []
        workspace.set_up()
    sessions = []
    skipped: Counter[str] = Counter()
    with progress("Reading past sessions") as advance:
        for done, (harness, path) in enumerate(sources.transcripts):
            advance(done, len(sources.transcripts))
            sessions.append(replay(store, config, path, harness.read_transcript(path, skipped), dry_run))
    if skipped["broken"]:
        tell(f"Skipped {counted(skipped['broken'], 'broken row')} of the transcripts.")
    return [session for session in sessions if session.events]


def _text_of(path: str) -> str:
    text = read_text(sys.stdin.fileno() if path == "-" else path, MAX_IMPORT_BYTES)
    if text.strip() and "{" not in text:
        name = "the input" if path == "-" else path
        raise CuedError(f"{name} is not an export or a transcript; to import plain text, give the file a .md name")
    return text


def _report(result: _Result, dry_run: bool) -> None:
    notes, sessions = result.notes, result.sessions
    if dry_run and notes.added:
        say_table(("from", "anchors", "note"), map(_row, notes.added[:_MOST_SHOWN]))
        say(f"… and {len(notes.added) - _MOST_SHOWN:,} more; --json has all.\n" * (len(notes.added) > _MOST_SHOWN))
    known = f"; {notes.known:,} were here already, or had been removed" if notes.known else ""
    say(f"{'Would add' if dry_run else 'Added'} {counted(len(notes.added), 'note')}{known}.")
    if any(note.loaded_by for note in notes.added):
        say("A client that loads a file by itself gets its notes only once the code that they name has changed.")
    if result.dropped:
        say(f"{'Would drop' if dry_run else 'Dropped'} {counted(len(result.dropped), 'note')} whose passage is gone.")
    if sessions:
        failed, episodes = sum(s.failed_commands for s in sessions), sum(s.episodes for s in sessions)
        found = f"{counted(failed, 'failed command')} and {counted(episodes, 'finished task')}"
        say(f"{'Would read' if dry_run else 'Read'} {counted(len(sessions), 'past session')}, with {found}.")


def _row(note: Note) -> tuple[str, str, str]:
    return note.source, ", ".join(anchor.ref for anchor in note.anchors), shortened(note.text, 100)


def _as_json(result: _Result) -> dict[str, object]:
    return {
        "added": [
            {"id": note.id, "text": note.text, "anchors": [a.ref for a in note.anchors], "source": note.source}
            for note in result.notes.added
        ],
        "known": result.notes.known,
        "dropped": [stored.note.id for stored in result.dropped],
        "sessions": len(result.sessions),
        "failed_commands": sum(session.failed_commands for session in result.sessions),
        "episodes": sum(session.episodes for session in result.sessions),
        "problems": result.notes.problems,
    }
