"""`cued edit`."""

import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from cued.cli import note_options as options
from cued.cli.author import By, current_author, is_interactive
from cued.cli.common import Json, NoteId, notes_for, say, tell
from cued.cli.note_views import describe_cue, say_outcome
from cued.code.anchors import Anchor
from cued.notes.cues import effective_cues
from cued.notes.lifecycle import revise
from cued.notes.note import Cue, Note
from cued.notes.note_file import MAX_FILE_BYTES, format_note, parse_note
from cued.notes.store import Store
from cued.notes.writing import prepare
from cued.workspace.errors import CuedError
from cued.workspace.files import read_text, write_atomic


def command(
    note_id: NoteId,
    text: Annotated[str | None, typer.Option("--text", help="The new claim.")] = None,
    kind: options.Kind = None,
    anchors: options.Anchors = None,
    depends: options.Depends = None,
    verify: options.Verify = None,
    guard: options.Guard = None,
    path: options.Path = "",
    symbol: options.Symbol = "",
    shell: options.Command = "",
    unless: options.Unless = "",
    semantic: options.Semantic = "",
    event: options.Event = "",
    not_before: options.NotBefore = "",
    cooldown: options.Cooldown = "",
    default_cues: Annotated[bool, typer.Option("--default-cues", help="Drop the note's own cues.")] = False,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Change a note. With no option, it opens in your editor. An option replaces that part, and "" clears it.

    Example: `cued edit k3v9x2 --anchor src/net/retry.py::backoff`
    """
    store, author = notes_for(note_id), current_author(by)
    if (anchors or depends) and store.get(note_id).place == "personal":
        raise CuedError("a personal note holds in every repository, so it takes no anchor; use --path or --command")
    workspace, old = store.workspace, store.get(note_id).note
    cues = options.cues_of(workspace, Cue(path, symbol, shell, semantic, event, unless, not_before, cooldown))
    given: dict[str, Any] = {"text": text, "kind": kind, "verify": verify, "guard": guard}
    given["cues"] = cues if cues or default_cues else None
    for name, refs in (("anchors", anchors), ("depends", depends)):
        given[name] = None if refs is None else _with_known_stamps(options.anchors_of(workspace, refs), old)
    changes = {name: value for name, value in given.items() if value is not None} or changes_in_editor(store, old)
    saved = revise(store, old.id, lambda note: note._replace(**changes), author)
    say_outcome(store, old.id, "Saved" if saved.note != old else "Nothing changed in", as_json)
    if saved.note != old and not as_json:
        for line in _consequences(store, old):
            say(line)
    for remark in (*saved.remarks, *options.unmatched(workspace, changes.get("cues", ()))):
        tell(remark)


def _consequences(store: Store, old: Note) -> Iterator[str]:
    """What the note will now do, where that is not what it did."""
    stored = store.get(old.id)
    note = stored.note
    before, now = ([describe_cue(cue) for cue in effective_cues(each)] for each in (old, note))
    if before != now:
        yield f"It now fires on: {'; '.join(now) or 'nothing'}."
    if lost := [cue for cue in before if cue not in now]:
        yield f"It no longer fires on: {'; '.join(lost)}."
    if note.guard and (note.guard != old.guard or before != now):
        waiting = f" until the user runs `cued approve {note.id}`" * (note.guard == "block")
        yield "It blocks a matching command or edit." if stored.blocks else f"It only cautions{waiting}."
    elif old.guard and not note.guard:
        yield "It is no longer a guard."
    if note.by != old.by and note.by == "user":
        yield "It now counts as yours."
    elif note.by != old.by:
        yield f"It now counts as an agent's; `cued reinstate {note.id}` brings the user's version back."


def changes_in_editor(store: Store, old: Note) -> dict[str, Any]:
    """Only the fields that the user changed, so that nothing which happened to the note meanwhile is lost."""
    editor = (os.environ.get("VISUAL") or os.environ.get("EDITOR") or "").strip() or ("vi" if is_interactive() else "")
    if not editor:
        raise CuedError("say what to change, such as --text or --anchor, or set EDITOR")
    # POSIX rules would take the backslashes out of a Windows path.
    program = [word.strip('"') for word in shlex.split(editor, posix=os.name != "nt")]
    if not shutil.which(program[0]):
        raise CuedError(f"the editor `{editor}` was not found; set VISUAL or EDITOR to another")
    bare = old._replace(anchors=_unstamped(old.anchors), depends=_unstamped(old.depends))
    with tempfile.TemporaryDirectory() as folder:
        write_atomic(draft := os.path.join(folder, f"{old.id}.md"), format_note(bare))
        while True:
            if subprocess.run([*program, draft], check=False).returncode:
                raise CuedError("the editor ended with an error, so nothing was changed")
            try:
                new = parse_note(read_text(draft, MAX_FILE_BYTES), old.id)
                new = new._replace(
                    anchors=_with_known_stamps(new.anchors, old), depends=_with_known_stamps(new.depends, old)
                )
                prepare(store, new)
            except CuedError as error:
                if not (is_interactive() and typer.confirm(f"That cannot be saved: {error}.\nEdit again?", True)):
                    raise
            else:
                return {name: value for name, value in new._asdict().items() if value != getattr(old, name)}


def _unstamped(anchors: tuple[Anchor, ...]) -> tuple[Anchor, ...]:
    return tuple(Anchor(anchor.ref) for anchor in anchors)


def _with_known_stamps(anchors: tuple[Anchor, ...], old: Note) -> tuple[Anchor, ...]:
    """Naming an anchor again is no confirmation of it."""
    known = {anchor.ref: anchor for anchor in old.anchors + old.depends}
    return tuple(known.get(anchor.ref, anchor) for anchor in anchors)
