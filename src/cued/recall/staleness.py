"""Which notes a person is asked to look at. The status, the review and the report all count by this."""

from cued.notes.note import KINDS
from cued.notes.standing import DOUBTFUL, WITHDRAWN, Standing
from cued.recall.imported import MEMORY, is_copy, is_outdated


def needs_review(standing: Standing) -> bool:
    """A conclusion is replaced with no help, and a passage of a document is not wrong after each edit of its code."""
    note = standing.stored.note
    if note.kind not in KINDS or standing.state in WITHDRAWN:
        return False
    if is_copy(standing.stored) and note.loaded_by and not note.source.startswith(MEMORY):
        return is_outdated(standing) and standing.state in DOUBTFUL
    return standing.state in DOUBTFUL or standing.evidence == "contradicted"
