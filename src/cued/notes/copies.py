"""Notes that were imported from a document, which stays the original."""

import os
from functools import lru_cache

from cued.notes.note import Note
from cued.notes.stored import Stored
from cued.workspace.config import load_config
from cued.workspace.files import file_name_for, signature
from cued.workspace.lean import re
from cued.workspace.loading import text_if_readable, without_comments
from cued.workspace.paths import Workspace
from cued.workspace.privacy import is_ignored

DOCUMENT_SUFFIXES = (".md", ".mdc", ".markdown", ".cursorrules")
MEMORY = "memory file "  # starts the source of a note from a file outside the checkout
GOES_ON = "(It goes on in "  # starts the last line of a note that holds only the top of its text
COPY_FROM = "(This copy is from "  # starts the last line of a rule that another file gives for other paths
_CUT_OUT = r"(?i)\[(?:redacted|private)"


def is_copy(stored: Stored) -> bool:
    """A note stops being one when somebody shares, rewrites or vouches for it."""
    note = stored.note
    return stored.place == "private" and note.evidence == "unknown" and note.source.lower().endswith(DOCUMENT_SUFFIXES)


def whereabouts(workspace: Workspace, source: str) -> str:
    """The file that holds the path of a client's memory file. A note may be exported, so it names no such path."""
    return workspace.in_store("sources", file_name_for(source))


def has_left_its_source(workspace: Workspace, stored: Stored) -> bool:
    """Nothing is deleted here, since the passage may be back with the next switch of branch."""
    note = stored.note
    if note.source.startswith(MEMORY):
        if not (path := text_if_readable(whereabouts(workspace, note.source))):
            return False
    elif not workspace.relative(note.source) or is_ignored(load_config(workspace), note.source):
        return True
    elif not os.path.exists(path := workspace.inside(note.source)):
        return bool(note.loaded_by)  # any other document may have been imported so that it could go
    return not is_in(note, path)


def is_in(note: Note, path: str) -> bool:
    document = _letters_of_file(path, signature(path))
    # Importing joins a heading, a lead-in and the cells of a row with these marks.
    pieces = re.split(r"[:;] |\n", note.text.partition(GOES_ON)[0].partition(COPY_FROM)[0])
    return all(_letters(piece) in document for piece in pieces if not re.search(_CUT_OUT, piece))


@lru_cache(maxsize=16)
def _letters_of_file(path: str, version: str) -> str:
    return _letters(without_comments(text_if_readable(path)))


def _letters(text: str) -> str:
    return "".join(re.findall(r"[^\W_]+", text))
