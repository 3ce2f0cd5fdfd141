"""`cued share`."""

from cued.cli.author import require_user
from cued.cli.common import Json, NoteId, notes_here, tell
from cued.cli.note_views import say_outcome
from cued.notes.lifecycle import share
from cued.workspace.config import load_config
from cued.workspace.git import git


def command(note_id: NoteId, as_json: Json = False) -> None:
    """Move a note into `.cued/notes/`, so that git carries it to your team.

    Example: `cued share k3v9x2 && git add .cued`
    """
    store = notes_here()
    if not load_config(store.workspace).share_by_default:
        require_user("sharing a note")
    stored = share(store, note_id)
    say_outcome(store, stored.note.id, "Shared", as_json)
    path = store.workspace.relative(stored.path)
    is_ignored = git(store.workspace, "ls-files", "--others", "--ignored", "--exclude-standard", "--", stored.path)
    tell(f"Git ignores {path}; take `.cued` out of your ignore files." if is_ignored else f"Commit {path}.")
