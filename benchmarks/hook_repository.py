"""A repository to time hooks in: real source, with a given number of notes and of journal events."""

import ast
import itertools
import json
import random
import shutil
import sysconfig
import time
from collections.abc import Mapping
from pathlib import Path

from benchmarks.support import Run, execute
from cued.notes.note_file import format_note
from cued.notes.records import from_record
from cued.notes.store import open_store
from cued.session import journal
from cued.workspace.activity import Activity, Read
from cued.workspace.paths import find_workspace
from cued.workspace.text import timestamp

# Parts of the standard library: about 280 files of ordinary size.
_PACKAGES = "asyncio concurrent email html http importlib json logging multiprocessing re sqlite3 unittest urllib xml"
_MOST_TEXTS = 2000  # beyond this, texts repeat on other anchors, so that setting up does not take an hour of embedding
_EVENTS_PER_SESSION = 500
REPARSED = "http/client.py"  # 1,500 lines


def build(root: Path, python: Path, environment: Mapping[str, str], notes: int, events: int) -> None:
    copy_sources(root)
    commit_all(root, environment)
    cued, wanted = python.with_name("cued"), notes_for(root, notes)
    execute(Run([cued, "init", "--harness", "claude-code", "--no-mcp"]), root, environment)
    _write_notes(root, wanted)
    _fill_journal(root, events)


def copy_sources(root: Path) -> None:
    for package in _PACKAGES.split():
        ignored = shutil.ignore_patterns("__pycache__", "test")
        shutil.copytree(Path(sysconfig.get_path("stdlib"), package), root / package, ignore=ignored)
    (root / "README.md").write_text("# No note is about this file\n")


def commit_all(root: Path, environment: Mapping[str, str]) -> None:
    for words in ("init --quiet --initial-branch=main", "add --all", "commit --quiet --message Start"):
        execute(Run(["git", *words.split()]), root, environment)


def anchored_files(root: Path) -> list[str]:
    return json.loads((root / ".git" / "anchored.json").read_text())


def notes_for(root: Path, count: int) -> list[dict[str, object]]:
    refs, texts = [], {}
    for file in sorted(root.rglob("*.py")):
        for owner in ast.walk(tree := ast.parse(file.read_bytes())):
            for node in owner.body if owner is tree or (owner in tree.body and isinstance(owner, ast.ClassDef)) else ():
                if isinstance(node, ast.FunctionDef) and node.name != "_":
                    prefix = "" if owner is tree else f"{owner.name}."
                    refs.append(f"{file.relative_to(root)}::{prefix}{node.name}")
                    texts[" ".join((ast.get_docstring(node) or "").split())[:160]] = None
    refs = list(dict.fromkeys(refs))
    random.Random(0).shuffle(refs)
    refs.sort(key=lambda ref: ref != f"{REPARSED}::HTTPConnection.connect")
    pool = [text for text in texts if len(text) > 30][:_MOST_TEXTS]
    directives = [{"text": f"Standing instruction {n}: keep changes small.", "kind": "directive"} for n in range(3)]
    numbered = zip(range(count - len(directives)), itertools.cycle(refs))
    anchored = [{"text": pool[(n % len(refs) + n // len(refs)) % len(pool)], "anchors": [ref]} for n, ref in numbered]
    paths = sorted({note["anchors"][0].partition("::")[0] for note in anchored} - {REPARSED})
    (root / ".git" / "anchored.json").write_text(json.dumps(paths))
    return directives + anchored


def _write_notes(root: Path, wanted: list[dict[str, object]]) -> None:
    """As `cued import` would, but each anchor is stamped once and nothing waits for the disk."""
    store = open_store(find_workspace(str(root)))
    with store.checker.batch():
        stamped = {ref: store.checker.stamp(ref) for ref in sorted({r for n in wanted for r in n.get("anchors", ())})}
    (folder := Path(store.workspace.in_store("notes"))).mkdir(exist_ok=True)
    for number, record in enumerate(wanted):
        note = from_record(record | {"id": f"n{number:05x}", "by": "user", "evidence": "user-said"})
        note = note._replace(anchors=tuple(stamped[anchor.ref] for anchor in note.anchors), created=timestamp())
        (folder / f"{note.id}.md").write_text(format_note(note), encoding="utf-8")


def _fill_journal(root: Path, events: int) -> None:
    workspace, paths, start = find_workspace(str(root)), anchored_files(root), time.time() - 86_400
    for number, path in zip(range(events), itertools.cycle(paths)):
        activity = Activity(edits=(path,)) if number % 10 == 9 else Activity(reads=(Read(path),))
        session = f"earlier-{number // _EVENTS_PER_SESSION}"
        entry = journal.Entry(start + number / 100, "post-tool", "claude-code", session, root=workspace.root)
        journal.append(workspace, entry._replace(activity=activity, result_tokens=900))
