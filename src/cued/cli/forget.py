"""`cued forget`."""

import sys
from typing import Annotated

import typer

from cued.cli.author import By, current_author, in_agent_shell, is_interactive
from cued.cli.common import Json, Yes, note_ids, notes_for, notes_here, say, say_json, say_table, tell
from cued.features.upkeep.erasing import (
    LONGEST_TEXT,
    Erasure,
    ErasurePlan,
    plan_for_session,
    plan_for_text,
    session_named,
)
from cued.features.upkeep.forgetting import forget
from cued.notes.lifecycle import refuse_agent_on_guard
from cued.notes.note import Author
from cued.notes.removal import archived, refuse_agent_erasing
from cued.notes.store import Store
from cued.workspace.errors import CuedError
from cued.workspace.text import counted

_MOST_SHOWN = 40


def command(
    wanted_ids: Annotated[
        list[str] | None,
        typer.Argument(metavar="ID", help="One or more notes, archived ones too.", autocompletion=note_ids),
    ] = None,
    session: Annotated[
        str | None, typer.Option(metavar="ID", help="All that came from this session, or from the `last` one.")
    ] = None,
    matching: Annotated[
        str | None, typer.Option(metavar="TEXT", help="This text, wherever it stands. `-` reads it from stdin.")
    ] = None,
    yes: Yes = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would go, and change nothing.")] = False,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Erase a note, a session or a pasted secret, for good. For the last two, it first shows what will go.

    To tell agents that a note no longer holds, use `cued revoke` instead. Example: `cued forget k3v9x2`
    """
    if bool(wanted_ids) + (session is not None) + (matching is not None) != 1:
        raise CuedError("say what to forget: the ids of notes, or --session ID, or --matching TEXT")
    store, author = notes_for(wanted_ids[0]) if wanted_ids else notes_here(), current_author(by)
    # The user's own scripts have no terminal either.
    eraser = author if by or in_agent_shell() else Author("user")
    if wanted_ids:
        _forget_notes(store, wanted_ids, author, eraser, dry_run, as_json)
        return
    if not store.workspace.is_set_up:
        raise CuedError("cued is not set up here, so it holds no session; run this in a repository that uses it")
    if store.workspace.is_sandboxed:
        raise CuedError("a session or a text cannot be forgotten from a sandbox; run this in your own terminal")
    if session is not None:
        plan = plan_for_session(store, session := session_named(store.workspace, session))
        if not plan.erasures:
            raise CuedError(f"cued holds nothing from a session `{session}`; `cued report` lists the sessions")
    else:
        plan = plan_for_text(store, _text_of(matching or ""))
    _carry_out(plan, eraser, yes and not dry_run, may_ask=not (yes or dry_run), as_json=as_json)


def _forget_notes(store: Store, ids: list[str], author: Author, eraser: Author, dry_run: bool, as_json: bool) -> None:
    in_archive = {stored.note.id: stored for stored in archived(store)}
    chosen = {each.note.id: each for each in (in_archive.get(wanted) or store.get(wanted) for wanted in ids)}
    for stored in chosen.values():
        refuse_agent_on_guard(stored, author)
        refuse_agent_erasing(store, stored, eraser)
    for note_id, stored in chosen.items():
        remarks = [] if dry_run else forget(store, stored)
        if not as_json:
            say(f"Would forget {note_id}." if dry_run else f"Forgot {note_id}.")
        for remark in remarks:
            tell(remark)
    if as_json:
        say_json({"forgotten": [], "found": list(chosen)} if dry_run else {"forgotten": list(chosen)})


def _text_of(given: str) -> str:
    """Read from stdin, a secret stays out of the shell's history."""
    if given != "-":
        return given
    if is_interactive():
        return str(typer.prompt("The text to forget", hide_input=True))
    return sys.stdin.buffer.read(4 * LONGEST_TEXT + 8).decode("utf-8-sig", "replace")


def _carry_out(plan: ErasurePlan, eraser: Author, is_agreed: bool, may_ask: bool, as_json: bool) -> None:
    allowed = [each for each in plan.erasures if eraser.by == "user" or not each.is_users]
    rows = [(each.what, _fate(each, eraser), each.detail) for each in plan.erasures]
    if rows and not as_json:
        say_table(("where", "what happens", "detail"), rows[:_MOST_SHOWN])
        say(f"… and {len(rows) - _MOST_SHOWN:,} more; --json has all.\n" * (len(rows) > _MOST_SHOWN), end="")
        is_agreed = is_agreed or (may_ask and is_interactive() and typer.confirm("That cannot be undone. Go ahead?"))
    remarks = []
    if is_agreed or (may_ask and not rows):  # a cache may hold what no record does
        for erasure in allowed:
            erasure.carry_out()
        remarks = plan.finish()
        remarks += ["Git history still holds what was committed."] * any(each.is_shared for each in allowed)
    if as_json:
        found = [dict(zip(("where", "action", "detail"), row, strict=True)) for row in rows]
        say_json({"forgotten": [each.what for each in allowed if is_agreed], "found": found, "remarks": remarks})
        return
    if not rows:
        say("No record holds that text.")
    elif is_agreed:
        say(f"Forgot it in {counted(len(allowed), 'place')}. Your client's own transcripts are not changed.")
    else:
        say("Nothing was changed. Add --yes to forget these.")
    for remark in remarks:
        tell(remark)


def _fate(erasure: Erasure, eraser: Author) -> str:
    if erasure.is_users and eraser.by != "user":
        return "stays; only the user can erase it"
    fate = "deleted" if erasure.is_whole else "taken out of it"
    return f"{fate}; this file is shared" if erasure.is_shared else fate
