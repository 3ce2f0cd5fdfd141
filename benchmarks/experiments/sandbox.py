"""What the experiments share: a throw-away repository, and words that no model could guess."""

import json
import random
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from tests.support.project import Project

# Ids, dates and commit hashes are part of what a model reads, so they are fixed for a run to be repeatable.
_WRITTEN = "2026-08-14T12:00:00Z"


@contextmanager
def sandbox() -> Iterator[Project]:
    """A git repository with an empty store. Meanwhile this process has an empty home too, so no user setting counts."""
    with tempfile.TemporaryDirectory() as folder:
        (home := Path(folder, "home")).mkdir()
        project = Project.create(Path(folder, "repo"), home)
        project.env |= {"GIT_AUTHOR_DATE": _WRITTEN, "GIT_COMMITTER_DATE": _WRITTEN}
        # On a busy machine the deadline would change what the model reads.
        with mock.patch.dict("os.environ", project.env, clear=True), mock.patch("cued.api._SECONDS_PER_EVENT", 60):
            yield project


def add_notes(project: Project, notes: list[dict[str, object]]) -> None:
    fixed = [
        {"id": token(f"id {note['text']}"), "created": _WRITTEN, "evidence": "agent-claimed"} | note for note in notes
    ]
    project.cued("import", "-", "--by", "user", stdin="\n".join(map(json.dumps, fixed)))


def token(seed: str) -> str:
    """One of 190 million words."""
    choose = random.Random(seed).choice
    return "".join(choose("23456789" if place == 2 else "abcdefghjkmnpqrstvwxyz23456789") for place in range(6))


def holds(text: str, word: str) -> bool:
    return re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", text, re.IGNORECASE) is not None


def cell(text: str) -> str:
    """A model's words as one cell of a Markdown table."""
    return " ".join(text.replace("`", "").split()).replace("|", "\\|").replace("<", "&lt;") or "(nothing)"
