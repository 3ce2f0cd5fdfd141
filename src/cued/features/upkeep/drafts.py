"""Removing the half-written files that killed writers leave beside the real ones."""

import contextlib
import os
import re
import time

from cued.workspace.files import list_files
from cued.workspace.paths import Workspace

_LONGEST_WRITE = 60  # seconds; a younger draft may still have its writer


def remove_drafts(workspace: Workspace, holding: re.Pattern[str] | None = None) -> None:
    """Those that are abandoned, and any in which the pattern is found."""
    tops = filter(None, [workspace.store, *map(workspace.shared_folder, ("notes", "tasks", "outbox"))])
    for folder in (folder for top in tops for folder, _, _ in os.walk(top)):
        for draft in list_files(folder, ".tmp"):
            with contextlib.suppress(FileNotFoundError):
                if re.fullmatch(r"\..+\.[0-9a-f]{8}\.tmp", draft.name) and _must_go(draft, holding):
                    os.remove(draft)


def _must_go(draft: os.DirEntry[str], holding: re.Pattern[str] | None) -> bool:
    with open(draft, encoding="utf-8", errors="replace") as file:
        return draft.stat().st_mtime < time.time() - _LONGEST_WRITE or bool(holding and holding.search(file.read()))
