"""The tree as a session found it, as each of its checks saw it, and as it left it."""

import os

from cued.features.progress.tree import Tree
from cued.workspace.files import append_line, file_name_for, write_atomic
from cued.workspace.lean import json
from cued.workspace.paths import Workspace

FOLDER = "trees"
START, END = "start", "end"
ENDED_TASKS = "ended tasks"  # not the checkout, but the last change of each task that had ended at the start
_LARGEST_FILE = 1_000_000  # bytes; then only the start and the latest few stay
_KEPT = 10


def keep_tree(workspace: Workspace, session: str, label: str, tree: Tree | None) -> None:
    """`label` is START, END, or `label_at` the end of a check. They wait in the cache until a handoff takes them in."""
    if tree is None or workspace.is_sandboxed:
        return
    path = _path(workspace, session)
    append_line(path, json.dumps([workspace.root, label, *tree]))
    if os.path.getsize(path) > _LARGEST_FILE:
        with open(path, "rb") as file:
            first, *later = file.readlines()
        write_atomic(path, b"".join([first, *later[-_KEPT:]]), durable=False)


def trees_of(workspace: Workspace, session: str, root: str) -> dict[str, Tree]:
    trees: dict[str, Tree] = {}
    if os.path.isfile(path := _path(workspace, session)):
        with open(path, "rb") as lines:
            for line in lines:
                try:
                    where, label, commit, files = json.loads(line)
                    if where == root and not (label == START and START in trees):
                        trees[label] = Tree(str(commit), dict(files))
                except (ValueError, TypeError):
                    continue  # torn by a killed process
    return trees


def label_at(time: float) -> str:
    return f"{time:.6f}"


def _path(workspace: Workspace, session: str) -> str:
    return workspace.in_store("cache", FOLDER, file_name_for(session))
