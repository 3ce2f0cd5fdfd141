"""Private, redacted copies of files as they were stamped."""

import os
import re
from collections.abc import Iterable

from cued.code.judging.version import Version
from cued.workspace.files import remove, write_atomic
from cued.workspace.globs import matches_path
from cued.workspace.paths import Workspace

_LARGEST = 500_000
# No rule can tell which values in these are secret.
_FILES_OF_SECRETS = (".env", ".env.*", "*.env", "*.pem", "*.key", ".netrc", ".npmrc", ".pypirc", "credentials")


def may_show(version: Version) -> bool:
    name = os.path.basename(version.path).lower()
    is_secret = b"PRIVATE KEY" in version.data or any(matches_path(pattern, name) for pattern in _FILES_OF_SECRETS)
    return not version.is_binary and not is_secret


def save_snapshot(workspace: Workspace, version: Version) -> None:
    place = _place(workspace, version.hash)
    can_write = workspace.is_set_up and not workspace.is_sandboxed
    if can_write and len(version.data) <= _LARGEST and not os.path.exists(place) and may_show(version):
        from cued.workspace.redaction import redact

        write_atomic(place, redact(version.text).text, durable=False)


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
