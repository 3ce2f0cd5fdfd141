"""A temporary repository whose files, commits and branches follow a session. No recorded command is ever run."""

import os
from collections.abc import Iterable
from pathlib import Path

from benchmarks.replay.git import blobs, git
from benchmarks.replay.records import EDITING_TOOLS, RecordedSession, Step

_FULL_ID = 40


class ReplayedCheckout:
    def __init__(self, source: Path, root: Path) -> None:
        """It borrows the source's objects but none of its refs, so the future stays out of sight."""
        self.root = root
        self.files: set[str] = set()
        self.edits = self.lost_edits = 0
        self._head = self._branch = ""
        self._time = 0.0
        root.mkdir(parents=True)
        git(root, "init", "--quiet", "--initial-branch=main")
        git(root, "config", "gc.auto", "0")
        objects = git(source, "rev-parse", "--path-format=absolute", "--git-path", "objects")
        (root / ".git/objects/info/alternates").write_text(objects)

    def begin(self, session: RecordedSession) -> None:
        """Uncommitted work survives only into a session that starts on the same commit."""
        self._time = session.steps[0].time - 1
        self._switch(session.steps[0].branch)
        if session.base != self._head:
            status = git(self.root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
            dirty = [line[3:] for line in status.split("\0") if line[3:] in self.files or line.startswith(" D")]
            self._move_to(session.base, dirty)

    def follow(self, session: RecordedSession, position: int) -> None:
        """Make the checkout what it was when this step's hook ran."""
        step = session.steps[position]
        self._time = step.time
        if step.branch and step.branch != self._branch:
            self._switch(step.branch)
            coming = next((later for later in session.steps[position:] if len(later.commit) == _FULL_ID), None)
            if coming and coming.branch == step.branch:
                self._move_to(git(self.root, "log", "-1", "--format=%P", coming.commit)[:_FULL_ID] or self._head)
        if step.hook == "PostToolUse" and self._is_inside(step.path):
            if step.tool in EDITING_TOOLS:
                self._edit(step)
            elif step.tool == "Read" and not (self.root / step.path).exists():
                self._write(step.path, (step.response.get("file") or {}).get("content", "").encode(errors="replace"))
        if len(step.commit) == _FULL_ID:
            self._move_to(step.commit)
        elif step.commit:  # it was never pushed
            git(self.root, "add", "--all")
            git(self.root, "commit", "--quiet", "--allow-empty", "--message", "Commit the work", when=step.time)
            self._head = git(self.root, "rev-parse", "HEAD").strip()

    def _switch(self, branch: str) -> None:
        if branch and branch != "HEAD" and branch != self._branch:
            git(self.root, "checkout", "--quiet", "-B", branch, when=self._time)
        self._branch = branch

    def _move_to(self, commit: str, dirty: Iterable[str] = ()) -> None:
        """Writes only what differs, as git does. Unlike git, it passes over a file whose content the source lacks."""
        listing = ("diff-tree", self._head) if self._head else ("ls-tree",)
        changed = git(self.root, *listing, "-r", "-z", "--name-only", commit).split("\0")
        paths = [path for path in (*changed, *dirty) if self._is_inside(path) and "\n" not in path]
        contents = blobs(self.root, [f"{commit}:{path}" for path in paths])
        for path, content in sorted(zip(paths, contents, strict=True), key=lambda pair: pair[1] is not None):
            self._write(path, content)
        git(self.root, "reset", "--quiet", commit, when=self._time)
        self._head = commit

    def _edit(self, step: Step) -> None:
        """Entire redacts transcripts, so the copy of the file in a result is only the second choice."""
        file = self.root / step.path
        now = file.read_bytes().decode(errors="replace") if file.is_file() else ""
        self.edits += 1
        for before in (now, step.response.get("originalFile") or ""):
            if (after := _edited(before, step)) is not None:
                return self._write(step.path, after.encode(errors="replace"))
        self.lost_edits += 1
        return None

    def _write(self, path: str, content: bytes | None) -> None:
        file = self.root / path
        if content is None:
            self.files.discard(path)
            if file.is_file():
                file.unlink()
                os.utime(file.parent, (self._time, self._time))
        elif any(folder.is_file() for folder in file.parents):
            return  # the path led through a link, which the replay writes as a plain file
        elif not file.is_dir() and not (file.is_file() and file.read_bytes() == content):
            self.files.add(path)
            is_new = not file.exists()
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
            for written in (file, file.parent) if is_new else (file,):
                os.utime(written, (self._time, self._time))

    @staticmethod
    def _is_inside(path: str) -> bool:
        return bool(path) and not os.path.isabs(path) and not {"..", ".git"} & set(path.lower().split("/"))


def _edited(text: str, step: Step) -> str | None:
    if step.tool == "Write":
        return str(step.arguments.get("content", ""))
    for edit in step.arguments.get("edits") or [step.arguments]:
        if edit["old_string"] not in text:
            return None
        text = text.replace(edit["old_string"], edit["new_string"], -1 if edit.get("replace_all") else 1)
    return text
