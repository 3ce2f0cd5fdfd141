"""The files and symbols that an agent had in use before a compaction, at the lines where they are now."""

import os
from collections.abc import Iterator, Sequence

from cued.code.languages import language_of
from cued.code.outline import Symbol
from cued.recall.situation import Block
from cued.recall.wording import listed, plain
from cued.session.work import Touch, Work
from cued.workspace.config import Config
from cued.workspace.git import git
from cued.workspace.lean import re
from cued.workspace.paths import Workspace
from cued.workspace.privacy import holds_secrets, is_ignored
from cued.workspace.redaction import redact_source

_DETAILED_FILES = 4
_NAMED_FILES = 5
_MOST_SYMBOLS = 3
_PARSED_BYTES = 120_000  # in all: parsing is most of this event's time
_TIME_RESERVE = 1.0  # seconds
_END = 10**9
Lines = Sequence[tuple[int, int]]


def working_set(workspace: Workspace, config: Config, work: Work, agent: str) -> Iterator[Block]:
    """Edited files first, then those that were read, the latest first."""
    edited = _in_use(workspace, work.edits, agent)
    paths = list(dict.fromkeys([*edited[: _DETAILED_FILES - 1], *_in_use(workspace, work.reads, agent), *edited]))
    detailed = paths[:_DETAILED_FILES]
    changed = _changed_lines(workspace, [path for path in detailed if path in edited])
    searched = set(re.findall(r"\w+", " ".join(work.searches)))
    allowance, parts = _PARSED_BYTES, []
    for path in detailed:
        read = [(first, last or _END) for first, last in work.reads[path].ranges] if path in work.reads else []
        size = os.path.getsize(os.path.join(workspace.root, path))
        symbols = []
        has_focus = path in edited or searched or _describe(read)  # or any choice of symbols would be arbitrary
        if has_focus and size <= allowance and workspace.time_left() > _TIME_RESERVE and _may_be_shown(config, path):
            allowance -= size
            symbols = _chosen(_symbols(workspace, path), changed.get(path, ()), read, searched)
        use = "edited" if path in edited else f"read{_describe(read)}"
        lines = "".join(f"\n  {s.first_line}-{s.last_line} {_signature(s, path)}" for s in symbols)
        parts.append(f"{plain(path)} ({use}){':' * bool(lines)}{lines}")
    if rest := paths[_DETAILED_FILES:]:
        parts.append(f"Also in use: {listed(rest, _NAMED_FILES)}")
    if parts:
        yield Block("brief:files", "- [working set, observed] " + "\n  ".join(parts))


def _may_be_shown(config: Config, path: str) -> bool:
    return bool(language_of(path)) and not (holds_secrets(path) or is_ignored(config, path))


def _in_use(workspace: Workspace, touches: dict[str, Touch], agent: str) -> list[str]:
    mine = [path for path, touch in reversed(touches.items()) if agent in touch.agents]
    return [p for p in mine if os.path.isfile(os.path.join(workspace.root, p)) and workspace.relative(p) == p]


def _symbols(workspace: Workspace, path: str) -> Sequence[Symbol]:
    from cued.code.syntax import parse

    if not os.access(place := os.path.join(workspace.root, path), os.R_OK):
        return ()
    with open(place, "rb") as file:
        parsed = parse(path, file.read())
    # The "signature" of a key in a data file is its value, which may be a secret.
    return [symbol for symbol in parsed.symbols() if symbol.kind != "key"] if parsed else ()


def _chosen(symbols: Sequence[Symbol], changed: Lines, read: Lines, searched: set[str]) -> list[Symbol]:
    partial = [lines for lines in read if lines != (1, _END)]

    def interest(symbol: Symbol) -> int:
        is_container = symbol.kind in ("class", "type")
        return (
            8 * (_overlaps(symbol, changed) and not is_container)
            + 4 * (symbol.name.rpartition(".")[2] in searched)
            + 2 * _overlaps(symbol, partial)
            + (symbol.kind != "constant" and (not partial or len(partial) < len(read) or _overlaps(symbol, changed)))
        )

    best = sorted(filter(interest, symbols), key=interest, reverse=True)[:_MOST_SYMBOLS]
    return sorted(best, key=lambda symbol: symbol.first_line)


def _overlaps(symbol: Symbol, lines: Lines) -> bool:
    return any(first <= symbol.last_line and symbol.first_line <= last for first, last in lines)


def _signature(symbol: Symbol, path: str) -> str:
    head = redact_source(symbol.signature, path).text
    return plain(head if symbol.name in head else f"{symbol.name}: {head}", 120)


def _describe(read: Lines) -> str:
    if not read or (1, _END) in read:
        return ""
    return " at lines " + ", ".join(f"{first}-{'end' if last == _END else last}" for first, last in sorted(set(read)))


def _changed_lines(workspace: Workspace, paths: Sequence[str]) -> dict[str, list[tuple[int, int]]]:
    """The journal knows which files were edited, and git knows where."""
    found: dict[str, list[tuple[int, int]]] = {}
    diff = git(workspace, "diff-index", "--patch", "--unified=0", "--no-prefix", "HEAD", "--", *paths) if paths else ""
    path = ""
    for line in (diff or "").split("\n"):
        if line.startswith("+++ ") and line[4:].rstrip("\t") in paths:
            path = line[4:].rstrip("\t")
        elif line.startswith("@@ "):
            first, _, count = line.split()[2].partition(",")
            found.setdefault(path, []).append((int(first), int(first) + max(int(count or 1), 1) - 1))
    return found
