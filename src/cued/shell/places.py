"""Paths as an Activity gives them."""

import os

from cued.workspace.paths import Workspace


def place(path: str, cwd: str, root: str) -> str:
    """From the root if the path is inside the checkout, else absolute."""
    absolute = os.path.join(cwd, path).replace("\0", "").encode("utf-8", "replace").decode()
    return Workspace(root, "").relative(absolute) or os.path.normpath(absolute)
