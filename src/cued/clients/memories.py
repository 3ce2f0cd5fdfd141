"""Where the clients keep their own memory. cued reads these files and never writes to them."""

import glob
import json
import os

from cued.clients import load
from cued.clients.claude_code.transcript import memory_folder
from cued.clients.gemini_cli.transcript import client_folder
from cued.clients.hermes.home import hermes_home
from cued.workspace.files import list_files
from cued.workspace.git import git_paths
from cued.workspace.loading import text_if_readable
from cued.workspace.paths import Workspace
from cued.workspace.tuples import NamedTuple


class MemoryFile(NamedTuple):
    client: str
    path: str
    is_about_all_projects: bool = False

    @property
    def name(self) -> str:
        """As notes give their source. The first release read only Claude Code's, and so named no client."""
        owner = "" if self.client == "claude-code" else f"{load(self.client).program}/"
        return owner + os.path.basename(self.path)


def memory_files(workspace: Workspace) -> list[MemoryFile]:
    codex = os.environ.get("CODEX_HOME") or os.path.expanduser(os.path.join("~", ".codex"))
    folders = [
        ("claude-code", _claude_folder(workspace)),
        *(("gemini-cli", each) for each in _gemini_folders(workspace)),
    ]
    own = [MemoryFile(client, entry.path) for client, folder in folders for entry in list_files(folder, ".md")]
    for_all = [
        MemoryFile("codex", os.path.join(codex, "memories", "MEMORY.md"), True),
        MemoryFile("codex", os.path.join(codex, "memories", "memory_summary.md"), True),
        MemoryFile("hermes", os.path.join(hermes_home(), "memories", "MEMORY.md"), True),
    ]
    return sorted(own) + [each for each in for_all if os.path.isfile(each.path)]


def _claude_folder(workspace: Workspace) -> str:
    """The team's settings are passed over, or a repository could have any folder of the user's read."""
    user = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser(os.path.join("~", ".claude"))
    local = os.path.join(".claude", "settings.local.json")
    is_own = not git_paths(workspace, "ls-files", "--", local) if workspace.git_dir else False
    for settings in [os.path.join(workspace.root, local)] * is_own + [os.path.join(user, "settings.json")]:
        try:
            chosen = json.loads(text_if_readable(settings))["autoMemoryDirectory"]
            return os.path.join(workspace.root, os.path.expanduser(chosen))
        except (ValueError, KeyError, TypeError):
            continue
    return memory_folder(workspace.main_root)


def _gemini_folders(workspace: Workspace) -> list[str]:
    markers = glob.glob(os.path.join(glob.escape(client_folder()), "tmp", "*", ".project_root"))
    roots = {marker: text_if_readable(marker).strip() for marker in markers}
    ours = (marker for marker, root in roots.items() if root and os.path.realpath(root) == workspace.main_root)
    return [os.path.join(os.path.dirname(marker), "memory") for marker in ours]
