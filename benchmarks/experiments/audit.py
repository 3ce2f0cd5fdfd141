"""Which files a transcript's tool calls name, read from its raw rows with none of cued's own parsing."""

import gzip
import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

_FILE_TOOLS = ("Read", "Edit", "Write", "MultiEdit")
_WORD = re.compile(r"""[^\s"'`;|&<>()=]+""")
_SOURCE_FILE = re.compile(r"(?<![\w./-])(?:\./)?((?:\w[\w.-]*/){2,}\w[\w-]*\.[a-z]{2,5})(?![\w/])")


class Call(NamedTuple):
    """Paths are from the session's first folder."""

    opened: str = ""  # by a file tool
    succeeded: bool = True
    words: tuple[str, ...] = ()  # of a shell command, each as a path from every folder that the shell has been in
    mentioned: tuple[str, ...] = ()  # files that only its result names, as in a listing
    text: str = ""


def calls_in(transcript: str) -> dict[str, Call]:
    """The calls of a Claude Code transcript, by id."""
    calls: dict[str, Call] = {}
    root, folders = "", ["."]
    for row in _rows(transcript):
        root = root or row.get("cwd", "")
        content = row.get("message", {}).get("content")
        for block in content if isinstance(content, list) else ():
            if block["type"] == "tool_use":
                calls[block["id"]] = _call(block["name"], block["input"], root, folders)
            elif block["type"] == "tool_result" and (call := calls.get(block["tool_use_id"])):
                mentioned = _SOURCE_FILE.findall(str(block.get("content")).replace(f"{root}/", ""))
                succeeded = not block.get("is_error")
                calls[block["tool_use_id"]] = call._replace(succeeded=succeeded, mentioned=tuple(mentioned))
    return calls


def justification(
    path: str, call: Call | None, earlier: Iterable[str], after_compaction: bool = False, listed: bool = False
) -> str:
    """Why a note on this file may fire now, or "" for a false alarm. `earlier`: files whose notes rightly fired."""
    now = "opened" if call and call.opened == path else ""
    if call and any(_is_named(path, word) for word in call.words):
        now = "named"
    if listed:
        return "listed" if now or path in earlier else ""
    return "restored" if after_compaction and path in earlier else now


def _is_named(path: str, word: str) -> bool:
    return path.count("/") == word.count("/") and fnmatchcase(path, word)


def _call(tool: str, given: dict[str, Any], root: str, folders: list[str]) -> Call:
    """Adds to `folders` those that the call may enter: the client sometimes puts its shell back at the root."""

    def local(path: str, folder: str = ".") -> str:
        return posixpath.relpath(posixpath.join(root, folder, path), root)

    if tool in _FILE_TOOLS and "file_path" in given:
        return Call(local(given["file_path"]), text=f"{tool} {local(given['file_path'])}")
    words = _WORD.findall(given.get("command", "")) if tool == "Bash" else []
    for word, following in pairwise(words):
        if word == "cd":
            folders += [local(following, folders[-1]), local(following)]
    return Call(words=tuple({local(word, folder) for word in words for folder in set(folders)}), text=" ".join(words))


def _rows(transcript: str) -> Iterator[dict[str, Any]]:
    data = Path(transcript).read_bytes()
    lines = (gzip.decompress(data) if transcript.endswith(".gz") else data).splitlines()
    return (json.loads(line) for line in lines if line.strip())
