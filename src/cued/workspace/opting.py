"""Whether a hook is to act: the repository has opted in and not out, and no second hook has the same event."""

import binascii
import os
import time

from cued.workspace.events import Event
from cued.workspace.files import list_files, remove
from cued.workspace.paths import Workspace, user_folder
from cued.workspace.privacy import is_off

OPTED_OUT = "off"  # in the store
EVERYWHERE = "everywhere"  # in the user's config folder: each git repository opts in at its first session
RECEIPTS = "installed.json"  # in either, once hooks were installed there
REMEMBER = "cued:remember"

_CLAIM_SECONDS = 60


def should_answer(workspace: Workspace, event: Event, payload: bytes, user_wide: bool) -> bool:
    """Sets the repository up if this event is the user's way of opting in."""
    if not workspace.is_set_up:
        if not _opts_in(workspace, event):
            return False
        workspace.set_up()
    if has_opted_out(workspace):
        return False
    twin_receipts = os.path.join(workspace.store if user_wide else user_folder("config"), RECEIPTS)
    return not os.path.exists(twin_receipts) or _is_first(workspace, event, payload, b"u" if user_wide else b"r")


def has_opted_out(workspace: Workspace) -> bool:
    return os.path.exists(workspace.in_store(OPTED_OUT))


def words_to_remember(event: Event) -> str | None:
    """What follows `/cued:remember` in a prompt that a person typed. Clients differ in the mark before a command."""
    command, *words = event.text.split(maxsplit=1) or [""]
    return "".join(words).strip() if event.typed and command.lstrip("/$").lower() == REMEMBER else None


def _opts_in(workspace: Workspace, event: Event) -> bool:
    if event.kind not in ("session-start", "prompt") or is_off() or workspace.is_sandboxed:
        return False
    is_everywhere = workspace.git_dir and os.path.exists(os.path.join(user_folder("config"), EVERYWHERE))
    return bool(is_everywhere or words_to_remember(event))


def _is_first(workspace: Workspace, event: Event, payload: bytes, role: bytes) -> bool:
    """A client gives the repository's hook and the user's the same bytes. Each signs for them, and the first acts.

    Which of the two a client will run depends on its folder, its trust and its switches, so neither can just give way.
    """
    folder = workspace.in_store("cache", "claims")
    claim = os.path.join(folder, f"{binascii.crc32(payload):08x}-{len(payload)}")
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        if event.call is None:
            _sweep(folder)
        with open(claim, "a+b", buffering=0) as file:
            file.write(role)
            file.seek(0)
            signed = file.read()
        if signed.startswith(role):
            return True
        os.replace(claim, os.path.join(folder, "twice"))  # for as long as this is there, the gate settles nothing
    except OSError:
        return True
    return False


def _sweep(folder: str) -> None:
    for entry in list_files(folder, ""):
        try:
            if entry.stat().st_mtime < time.time() - _CLAIM_SECONDS:
                remove(entry.path)
        except FileNotFoundError:  # the other hook is sweeping too
            continue
