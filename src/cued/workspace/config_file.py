"""Reading and checking the config files."""

import os
from collections.abc import Mapping, Sequence

from cued.workspace.errors import CuedError
from cued.workspace.files import read_text
from cued.workspace.paths import Workspace
from cued.workspace.toml_text import parse_toml

MAX_CONFIG_BYTES = 64_000

# A cloned repository's file is untrusted: it may not pick a model, name a program, share, withhold or silence.
USER_ONLY = frozenset({"share_by_default", "holdout", "journal_megabytes", "safe_commands", "model", "distill_command"})
_RANGES = {
    "window_budget": (100, 2400),  # clients cut hook output at about 10,000 characters
    "event_budget": (100, 2400),
    "holdout": (0, 1),
    "journal_megabytes": (1, 100_000),
    "conclusion_limit": (0, 5000),
    "conclusion_after_tokens": (0, 1_000_000),
    "capture_after": (0, 10_000),
    "capture_cooldown_minutes": (0, 10_000),
    "trail_limit": (0, 2000),
    "similarity_floor": (0, 1),
}


def read_settings(
    workspace: Workspace, files: Sequence[str], defaults: Mapping[str, object]
) -> tuple[dict[str, object], list[str]]:
    """The valid settings, merged, and a line for each thing that was passed over. The repository's file is first."""
    values: dict[str, object] = {}
    problems: list[str] = []
    ignored: list[str] = []
    for path in filter(os.path.isfile, files):
        from_repository = path == files[0]
        try:
            table = parse_toml(read_text(workspace.inside(path) if from_repository else path, MAX_CONFIG_BYTES))
        except (CuedError, OSError, ValueError) as error:
            problems.append(f"{path} is ignored: {error}")
            continue
        for written, value in table.items():
            name = written.strip().lower().replace("-", "_")
            if problem := _problem(name, value, defaults.get(name), from_repository):
                problems.append(f"{path}: `{written}` is ignored: {problem}")
            elif name == "ignored_paths":  # a later file may add to these, and never take one away
                ignored += value
                values[name] = ignored
            else:
                values[name] = value
    return values, problems


def _problem(name: str, value: object, default: object, from_repository: bool) -> str:
    if default is None:
        return "there is no such setting"
    if from_repository and name in USER_ONLY:
        return "only your own config can set it"
    if isinstance(default, tuple):
        is_list = isinstance(value, list) and all(isinstance(item, str) for item in value)
        return "" if is_list else "it takes a list of strings"
    if name in _RANGES:
        low, high = _RANGES[name]
        is_number = isinstance(value, int | float) and type(value) in (int, type(default)) and low <= value <= high
        return "" if is_number else f"it takes a {'whole ' * isinstance(default, int)}number from {low} to {high:,}"
    if type(value) is not type(default):
        return "it takes true or false" if isinstance(default, bool) else "it takes a string"
    return ""
