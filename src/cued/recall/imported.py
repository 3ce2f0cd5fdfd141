"""When a note that was imported from a document is worth its tokens.

The document is the original and the note only a copy, so both are looked at as they are now.
"""

import os
import re
from functools import lru_cache

from cued.code.anchors import parse_ref
from cued.notes.judged import JudgedNote, judge
from cued.notes.note import Note
from cued.notes.store import Stored
from cued.recall.situation import Situation
from cued.workspace.files import file_name_for, signature
from cued.workspace.loading import folder_of, loaded_files, loads_rule, text_if_readable, without_comments
from cued.workspace.paths import Workspace
from cued.workspace.privacy import is_ignored

DOCUMENT_SUFFIXES = (".md", ".mdc", ".markdown", ".cursorrules")
MEMORY = "memory file "  # starts the source of a note from a file outside the checkout
GOES_ON = "(It goes on in "  # starts the last line of a note that holds only the top of its text
COPY_FROM = "(This copy is from "  # starts the last line of a rule that another file gives for other paths
REST_OF_A_RULE = "reference"  # the kind of a passage below that top, which is kept only to say when it is outdated
_CUT_OUT = r"(?i)\[(?:redacted|private)"
_RULE = r"(?i)\b(must|never|always|do not|don't|avoid|should|instead of|careful|beware)\b|[:.*] ?only\b|^only\b"
# An entry of an inventory, such as "Components: `Cart` - sums the prices", or a table's row of that kind.
_ENTRY = r"(?:[^`\n]{1,100}: )?(?:[*_]*`[^`\n]+`[*_]*(?:[ /,&]+| and )?)+(?:[-–—:]|; [^:`\n]+:)\s"  # noqa: RUF001


def why_held_back(situation: Situation, stored: Stored) -> str:
    """Why a note should not go out though its cue holds. Empty for one that may, and for any that is not a copy."""
    if not is_copy(stored):
        return ""
    if _has_left_its_source(situation, stored):
        return "source-gone"
    if stored.note.source.startswith(MEMORY):
        return _unless_outdated(situation, stored) if situation.event.client in stored.note.loaded_by else ""
    event = situation.event
    own = loaded_files(situation.workspace, event.client, folder_of(stored.note.source), event.cwd)
    if _is_loaded(situation, stored.note, own):
        return _unless_outdated(situation, stored)
    return _why_not_second_hand(situation, stored, own) if stored.note.loaded_by else ""


def is_copy(stored: Stored) -> bool:
    """A note stops being one when somebody shares, rewrites or vouches for it."""
    note = stored.note
    return stored.place == "private" and note.evidence == "unknown" and note.source.lower().endswith(DOCUMENT_SUFFIXES)


def whereabouts(workspace: Workspace, source: str) -> str:
    """The file that holds the path of a client's memory file. A note may be exported, so it names no such path."""
    return workspace.in_store("sources", file_name_for(source))


def _unless_outdated(situation: Situation, stored: Stored) -> str:
    """For a client that has read the passage by itself."""
    if not stored.note.anchors:
        return "loaded"
    judged = judge(situation.store, stored)
    if is_outdated(judged):
        return ""
    is_news = _may_be_outdated(judged) and situation.ledger.last_delivery(stored.note.id, judged.state) is None
    return "" if is_news else "loaded"


def _why_not_second_hand(situation: Situation, stored: Stored, own: list[str]) -> str:
    """For a client that has not read the passage, and has the instruction files in `own`."""
    note, folder = stored.note, folder_of(stored.note.source)
    if note.kind == REST_OF_A_RULE:
        return "rest-of-rule"
    if note.cues or note.kind == "directive":  # its author said where it applies
        has_its_own = folder and not note.source.endswith(".mdc") and folder in map(folder_of, own)
        return "other-client" if has_its_own else ""
    if own:
        # Where each client has a file, they say much the same. What remains is a rule on code that its own passes over.
        told = " ".join(text_if_readable(os.path.join(situation.workspace.root, path)) for path in own)
        refs = [parse_ref(anchor.ref) for anchor in note.anchors]
        is_news = any((ref.name or ref.path.rpartition("/")[2]) not in told for ref in refs)
        if not (is_news and re.search(_RULE, note.text)):
            return "other-client"
    is_doubtful = judge(situation.store, stored).state not in ("fresh", "moved", "unanchored")
    return "other-client" if is_doubtful and (own or re.match(_ENTRY, note.text)) else ""


def is_outdated(judged: JudgedNote) -> bool:
    """Whether the text names code that is gone, or a value that has left it. A memory is about how its code works."""
    note = judged.stored.note
    for verdict in judged.verdicts:
        if verdict.state in ("missing", "moved"):
            return True
        lines = verdict.diff.split("\n")
        before, after = (_values(" ".join(line for line in lines if line.startswith(sign))) for sign in "-+")
        quoted = _values(" ".join(re.findall(r"`[^`]*`|\b\d[\d.]*", note.text))) - _values(verdict.ref)
        is_memory_of_it = note.source.startswith(MEMORY) and "::" in verdict.ref
        if verdict.state == "changed" and (is_memory_of_it or ("::" in verdict.ref and quoted & (before - after))):
            return True
    return False


def _may_be_outdated(judged: JudgedNote) -> bool:
    """This is worth saying once. An instruction file merely names most files, and an inventory survives any edit."""
    note = judged.stored.note
    if note.source.startswith(MEMORY):
        return any(verdict.state in ("changed", "unchecked") for verdict in judged.verdicts)
    is_changed = any(verdict.state == "changed" and "::" in verdict.ref for verdict in judged.verdicts)
    return is_changed and not re.match(_ENTRY, note.text)


def _values(text: str) -> set[str]:
    return set(re.findall(r"\d+(?:\.\d+)?|[^\W\d]\w+", text))


def _is_loaded(situation: Situation, note: Note, own: list[str]) -> bool:
    """Teams often keep the same text in each client's file, and it is imported from only one of them."""
    workspace = situation.workspace
    if workspace.relative(note.source) in own or loads_rule(situation.event.client, note.source, bool(own)):
        return True
    return any(_is_in(note, os.path.join(workspace.root, path)) for path in own)


def _has_left_its_source(situation: Situation, stored: Stored) -> bool:
    """Nothing is deleted here, since the passage may be back with the next switch of branch."""
    note, workspace = stored.note, situation.workspace
    if note.source.startswith(MEMORY):
        if not (path := text_if_readable(whereabouts(workspace, note.source))):
            return False
    elif not workspace.relative(note.source) or is_ignored(situation.config, note.source):
        return True
    elif not os.path.exists(path := workspace.inside(note.source)):
        return bool(note.loaded_by)  # any other document may have been imported so that it could go
    return not _is_in(note, path)


def _is_in(note: Note, path: str) -> bool:
    document = _letters_of_file(path, signature(path))
    # Importing joins a heading, a lead-in and the cells of a row with these marks.
    pieces = re.split(r"[:;] |\n", note.text.partition(GOES_ON)[0].partition(COPY_FROM)[0])
    return all(_letters(piece) in document for piece in pieces if not re.search(_CUT_OUT, piece))


@lru_cache(maxsize=16)
def _letters_of_file(path: str, version: str) -> str:
    return _letters(without_comments(text_if_readable(path)))


def _letters(text: str) -> str:
    return "".join(re.findall(r"[^\W_]+", text))
