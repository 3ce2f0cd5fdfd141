"""`cued report`"""

import os
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Annotated

import typer

from cued.cli.common import Json, here, notes_here, progress, say_json, tell
from cued.clients import Harness
from cued.clients.transcripts import detect, find_transcripts
from cued.features.failures import lists as failures
from cued.features.failures.text import describe
from cued.features.report.advice import advise
from cued.features.report.measure import measure_journal, measure_transcripts
from cued.features.report.page import OpenWork, RepositoryNow, render_page
from cued.features.report.sources import HOOK_KINDS, in_order, journal_sources, transcript_source
from cued.features.report.terminal import print_report
from cued.features.tasks.lifecycle import list_tasks
from cued.notes.judged import JudgedNote, judge_all
from cued.notes.note import AUTOMATIC_KINDS, KINDS
from cued.session import journal
from cued.workspace.config import load_config
from cued.workspace.errors import CuedError
from cued.workspace.files import write_atomic
from cued.workspace.paths import Workspace

_TRANSCRIPT_SUFFIXES = (".jsonl", ".json", ".gz")
_DAY = 86_400


def command(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="TRANSCRIPT", help="Session files, or folders of them.", show_default=False),
    ] = None,
    html: Annotated[str | None, typer.Option(metavar="FILE", help="Also write a self-contained page.")] = None,
    transcripts: Annotated[
        bool, typer.Option("--transcripts", help="Read this repository's past sessions in place of the journal.")
    ] = False,
    separately: Annotated[
        bool, typer.Option("--separately", help="Count no repeats between transcripts, as for trials of one task.")
    ] = False,
    days: Annotated[int | None, typer.Option(min=1, max=36_500, metavar="N", help="Count the last N days.")] = None,
    as_json: Json = False,
) -> None:
    """Show what agents keep exploring again, what to do about it, and what cued cost and saved.

    Reads the journal. Before `cued init` it reads this repository's past sessions, and creates nothing.

    Example: `cued report --days 30 --html report.html`
    """
    workspace, since = here(), time.time() - days * _DAY if days else float("-inf")
    if html is not None:
        _check_page_path(html)
    skipped: Counter[str] = Counter()
    wants_transcripts = bool(paths) or transcripts or separately
    found = []
    if paths:
        found = _named(paths, skipped)
    elif wants_transcripts or not _has_hook_events(workspace):
        found = find_transcripts(workspace)
    from_journal = not found and not wants_transcripts and workspace.is_set_up
    notes = _notes() if workspace.is_set_up or html else []
    with progress("Reading sessions") as advance:
        if from_journal:
            steps = in_order(journal_sources(workspace), skipped, advance)
            report = measure_journal(steps, skipped, notes, load_config(workspace).holdout, since)
        else:
            sources = [transcript_source(partial(harness.read_transcript, path)) for harness, path in found]
            groups = [[source] for source in sources] if separately else [sources]
            report = measure_transcripts((in_order(group, skipped, advance) for group in groups), skipped, since, notes)
    advice = advise(report, workspace.is_set_up)
    if html:
        _write_page(html, render_page(report, advice, _surroundings(workspace)))
    if as_json:
        say_json(report.as_json() | {"advice": [each._asdict() for each in advice]})
    else:
        print_report(report, advice)
    if not from_journal and not found:
        tell(f"No past sessions were found for {workspace.root}. Name transcripts, or run `cued init` to keep count.")
    if html:
        tell(f"Wrote {html}")


def _has_hook_events(workspace: Workspace) -> bool:
    return any(
        entry.kind in HOOK_KINDS for path in journal.session_files(workspace) for entry in journal.read_entries(path)
    )


def _named(paths: list[str], skipped: Counter[str]) -> list[tuple[Harness, str]]:
    """A stray file among transcripts is passed over, since a shell pattern or a folder often brings one."""
    if missing := [path for path in paths if not os.path.exists(path)]:
        raise CuedError(f"{missing[0]} does not exist; name a transcript, or a folder of them")
    found, problems = [], []
    for file in {os.path.realpath(file): file for path in paths for file in _files(path)}.values():
        try:
            found.append((detect(file), file))
        except (CuedError, OSError) as error:
            problems.append(str(error))
    if not found:
        raise CuedError(problems[0] if problems else f"{paths[0]} holds no transcripts; name a session file")
    for problem in problems[:3]:
        tell(f"Skipped: {problem}")
    skipped["files"] = len(problems)
    return found


def _files(path: str) -> Iterator[str]:
    if not os.path.isdir(path):
        yield path
    for parent, folders, names in os.walk(path):
        sessions = sorted(name for name in names if name.lower().endswith(_TRANSCRIPT_SUFFIXES))
        # A folder named after a session holds its parts, which are read with it.
        folders[:] = sorted(set(folders) - {name.partition(".")[0] for name in sessions})
        yield from (os.path.join(parent, name) for name in sessions)


def _notes() -> list[JudgedNote]:
    store = notes_here()
    return judge_all(store, store.all(KINDS + AUTOMATIC_KINDS))


def _surroundings(workspace: Workspace) -> RepositoryNow:
    tasks = [
        OpenWork(task.id, task.status, task.goal, step and f"Next: {step}", task.branch, task.updated)
        for task in list_tasks(workspace)
        for step in [task.point("next").text]
    ]
    unresolved = [
        OpenWork(failure.id, failure.status, describe(failure), "", failure.branch, failure.last_time)
        for failure in failures.open_failures(workspace, time.time())
    ]
    name = os.path.basename(workspace.root) if workspace.git_dir or workspace.is_set_up else ""
    return RepositoryNow(name, tasks, unresolved)


def _check_page_path(path: str) -> None:
    if not path or os.path.isdir(path) or path.endswith(os.sep):
        raise CuedError(f"--html needs a file name, such as {os.path.join(path, 'report.html')}")
    # `cued report --html *.jsonl` would otherwise replace the first transcript.
    if os.path.lexists(path) and not path.lower().endswith((".html", ".htm")):
        raise CuedError(f"{path} exists and is not a page; give --html a name that ends in .html")


def _write_page(path: str, page: str) -> None:
    try:
        write_atomic(os.path.abspath(path), page, private=False)
    except OSError as error:
        raise CuedError(f"cannot write {path} ({error.strerror}); give --html another place") from None
