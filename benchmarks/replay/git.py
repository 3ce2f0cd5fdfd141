"""Git, without the settings or hooks of whoever runs the benchmark."""

import io
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path


def git(repository: Path, *arguments: str, stdin: str = "", when: float = 0) -> str:
    return _run(repository, arguments, stdin, when).decode(errors="replace")


def blobs(repository: Path, names: Sequence[str]) -> list[bytes | None]:
    """The content of each object, or None for one that the repository lacks."""
    stream = io.BytesIO(_run(repository, ("cat-file", "--batch"), "".join(f"{name}\n" for name in names)))
    found: list[bytes | None] = []
    for _ in names:
        size = stream.readline().split()[-1]
        found.append(stream.read(int(size) + 1)[:-1] if size.isdigit() else None)
    return found


def _run(repository: Path, arguments: Sequence[str], stdin: str, when: float = 0) -> bytes:
    identity = {"NAME": "replay", "EMAIL": "replay@example.com", "DATE": f"@{int(when)} +0000"}
    environment = {f"GIT_{role}_{part}": value for role in ("AUTHOR", "COMMITTER") for part, value in identity.items()}
    environment |= {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_LITERAL_PATHSPECS": "1"}
    command = ["git", "-C", str(repository), *arguments]
    done = subprocess.run(command, input=stdin.encode(), env=environment, capture_output=True, check=False)
    if done.returncode:
        raise SystemExit(f"`git {' '.join(arguments)}` failed in {repository}: {done.stderr.decode(errors='replace')}")
    return done.stdout
