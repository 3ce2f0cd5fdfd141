"""When a note that was imported from a document is worth its tokens.

The document is the original and the note only a copy, so both are looked at as they are now.
"""

import os
import re

from cued.code.anchors import parse_ref
from cued.notes.copies import MEMORY, has_left_its_source, is_copy, is_in
from cued.notes.judged import JudgedNote, judge
from cued.notes.note import Note
from cued.notes.store import Stored
from cued.recall.situation import Situation
from cued.workspace.loading import folder_of, is_foreign, loaded_files, loads_rule, text_if_readable
from cued.workspace.paths import Workspace

REST_OF_A_RULE = (
    "reference"  # the kind of a passage below the top of a long rule, which is kept only to say when it is outdated
)
_RULE = r"(?i)\b(must|never|always|do not|don't|avoid|should|instead of|careful|beware)\b|[:.*] ?only\b|^only\b"
_DEFINES = r"(?m)^(?:\w+ )*(?:def|class|func|fn|function|const|type|interface|struct|enum)"
# An entry of an inventory, such as "Components: `Cart` - sums the prices", or a table's row of that kind.
_ENTRY = r"(?:[^`\n]{1,100}: )?(?:[*_]*`[^`\n]+`[*_]*(?:[ /,&]+| and )?)+(?:[-–—:]|; [^:`\n]+:)\s"  # noqa: RUF001


def why_held_back(situation: Situation, stored: Stored) -> str:
    """Why a note should not go out though its cue holds. Empty for one that may, and for any that is not a copy."""
    if not is_copy(stored):
        return ""
    if has_left_its_source(situation.workspace, stored):
        return "source-gone"
    if stored.note.source.startswith(MEMORY):
        return _unless_outdated(situation, stored) if situation.event.client in stored.note.loaded_by else ""
    event = situation.event
    own = loaded_files(situation.workspace, event.client, folder_of(stored.note.source), event.cwd)
    if _is_loaded(situation, stored.note, own):
        return _unless_outdated(situation, stored)
    return _why_not_second_hand(situation, stored, own) if stored.note.loaded_by else ""


def _unless_outdated(situation: Situation, stored: Stored) -> str:
    """For a client that has read the passage by itself."""
    if all(_plainly_holds(situation.workspace, stored.note, anchor.ref) for anchor in stored.note.anchors):
        return "loaded"
    judged = judge(situation.store, stored)
    if is_outdated(judged):
        return ""
    is_news = _may_be_outdated(judged) and situation.ledger.last_delivery(stored.note.id, judged.state) is None
    return "" if is_news else "loaded"


def _plainly_holds(workspace: Workspace, note: Note, written_ref: str) -> bool:
    """Most passages only need their code to exist. A full verdict on code that has changed costs a hook too much."""
    ref = parse_ref(written_ref)
    if note.source.startswith(MEMORY) or not workspace.relative(ref.path):
        return False
    if not ref.symbol:
        return os.path.exists(workspace.inside(ref.path))
    if "." in ref.symbol or not re.match(_ENTRY, note.text) or _quoted(note, written_ref):
        return False
    return bool(re.search(rf"{_DEFINES} {re.escape(ref.symbol)}\b", text_if_readable(workspace.inside(ref.path))))


def _why_not_second_hand(situation: Situation, stored: Stored, own: list[str]) -> str:
    """For a client that has not read the passage, and has the instruction files in `own`."""
    note, folder = stored.note, folder_of(stored.note.source)
    if note.kind == REST_OF_A_RULE:
        return "rest-of-rule"
    # A bare file name in a prompt may be that of any folder's file, and a read there brings the rule soon enough.
    if is_foreign(note.source) or (situation.event.kind == "prompt" and folder not in situation.event.text):
        return "elsewhere"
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
        quoted = _quoted(note, verdict.ref)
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


def _quoted(note: Note, ref: str) -> set[str]:
    return _values(" ".join(re.findall(r"`[^`]*`|\b\d[\d.]*", note.text))) - _values(ref)


def _values(text: str) -> set[str]:
    return set(re.findall(r"\d+(?:\.\d+)?|[^\W\d]\w+", text))


def _is_loaded(situation: Situation, note: Note, own: list[str]) -> bool:
    """Teams often keep the same text in each client's file, and it is imported from only one of them."""
    workspace = situation.workspace
    if workspace.relative(note.source) in own or loads_rule(situation.event.client, note.source, bool(own)):
        return True
    return any(is_in(note, os.path.join(workspace.root, path)) for path in own)
