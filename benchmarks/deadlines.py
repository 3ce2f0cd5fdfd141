"""Times every hook while something stalls: `uv run python -m benchmarks.deadlines`."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.kills import new_project
from benchmarks.support import Run, peak_megabytes, print_table
from cued.clients import NAMES
from cued.notes.store import open_store
from tests.faults import hooks
from tests.support.project import Project, clean_environment

NOTES = 10_000


def _seconds(shop: Project, client: str, sent: str | None, path: str) -> float:
    """With nothing to send, stdin stays open."""
    started, pipe = time.monotonic(), subprocess.PIPE
    environment = shop.env | {"PATH": path}
    with subprocess.Popen(hooks.hook_words(client), cwd=shop.root, env=environment, stdin=pipe, stdout=pipe) as hook:
        hook.communicate(sent.encode()) if sent else hook.wait()
    return time.monotonic() - started


def _row(name: str, shop: Project, cases: list[tuple[str, str | None]], path: str = "") -> list[object]:
    longest = max(_seconds(shop, client, sent, path or shop.env["PATH"]) for client, sent in cases)
    return [name, len(cases), f"{longest:.2f}", len(hooks.processes_in(shop))]


def measure(shop: Project) -> None:
    hooks.lived_in(shop)
    for number in range(NOTES):
        shop.write(f".git/cued/notes/n{number}.md", f'+++\n[[cues]]\npath = "pkg{number}"\n+++\nFact {number}\n')
    open_store(shop.workspace)
    every = [(client, sent) for client in NAMES for sent in hooks.payloads(client, shop.root).values()]
    huge = [
        (client, sent.replace("OUTPUT", "Error: it broke. " * 1_200_000)) for client, sent in every if "OUTPUT" in sent
    ]
    rows = [_row("Nothing wrong", shop, every), _row("A result of 20 MB", shop, huge)]
    peak = max(peak_megabytes(Run(hooks.hook_words(client), sent), shop.root, shop.env) for client, sent in huge)
    rows.append(_row("Stdin never closes", shop, [(client, None) for client in NAMES]))
    with hooks.store_locked(shop):
        rows.append(_row("The store is locked", shop, every))
    shop.replace(hooks.FILE, "2**", "3**")
    rows.append(_row("Git hangs", shop, every, hooks.with_a_hanging_git(shop)))
    print_table(["Fault", "Hooks", "Slowest, s", "Processes left"], rows)
    print(f"\nPeak memory with a result of 20 MB: {peak:.0f} MB.")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.clear()
        os.environ.update(clean_environment(scratch))
        measure(new_project(Path(scratch)))


if __name__ == "__main__":
    main()
