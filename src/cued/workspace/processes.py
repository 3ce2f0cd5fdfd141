"""Ending a process that has taken too long."""

import contextlib

import psutil


def kill_with_children(pid: int) -> None:
    """What hangs is often a child, such as one of git's filters, and it would outlive its parent."""
    with contextlib.suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for process in [parent, *parent.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
