"""Keeping the files that hold this machine's paths out of git, through the clone's own `info/exclude`."""

import os
import re

from cued.install.plan import Edit, Target
from cued.workspace.errors import CuedError
from cued.workspace.git import git
from cued.workspace.paths import Workspace, common_dir, find_workspace

_LABEL = "# added by cued init\n"


def exclusion(target: Target, path: str) -> Edit | None:
    """The edit that has git ignore a file, if the file is in the repository."""
    if target.user or not target.workspace.git_dir:
        return None
    relative = next(filter(None, (_as_git_sees(checkout, path) for checkout in _checkouts(target))), None)
    if not relative:
        return None
    lines = _LABEL + "/" + re.sub(r"([\\*?\[ ])", r"\\\1", relative) + "\n"

    def add(text: str) -> str:
        return text if lines in text else text + ("\n" if text and not text.endswith("\n") else "") + lines

    file = os.path.join(common_dir(target.workspace.git_dir), "info", "exclude")
    return Edit(file, relative, add, remove=lambda text: text.replace(lines, ""))


def shown_by_git(target: Target, paths: list[str]) -> list[str]:
    """The untracked files among these that git does not ignore: a `!` rule in a .gitignore beats `info/exclude`."""
    inside = [relative for path in paths if (relative := target.workspace.relative(path))]
    listing = ("ls-files", "--others", "--exclude-standard", "--", *inside)
    return (git(target.workspace, *listing) or "").splitlines() if inside else []


def refuse_planted_link(target: Target, path: str) -> None:
    """The user's own link is followed. One that came with the repository could point a write at any file."""
    for checkout in _checkouts(target):
        prefix = os.path.join(checkout.root, "")
        if not path.startswith(prefix) or _stays_in_bounds(checkout, path):
            continue
        names = path.removeprefix(prefix).split(os.sep)
        tracked = (git(checkout, "ls-files", "--", names[0]) or "").splitlines()
        for link in ("/".join(names[:depth]) for depth in range(1, len(names) + 1)):
            if link in tracked and os.path.islink(os.path.join(checkout.root, link)):
                cause = "outside the checkout, or to another kind of file"
                raise CuedError(f"the repository's link {link} leads {cause}; remove it, or use --user")


def _stays_in_bounds(checkout: Workspace, path: str) -> bool:
    real = checkout.relative(path)
    is_alike = real and os.path.splitext(real)[1] == os.path.splitext(path)[1]
    return bool(real and is_alike and ".git" not in real.lower().split("/"))


def _as_git_sees(checkout: Workspace, path: str) -> str | None:
    """The file itself, or the link to it if it lies outside."""
    folder = checkout.relative(os.path.dirname(path))
    return checkout.relative(path) or (folder and f"{folder}/{os.path.basename(path)}".removeprefix("./"))


def _checkouts(target: Target) -> list[Workspace]:
    return [target.workspace, find_workspace(target.main_root)]
