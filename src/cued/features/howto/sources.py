"""The files that define a command or a rule, and whether they still say what they said."""

import binascii
import os
from collections.abc import Iterable, Iterator

from cued.features.howto.record import DefiningFiles
from cued.shell.targets import part_about, settings_text, target_files
from cued.workspace.paths import Workspace

# Many tools keep their settings in a section of one of these. A file with the tool's name counts whole.
_SHARED_FILES = ("pyproject.toml", "setup.cfg", "tox.ini", "cargo.toml")
_OTHER_NAMES = {"tsc": ("tsconfig",), "ruff": ("ruff", "flake8"), "rustc": ("lints",), "gradle": ("build.gradle",)}
_OTHER_NAMES |= {"mvn": ("pom.xml",), "bazel": (".bazelrc",), "cargo": ("rust-toolchain",), "go": ("go.work",)}
_NO_SETTINGS = (".log", ".tsbuildinfo", "cache", "ignore", ".md", ".txt")


def source_of(workspace: Workspace, names: Iterable[str], folders: Iterable[str]) -> DefiningFiles:
    """`names` are a tool's, a script's path, or a runner's and its target's."""
    inside = [folder for folder in folders if folder not in (".", "?") and not os.path.isabs(folder)]
    source = DefiningFiles(tuple(names), tuple(dict.fromkeys(("", *inside))))
    return source._replace(digests=tuple(sorted(_digests(workspace, source))))


def caveat(workspace: Workspace, source: DefiningFiles) -> tuple[str, list[str]]:
    """CHANGED, MISSING or nothing; and the files concerned."""
    then, now = dict(source.digests), dict(_digests(workspace, source))
    differing = sorted(path for path in {*then, *now} if then.get(path) != now.get(path))
    return "MISSING" if then and not now else "CHANGED" if differing else "", differing


def _digests(workspace: Workspace, source: DefiningFiles) -> Iterator[tuple[str, str]]:
    program, *targets = source.names or ("",)
    for folder in source.folders if program else ():
        place = os.path.join(workspace.root, folder)
        names = os.listdir(place) if os.path.isdir(place) and os.access(place, os.R_OK) else []
        for name in {*names, program}:
            if concerns := _how_it_concerns(name, program, targets):
                path = f"{folder}/{name}".lstrip("/")
                if text := _part(workspace, path, concerns):
                    yield path, f"{binascii.crc32(' '.join(text.split()).encode()):08x}"


def _how_it_concerns(name: str, program: str, targets: list[str]) -> tuple[str, ...] | None:
    """The words that mark the file's part about a program; ("",) if that is all of it, and None if it has none."""
    lowered, tool_names = name.lower(), _OTHER_NAMES.get(program, (program,))
    if files := target_files(program):
        return tuple(targets or [""]) if lowered in files else None
    is_named = any(lowered.lstrip(".").startswith(each.lstrip(".")) for each in tool_names)
    if name == program or (is_named and not lowered.endswith(_NO_SETTINGS)):
        return ("",)
    return tool_names if lowered in _SHARED_FILES else None


def _part(workspace: Workspace, path: str, words: tuple[str, ...]) -> str:
    text = "" if workspace.relative(path) is None else settings_text(os.path.join(workspace.root, path))
    return text if words == ("",) else part_about(text, *words)
