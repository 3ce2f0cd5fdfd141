"""Private, redacted copies of files as they were stamped."""

import os
import re
from collections.abc import Iterable

from cued.code.judging.version import Version
from cued.workspace.files import remove, write_atomic
from cued.workspace.paths import Workspace
from cued.workspace.privacy import holds_secrets

_LARGEST = 500_000


def may_show(version: Version) -> bool:
    return not (version.is_binary or b"PRIVATE KEY" in version.data or holds_secrets(version.path))


def save_snapshot(workspace: Workspace, version: Version) -> None:
    place = _place(workspace, version.hash)
    can_write = workspace.is_set_up and not workspace.is_sandboxed
    if can_write and len(version.data) <= _LARGEST and not os.path.exists(place) and may_show(version):
        from cued.workspace.redaction import redact_source

        write_atomic(place, redact_source(version.text, version.path).text, durable=False)


def load_snapshot(workspace: Workspace, path: str, file_hash: str) -> Version | None:
    if not _is_hash(file_hash) or not os.path.isfile(place := _place(workspace, file_hash)):
        return None
    with open(place, "rb") as file:
        return Version(workspace, path, file.read())


def drop_snapshots(workspace: Workspace, file_hashes: Iterable[str]) -> None:
    for file_hash in filter(_is_hash, file_hashes):
        remove(_place(workspace, file_hash))


def _is_hash(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{16}", text))


def _place(workspace: Workspace, file_hash: str) -> str:
    return workspace.in_store("snapshots", file_hash)
