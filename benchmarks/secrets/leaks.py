"""Putting one case through a session in a new repository, and searching the store's raw bytes."""

import contextlib
import shutil
import subprocess
from pathlib import Path

from benchmarks.secrets.cases import Case, squeezed
from cued import CuedError, Memory, ToolCall
from cued.features.search.answers import search
from cued.notes.store import open_store
from cued.workspace.config import load_config
from cued.workspace.database import closing_caches
from cued.workspace.paths import find_workspace
from cued.workspace.redaction import redact, redact_source

_CODE = "LIMIT = 3\n\n\ndef backoff(attempt):\n    return None if attempt >= LIMIT else 2**attempt\n"
_PADDING = "".join(f"\n\ndef step_{n}(value):\n    return backoff(value) + {n}\n" for n in range(300))
_FINDING = "`backoff` in src/retry.py doubles the wait on each attempt, and gives up once `LIMIT` is reached. " * 2
_QUESTION = "How does the retry backoff work, and when does it give up?"


def survives_redaction(case: Case) -> bool:
    """The rules alone, as a scanner is measured: no credit for what cued does not store anyway."""
    cleaned = redact_source(case.text, case.path) if case.path else redact(case.text)
    return case.is_in(squeezed(cleaned.text.encode()))


def reaches_store(case: Case, root: Path) -> bool:
    """Every feature that keeps text is given its chance: journal, failures and fixes, conclusions, index, snapshots."""
    (root / "src").mkdir(parents=True)
    (root / "src/retry.py").write_text(_CODE + _PADDING)
    subprocess.run(["git", "init", "--quiet", "--template=", str(root)], check=True)
    find_workspace(str(root)).set_up()
    memory = Memory(root)
    memory.prefetch(f"{_QUESTION}\n{case.text}" if case.place == "prompt" else _QUESTION)
    memory.after_tool(ToolCall("read", paths=("src/retry.py",), output=_CODE + _PADDING))
    if case.place in ("command", "output"):
        command, output = (case.text, "Error: access denied") if case.place == "command" else ("pytest", case.text)
        _run(memory, command, output, 1)
        memory.after_tool(ToolCall("edit", paths=("src/other.py",)))
        _run(memory, command, "", 0)
    elif case.place == "file":
        _use_file(memory, case, root)
    memory.finish(f"{_FINDING}\n{case.text}" if case.place == "answer" else _FINDING)
    Memory(root).prefetch("Go on")
    files = [path for path in (root / ".git/cued").rglob("*") if path.is_file()]
    if errors := [path.read_text() for path in files if path.name == "last-error.json"]:
        raise SystemExit(f"a hook failed, so nothing was measured: {errors[0]}")
    is_stored = any(case.is_in(squeezed(path.read_bytes())) for path in files)
    shutil.rmtree(root)
    return is_stored


def _run(memory: Memory, command: str, output: str, exit_code: int) -> None:
    """Only reported. No command of a case is ever run."""
    memory.before_tool(ToolCall("run", command=command))
    memory.after_tool(ToolCall("run", command=command, output=output, exit_code=exit_code))


@closing_caches()
def _use_file(memory: Memory, case: Case, root: Path) -> None:
    (file := root / case.path).parent.mkdir(parents=True, exist_ok=True)
    file.write_text(case.text + "\n", encoding="utf-8")
    subprocess.run(["git", "add", "--force", "."], cwd=root, check=True)
    with contextlib.suppress(CuedError):
        memory.remember("This file holds the settings", anchors=[case.path])
    workspace = find_workspace(str(root))
    search(open_store(workspace), load_config(workspace), "settings")
    file.write_text("changed\n")  # so that a diff is made
    memory.after_tool(ToolCall("read", paths=(case.path,)))
