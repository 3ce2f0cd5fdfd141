"""Reading the checkout's files for the index, and for the answers that quote them."""

import os

from cued.features.search.chunks import split_lines
from cued.features.search.roles import is_written_by_hand, size_limit
from cued.workspace.redaction import redact_source


def read_source(root: str, path: str) -> bytes:
    """Without its secrets. Nothing for a link, or for a file that is gone, unreadable, huge, binary or generated."""
    file = os.path.join(root, path)
    try:
        if os.path.realpath(file) != file or not os.path.isfile(file) or os.path.getsize(file) > size_limit(path):
            return b""
        with open(file, "rb") as opened:
            content = opened.read()
    except OSError:
        return b""
    if not is_written_by_hand(content):
        return b""
    # Before it is parsed, since a secret can be a key, a heading or part of an import as well as a value.
    return redact_source(content.decode("utf-8-sig", "replace"), path).text.encode()


def module_name(path: str) -> str:
    """What a path and an import of it have in common: `retry` for `lib/retry/index.js` and for `../retry`."""
    folder, name = os.path.split(path)
    stem = name.partition(".")[0]
    return os.path.basename(folder) if stem == "index" else stem


def read_lines(root: str, path: str) -> list[str]:
    return split_lines(read_source(root, path))
