"""`cued distill`."""

from typing import Annotated

import typer

from cued.cli.author import is_interactive, require_user
from cued.cli.common import Json, Yes, notes_here, progress, say, say_json, tell
from cued.clients.transcripts import detect, find_transcripts
from cued.features.importing.distilling import Digest, digest, distill
from cued.features.importing.sources import oldest_first
from cued.notes.note import Note
from cued.workspace.config import config_files, load_config
from cued.workspace.errors import CuedError
from cued.workspace.paths import Workspace
from cued.workspace.text import counted, shortened


def command(
    transcripts: Annotated[
        list[str] | None, typer.Argument(metavar="TRANSCRIPT", help="By default, this repository's latest.")
    ] = None,
    model: Annotated[str, typer.Option("--command", metavar="CMD", help="Instead of `distill_command`.")] = "",
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="The most sessions to send.")] = 10,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print what would be sent, and send nothing.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Send past sessions to a model of your choice, and save what it says they learned. States the size first.

    Example: `cued distill --command "llm -m MODEL"`
    """
    store = notes_here()
    workspace = store.workspace
    model = model or load_config(workspace).distill_command
    if not model and not dry_run:
        raise CuedError(f"no model is set; pass --command, or set `distill_command` in {config_files(workspace)[1]}")
    sessions = _digests(workspace, transcripts or [], limit)
    size = sum(session.size for session in sessions)
    plan = f"{counted(len(sessions), 'session')}, about {counted(size, 'token')} in all, for `{model or 'a model'}`."
    tell(plan if sessions else "There is no past session that has not been distilled.")
    saved: list[Note] = []
    kept = 0
    if dry_run and not as_json:
        say("\n\n".join(session.request for session in sessions))
    if sessions and not dry_run:
        _get_consent(yes)
        workspace.set_up()
        with progress("Distilling") as advance:
            for done, session in enumerate(sessions):
                advance(done, len(sessions))
                notes, unusable = distill(store, model, session)
                saved, kept = saved + notes, kept + unusable
    if as_json:
        notes_saved = [{"id": note.id, "text": note.text} for note in saved]
        say_json({"sessions": len(sessions), "tokens": size, "saved": notes_saved, "for_review": kept})
    elif sessions and not dry_run:
        for note in saved:
            say(f"{note.id}  {shortened(note.text, 110)}")
        say(f"Saved {counted(len(saved), 'note')}{f', and kept {kept} for `cued review`' if kept else ''}.")


def _digests(workspace: Workspace, paths: list[str], limit: int) -> list[Digest]:
    config = load_config(workspace)
    found: list[Digest] = []
    for harness, path in reversed(oldest_first([(detect(p), p) for p in paths] or find_transcripts(workspace))):
        if len(found) < limit and (session := digest(workspace, config, path, harness.read_transcript(path))):
            found.append(session)
    return found


def _get_consent(yes: bool) -> None:
    require_user("sending sessions to a model")
    if not yes and not is_interactive():
        raise CuedError("nothing was sent; add --yes to send this, or --dry-run to read it")
    if not yes:
        typer.confirm("Send them?", abort=True, err=True)
