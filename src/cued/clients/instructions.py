"""The files in which people write standing instructions for agents, and the clients that load each."""

import os

from cued.code.judging.listing import list_checkout
from cued.workspace.globs import matches_path
from cued.workspace.paths import Workspace

# Each pattern matches in any folder and any letter case.
LOADED_BY = {
    "CLAUDE.md": ("claude-code", "opencode", "hermes"),
    "CLAUDE.local.md": ("claude-code",),
    ".claude/rules/**/*.md": ("claude-code",),
    "~/memory/MEMORY.md": ("claude-code",),  # the index of its own memory, outside the checkout
    "AGENTS.md": ("codex", "opencode", "hermes", "cursor", "copilot"),
    "AGENTS.override.md": ("codex",),
    "GEMINI.md": ("gemini-cli",),
    ".hermes.md": ("hermes",),
    ".cursorrules": ("cursor", "hermes"),
    ".cursor/rules/**/*.mdc": ("cursor", "hermes"),
    ".cursor/rules/**/*.md": ("cursor",),
    ".github/copilot-instructions.md": ("copilot",),
    ".github/instructions/**/*.instructions.md": ("copilot",),
}
_SUFFIXES = (".md", ".mdc", ".cursorrules")
_FOREIGN_FOLDERS = {"node_modules", "vendor", "third_party"}


def clients_loading(path: str) -> tuple[str, ...]:
    """The clients that read the file at this root-relative path as instructions; none for any other file."""
    lowered = path.lower()
    if not lowered.endswith(_SUFFIXES):
        return ()
    return next((clients for name, clients in LOADED_BY.items() if matches_path(f"**/{name.lower()}", lowered)), ())


def instruction_files(workspace: Workspace) -> list[str]:
    """Root-relative paths, nearest the root first. A file and the links to it count once."""
    listed = [path for path in list_checkout(workspace) if clients_loading(path)]
    found: dict[str, str] = {}
    for path in sorted({*listed, *_ignored(workspace, listed)}, key=lambda path: (path.count("/"), path)):
        real = workspace.relative(path)
        is_ours = real and _FOREIGN_FOLDERS.isdisjoint(path.split("/"))
        if real and is_ours and os.path.isfile(workspace.inside(real)) and (real not in found or real == path):
            found[real] = path
    return list(found.values())


def _ignored(workspace: Workspace, listed: list[str]) -> list[str]:
    """Personal instructions are often kept out of git. They lie at the root or beside the team's."""
    paths = []
    for folder in {"", ".claude", ".claude/rules", ".cursor/rules", *map(os.path.dirname, listed)}:
        if workspace.relative(folder) and os.path.isdir(place := workspace.inside(folder)):
            paths += [f"{folder}/{name}".removeprefix("/") for name in os.listdir(place)]
    return [path for path in paths if clients_loading(path)]
