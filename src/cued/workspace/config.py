"""Settings: the defaults, then the repository's, the user's and this clone's files, each over the one before."""

import os

from cued.workspace.files import signature, write_atomic
from cued.workspace.lean import json
from cued.workspace.lean.typing import Any
from cued.workspace.paths import Workspace, user_folder
from cued.workspace.tuples import NamedTuple


class Config(NamedTuple):
    window_budget: int = 1500  # tokens at the start of a context window
    event_budget: int = 600  # tokens for any other event
    share_by_default: bool = False
    holdout: float = 0.0  # the share of sessions in which notes are withheld
    journal_megabytes: int = 200
    test_commands: tuple[str, ...] = ()
    build_commands: tuple[str, ...] = ()
    lint_commands: tuple[str, ...] = ()
    typecheck_commands: tuple[str, ...] = ()
    risky_commands: tuple[str, ...] = ()  # added to the built-in table
    safe_commands: tuple[str, ...] = ()  # taken out of it
    capture: bool = True
    conclusion_limit: int = 300  # how many are kept; 0 keeps and delivers none
    conclusion_after_tokens: int = 300  # the reading that makes an answer worth keeping
    capture_after: int = 0  # discovery calls before cued asks what was learned; 0 never asks that
    capture_cooldown_minutes: int = 20
    trail_limit: int = 0
    episodes: bool = False
    model: str = "Xenova/all-MiniLM-L6-v2"  # a Hugging Face name, a local folder, or "" for none
    similarity_floor: float = 0.0  # 0 uses the fitted floor
    distill_command: str = ""
    ignored_paths: tuple[str, ...] = ()  # never read, copied or indexed


def config_files(workspace: Workspace) -> tuple[str, str, str]:
    """The repository's, the user's and this clone's file, in rising precedence."""
    return (
        os.path.join(workspace.shared, "config.toml"),
        os.path.join(user_folder("config"), "config.toml"),
        workspace.in_store("config.toml"),
    )


def load_config(workspace: Workspace) -> Config:
    return load_config_and_problems(workspace)[0]


def load_config_and_problems(workspace: Workspace) -> tuple[Config, list[str]]:
    """The settings in force, and a line for each file or setting that was passed over."""
    signatures = [signature(path) for path in config_files(workspace)]
    if set(signatures) == {"absent"}:
        return Config(), []
    # Importing the TOML parser would cost every hook a tenth of its time, so the result is kept as JSON.
    cache = workspace.in_store("cache", "config.json")
    key = [*signatures, *Config._fields]
    cached = _read_cache(cache)
    if cached.get("key") != key:
        from cued.workspace.config_file import read_settings

        values, problems = read_settings(workspace, config_files(workspace), Config._field_defaults)
        cached = {"key": key, "values": values, "problems": problems}
        if workspace.is_set_up and not workspace.is_sandboxed:
            write_atomic(cache, json.dumps(cached), durable=False)
    settings: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in cached["values"].items()}
    return Config(**settings), cached["problems"]


def _read_cache(path: str) -> dict[str, Any]:
    try:
        with open(path, "rb") as file:
            return dict(json.load(file))
    except (OSError, ValueError, TypeError):
        return {}
