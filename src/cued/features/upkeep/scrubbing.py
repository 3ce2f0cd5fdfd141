"""Taking a forgotten text out of the work state."""

from cued.features.progress.handoffs import drop_handoffs
from cued.features.tasks.store import scrub_tasks
from cued.workspace.paths import Workspace


def scrub(workspace: Workspace, text: str) -> list[str]:
    """Take a text out of tasks and handoffs, and return the task files that held it.

    Handoffs are summed up from the journal, so that must be scrubbed first.
    """
    drop_handoffs(workspace)
    return scrub_tasks(workspace, text, "[forgotten]") if text.strip() else []
