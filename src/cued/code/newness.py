"""Whether a file may hold code that it did not have at some time. The gate shares this, so its imports are light."""

import os

from cued.workspace.files import changed_at


def changed_since(root: str, path: str, time_ns: int) -> bool:
    """Whether a file may have been written, or have come to this path, after that time.

    Renaming a folder changes both it and its parent. Creating a file in it changes only the folder.
    """
    names = path.split("/")
    try:
        is_newer = [changed_at(os.stat(os.path.join(root, *names[:n]))) > time_ns for n in range(len(names) + 1)]
    except (OSError, ValueError):
        return False
    return is_newer[-1] or any(is_newer[at] and is_newer[at + 1] for at in range(len(names)))
