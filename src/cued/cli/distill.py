"""`cued distill`."""

from typing import Annotated

import typer

from cued.cli.author import is_interactive, require_user
from cued.cli.common import Json, Yes, notes_here, progress, say, say_json, tell
from cued.clients.asking import ModelCommand, own_client
from cued.clients.transcripts import detect, find_transcripts
from cued.features.importing.distilling import Digest, digest, distill
from cued.features.importing.sources import oldest_first
from cued.notes.note import Note
from cued.workspace.config import config_files, load_config
from cued.workspace.errors import CuedError
from cued.workspace.paths import Workspace
from cued.workspace.privacy import refuse_when_off
from cued.workspace.text import counted, shortened


def command(
    transcripts: Annotated[
        list[str] | None, typer.Argument(metavar="TRANSCRIPT", help="By default, this repository's latest.")
    ] = None,
    model: Annotated[str, typer.Option("--command", metavar="CMD", help="Instead of your own client.")] = "",
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="The most sessions to send.")] = 10,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print what would be sent, and send nothing.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Ask your own client's model what past sessions learned, and save that as notes.

    It states the size and the command, and asks before it sends anything. Example: `cued distill --limit 3`
    """
    store = notes_here()
    workspace = store.workspace
    model = model or load_config(workspace).distill_command
    sessions = _digests(workspace, transcripts or [], limit)
    size = sum(session.size for session in sessions)
    # The client that ran a session comes first, since its provider has seen that session already.
    commands = [ModelCommand(model) if model else own_client(session.author.client) for session in sessions]
    if None in commands and not dry_run:
        where = config_files(workspace)[1]
        raise CuedError(f"no client was found to ask; pass --command, or set `distill_command` in {where}")
    asked = " and ".join(dict.fromkeys(f"`{each.line}`" for each in commands if each)) or "a model"
    plan = f"{counted(len(sessions), 'session')}, about {counted(size, 'token')} in all, for {asked}."
    tell(plan if sessions else "There is nothing to distill: no new past session was found in this repository.")
    saved: list[Note] = []
    kept = 0
    if dry_run and not as_json:
        say("\n\n".join(session.request for session in sessions))
    if sessions and not dry_run:
        refuse_when_off()
        _get_consent(yes)
        workspace.set_up()
        with progress("Distilling") as advance:
            for done, (session, each) in enumerate(zip(sessions, filter(None, commands), strict=True)):
                advance(done, len(sessions))
                notes, unusable = distill(store, each, session)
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
