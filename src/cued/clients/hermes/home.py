"""Where Hermes keeps its config, plugins and sessions."""

import os
import sys

from cued.workspace.files import read_text


def hermes_home() -> str:
    """The folder of the profile that a plain `hermes` would use."""
    windows = os.environ.get("LOCALAPPDATA") if sys.platform == "win32" else None
    default = os.path.join(windows, "hermes") if windows else os.path.expanduser(os.path.join("~", ".hermes"))
    root = os.path.abspath(os.environ.get("HERMES_HOME") or default)
    chosen = os.path.join(root, "active_profile")
    profile = read_text(chosen).strip() if os.path.isfile(chosen) else ""
    return os.path.join(root, "profiles", profile) if profile not in ("", "default") else root
