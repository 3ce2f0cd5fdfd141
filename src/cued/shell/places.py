"""Paths as an Activity gives them."""

import os

from cued.workspace.file_names import windows_form
from cued.workspace.files import IS_WINDOWS
from cued.workspace.paths import Workspace


def place(path: str, cwd: str, root: str) -> str:
    """From the root if the path is inside the checkout, else absolute."""
    absolute = (
        os.path.join(cwd, windows_form(path) if IS_WINDOWS else path)
        .replace("\0", "")
        .encode("utf-8", "replace")
        .decode()
    )
    return Workspace(root, "").relative(absolute) or os.path.normpath(absolute)
