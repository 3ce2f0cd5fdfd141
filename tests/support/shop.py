"""A small project that many tests save notes about."""

import pytest

RETRY = """\
LIMIT = 3


def backoff(attempt):
    if attempt >= LIMIT:
        return None
    return 2**attempt


def jitter(delay):
    return delay * 1.1
"""
BACKOFF = "src/retry.py::backoff"
CLAIM = "Retries stop after 3 attempts because the gateway locks the card"
AGENT_SHELL = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "one"}


@pytest.fixture
def shop(project):
    project.write("src/retry.py", RETRY)
    project.write("src/cart.py", "def total(prices):\n    return sum(prices)\n")
    project.commit()
    return project


def stored_bytes(project):
    """Everything that cued has written, in lower case."""
    folders = [project.root / ".git" / "cued", project.root / ".cued", project.home]
    return b"\n".join(file.read_bytes().lower() for folder in folders for file in folder.rglob("*") if file.is_file())


def save(project, text, by="user", anchors=(), **fields):
    """As `cued remember` would, without the cost of a process."""
    from cued.code.anchors import Anchor
    from cued.notes.note import Author, Note
    from cued.notes.store import open_store
    from cued.notes.writing import remember

    note = Note(text, anchors=tuple(map(Anchor, anchors)), **fields)
    return remember(open_store(project.workspace), note, Author(by)).note.id
