"""Which of a checkout's instruction files each client puts before its model by itself."""

import os
import posixpath
import re

from cued.workspace.errors import CuedError
from cued.workspace.files import list_files, read_text
from cued.workspace.globs import matches_path
from cued.workspace.paths import Workspace
from cued.workspace.tuples import NamedTuple

MAX_DOCUMENT_BYTES = 1_000_000
_MOST_INCLUDED = 200


class Loading(NamedTuple):
    """How one client reads instructions. Names are relative to a folder, with spaces between them."""

    first_of: str = ""  # it reads the first of these that exists
    all_of: str = ""
    rules: str = ""  # patterns of rule files, which it matches against the files in hand
    on_entering: str = ""  # read in any folder that the agent works in, and not only where the session started
    includes: bool = False  # whether it follows `@path`


LOADING = {
    "claude-code": Loading(
        "CLAUDE.md .claude/CLAUDE.md AGENTS.md",
        "CLAUDE.local.md .claude/CLAUDE.md",
        ".claude/rules/**/*.md",
        on_entering="CLAUDE.md CLAUDE.local.md",
        includes=True,
    ),
    "codex": Loading("AGENTS.override.md AGENTS.md"),
    "gemini-cli": Loading("GEMINI.md", on_entering="GEMINI.md", includes=True),
    "opencode": Loading("AGENTS.md CLAUDE.md CONTEXT.md"),
    "hermes": Loading(".hermes.md HERMES.md AGENTS.md CLAUDE.md .cursorrules"),
    "copilot": Loading(
        all_of="AGENTS.md CLAUDE.md GEMINI.md .github/copilot-instructions.md",
        rules=".github/instructions/**/*.instructions.md",
    ),
    "cursor": Loading(
        all_of="AGENTS.md .cursorrules", rules=".cursor/rules/**/*.mdc .cursor/rules/**/*.md", on_entering="AGENTS.md"
    ),
}
_FOREIGN_FOLDERS = {"node_modules", "vendor", "third_party", "fixtures", "__fixtures__", "testdata", "test_data"}
_COMMON_NAMES = "CONTEXT.md HERMES.md"  # mostly ordinary documents, so not taken for instructions
_FALLBACK_RULES = {"hermes": ".cursor/rules/*.mdc"}  # read only where the client finds no other file


def clients_loading(path: str) -> tuple[str, ...]:
    """The clients that may read the file at this root-relative path as instructions; none for any other file."""
    if not path.lower().endswith((".md", ".mdc", ".cursorrules")) or _is_any(path, _COMMON_NAMES):
        return ()
    return tuple(name for name, way in LOADING.items() if _is_any(path, f"{way.first_of} {way.all_of} {way.rules}"))


def is_foreign(path: str) -> bool:
    """Whether an instruction file is a dependency's, or data for a test."""
    return not _FOREIGN_FOLDERS.isdisjoint(path.lower().split("/")[:-1])


def folder_of(path: str) -> str:
    """The folder that an instruction file speaks for. Empty for the root."""
    return re.sub(r"(?:^|/)\.(?:claude|cursor|github)(?:/.*)?$", "", posixpath.dirname(path))


def loaded_files(workspace: Workspace, client: str, folder: str, cwd: str) -> list[str]:
    """The real paths of what a client at work in `cwd` reads from the root down to `folder`, with their includes."""
    way = LOADING.get(client, Loading())
    started = f"{workspace.relative(cwd)}/" if cwd else ""
    parts = folder.split("/") if folder else []
    paths: list[str] = []
    for place in ("".join(f"{part}/" for part in parts[:depth]) for depth in range(len(parts) + 1)):
        if started.startswith(place):
            paths += _existing(workspace, place, way.first_of.split())[:1]
            paths += _existing(workspace, place, way.all_of.split())
        else:
            paths += _existing(workspace, place, way.on_entering.split())
    return with_includes(workspace, paths) if way.includes else list(dict.fromkeys(paths))


def loads_rule(client: str, path: str, has_other_files: bool) -> bool:
    fallback = "" if has_other_files else _FALLBACK_RULES.get(client, "")
    return _is_any(path, f"{LOADING.get(client, Loading()).rules} {fallback}")


def with_includes(workspace: Workspace, paths: list[str]) -> list[str]:
    """These files, then those that their `@path` words bring in. Nothing outside the checkout is followed."""
    found = list(dict.fromkeys(paths))
    for path in found:  # which grows meanwhile
        prose = re.sub(r"(?s)```.*?(?:```|\Z)|`[^`\n]*`", "", text_if_readable(os.path.join(workspace.root, path)))
        for written in re.findall(r"(?<![^\s(*])@([\w./-]{1,300}\w)", prose)[:_MOST_INCLUDED]:
            included = _existing(workspace, "", [posixpath.join(posixpath.dirname(path), written)])
            found += [each for each in included if each not in found and len(found) < _MOST_INCLUDED]
    return found


def text_if_readable(path: str) -> str:
    try:
        return read_text(path, MAX_DOCUMENT_BYTES)
    except (CuedError, OSError):
        return ""


def without_comments(document: str) -> str:
    """With as many lines as before. An open comment is matched too, so that a run of them is scanned only once."""

    def blanked_if_closed(comment: re.Match[str]) -> str:
        return "\n" * comment[0].count("\n") if comment[0].endswith("-->") else comment[0]

    return re.sub(r"(?s)<!--.{0,5000}?-->|<!--.{0,5000}", blanked_if_closed, document)


def _existing(workspace: Workspace, folder: str, names: list[str]) -> list[str]:
    real = (workspace.relative(_in_any_case(workspace, folder + name)) for name in names)
    return [path for path in real if path and os.path.isfile(os.path.join(workspace.root, path))]


def _in_any_case(workspace: Workspace, path: str) -> str:
    """On macOS and Windows a client finds `claude.md` too, and teams commit it so."""
    folder, name = os.path.split(os.path.join(workspace.root, path))
    if os.path.lexists(os.path.join(folder, name)) or not workspace.relative(folder):
        return path
    alike = (entry.path for entry in list_files(folder, name.lower()) if len(entry.name) == len(name))
    return next(alike, path)


def _is_any(path: str, patterns: str) -> bool:
    return any(matches_path(f"**/{pattern}", path.lower()) for pattern in patterns.lower().split())
