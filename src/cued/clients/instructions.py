"""Finding the files in which people write standing instructions for agents."""

import os

from cued.code.judging.listing import list_checkout
from cued.workspace.config import load_config
from cued.workspace.loading import clients_loading, is_foreign
from cued.workspace.paths import Workspace
from cued.workspace.privacy import is_ignored

__all__ = ["clients_loading", "instruction_files"]


def instruction_files(workspace: Workspace) -> list[str]:
    """Root-relative paths, nearest the root first. A file and the links to it count once."""
    config = load_config(workspace)
    listed = [path for path in list_checkout(workspace) if clients_loading(path)]
    found: dict[str, str] = {}
    for path in sorted({*listed, *_kept_out_of_git(workspace, listed)}, key=lambda path: (path.count("/"), path)):
        real = workspace.relative(path)
        if not real or is_ignored(config, path) or is_ignored(config, real):
            continue
        if not is_foreign(path) and os.path.isfile(workspace.inside(real)) and (real not in found or real == path):
            found[real] = path
    return list(found.values())


def _kept_out_of_git(workspace: Workspace, listed: list[str]) -> list[str]:
    """Personal instructions often are. They lie at the root or beside the team's."""
    paths = []
    for folder in {"", ".claude", ".claude/rules", ".cursor/rules", *map(os.path.dirname, listed)}:
        if workspace.relative(folder) and os.path.isdir(place := workspace.inside(folder)):
            paths += [f"{folder}/{name}".removeprefix("/") for name in os.listdir(place)]
    return [path for path in paths if clients_loading(path)]
