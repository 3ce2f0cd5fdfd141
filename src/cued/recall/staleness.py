"""Which notes a person is asked to look at. The status, the review and the report all count by this."""

from cued.notes.copies import MEMORY, is_copy
from cued.notes.judged import DOUBTFUL, WITHDRAWN, JudgedNote
from cued.notes.note import KINDS
from cued.recall.imported import is_outdated


def needs_review(judged: JudgedNote) -> bool:
    """A conclusion is replaced with no help, and a passage of a document is not wrong after each edit of its code."""
    note = judged.stored.note
    if note.kind not in KINDS or judged.state in WITHDRAWN:
        return False
    if is_copy(judged.stored) and note.loaded_by and not note.source.startswith(MEMORY):
        return is_outdated(judged) and judged.state in DOUBTFUL
    return judged.state in DOUBTFUL or judged.evidence == "contradicted"
