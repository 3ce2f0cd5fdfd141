"""What git can say about stamped code: its old text, the commit that changed it, and the branch that has it."""

import os
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache

from cued.code.anchors import Ref, Stamp
from cued.code.judging.version import Version
from cued.workspace.git import Head, git, head
from cued.workspace.lean.hashlib import sha1, sha256
from cued.workspace.paths import Workspace, common_dir

# The digest of the anchored code in a version of its file; empty if it is not there.
Digest = Callable[[Version | None], str]
_MOST_COMMITS = "--max-count=30"
_STASH = "refs/stash"


def is_commit(text: str) -> bool:
    """A stamp may come from anyone, so its commit reaches git only in this form."""
    return bool(re.fullmatch(r"[0-9a-f]{40,64}", text))


@lru_cache(maxsize=1)  # the anchors of a file are stamped one after another
def _blob_name(data: bytes, digits: int) -> str:
    return (sha1 if digits == 40 else sha256)(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


class History:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._ask = lru_cache(maxsize=4096)(lambda *arguments: git(workspace, *arguments))
        self._blobs_at_head: set[tuple[str, str]] = set()
        self.version = lru_cache(maxsize=32)(self._version)

    @cached_property
    def head(self) -> Head:
        return head(self.workspace)

    def files_of_git(self, *branches: str) -> list[str]:
        """Those that change when HEAD or one of these branches moves."""
        if not (own := self.workspace.git_dir):
            return []
        heads = [f"refs/heads/{branch}" for branch in (self.head.branch, *branches) if _is_branch_name(branch)]
        shared = ["packed-refs", "reftable", "worktrees", "refs/heads", _STASH, *heads]
        return [os.path.join(own, "HEAD"), *(os.path.join(common_dir(own), name) for name in shared)]

    def _version(self, revision: str, path: str) -> Version | None:
        text = git(self.workspace, "cat-file", "blob", "--end-of-options", f"{revision}:{path}")
        return None if text is None else Version(self.workspace, path, text.encode())

    def at_tip(self, branch: str, path: str) -> Version | None:
        return self.version(f"refs/heads/{branch}", path) if _is_branch_name(branch) else None

    @property
    def is_refused(self) -> bool:
        """Whether git is not installed or will not read the repository, as when another user owns it."""
        return bool(self.workspace.git_dir) and self._ask("rev-parse", "--git-dir") is None

    def why_not_checked_out(self, path: str) -> str:
        """For an absent file. Empty unless git has left it out on purpose."""
        if self._is_sparse and (self._ask("ls-files", "-t", "--", path) or "").startswith("S "):
            return f"{path} is outside the sparse checkout"
        folder = path
        while folder and not os.path.isdir(os.path.join(self.workspace.root, folder)):
            folder = folder.rpartition("/")[0]
        if folder and self.workspace.relative(folder) and not os.listdir(self.workspace.inside(folder)):
            is_submodule = (self._ask("ls-files", "--stage", "--", folder) or "").startswith("160000 ")
            return f"{path} is in the submodule {folder}, which is not checked out" * is_submodule
        return ""

    def outside_sparse_checkout(self, words: Sequence[str], like: str) -> str:
        """A file that git has left out, with the same extension as `like` and all these words."""
        if not self._is_sparse or not words:
            return ""
        wanted = (part for word in words for part in ("-e", word))
        listing = self._ask("grep", "-lzwF", "--all-match", *wanted, "HEAD") or ""
        paths = (name.removeprefix("HEAD:") for name in listing.split("\0") if name.endswith(os.path.splitext(like)[1]))
        absent = (path for path in paths if path and not os.path.lexists(os.path.join(self.workspace.root, path)))
        return next(filter(self.why_not_checked_out, absent), "")

    @property
    def _is_sparse(self) -> bool:
        own = self.workspace.git_dir
        return bool(own) and os.path.isfile(os.path.join(own, "info", "sparse-checkout"))

    def list_at_head(self, paths: Iterable[str]) -> None:
        """Ask git once about all these files, for `is_at_head`."""
        asked = sorted(set(paths))
        listing = self._ask("ls-tree", "-z", self.head.commit, "--", *asked) if self.head.commit and asked else ""
        entries = (entry.partition("\t") for entry in (listing or "").split("\0") if entry)
        self._blobs_at_head |= {(path, facts.split()[-1]) for facts, _, path in entries}

    def is_at_head(self, version: Version) -> bool:
        """True if a listing showed that the last commit has this very text."""
        return (version.path, _blob_name(version.data, len(self.head.commit))) in self._blobs_at_head

    def versions_since(self, stamp: Stamp, path: str) -> list[str]:
        """The commits here that may hold code which was stamped before it was committed, or on a squashed branch."""
        return self._commits(f"{stamp.commit}..HEAD" if self.is_merged(stamp.commit) else "HEAD", path)

    def is_merged(self, commit: str) -> bool:
        if not is_commit(commit):
            return False
        return commit == self.head.commit or self._ask("merge-base", "--is-ancestor", commit, "HEAD") is not None

    def was_absent(self, commit: str, ref: Ref) -> bool:
        """Whether git knows the commit, and it had nothing at `ref`."""
        if not is_commit(commit) or self._ask("cat-file", "-e", f"{commit}^{{commit}}") is None:
            return False
        version = self.version(commit, ref.path)
        return version is None or bool(ref.symbol and not version.defined(ref.symbol))

    def last_held(self, stamp: Stamp, path: str, digest: Digest) -> str:
        """The last commit after the stamp that had the code at its ref, if git shows one."""
        if not self.head.commit or stamp.commit == self.head.commit:
            return ""
        revisions = (self.head.commit, *(f"{commit}^" for commit in self.versions_since(stamp, path)))
        return next((revision for revision in revisions if digest(self.version(revision, path))), "")

    def when_changed(self, stamp: Stamp, path: str, digest: Digest) -> str:
        """A phrase that names the commit or branch, or nothing where git cannot tell."""
        if not self.head.commit or not is_commit(stamp.commit):
            return ""
        commits = [] if stamp.commit == self.head.commit else self.versions_since(stamp, path)[::-1]
        is_merged = self.is_merged(stamp.commit)

        def differs(commit: str) -> bool:
            return digest(self.version(commit, path)) != stamp.digest

        if (is_merged and not commits) or (commits and not differs(commits[-1])):
            return "in an uncommitted edit"
        if is_merged and not stamp.uncommitted:
            at = bisect_left(commits, True, hi=len(commits) - 1, key=differs)
            is_known = at or len(commits) < 30
            return f"in commit {commits[at][:8]}" if is_known else f"since commit {stamp.commit[:8]}"
        last_same = next((at for at in reversed(range(len(commits))) if not differs(commits[at])), None)
        if last_same is not None:
            return f"in commit {commits[last_same + 1][:8]}"
        is_foreign = stamp.branch not in ("", self.head.branch) and _is_branch_name(stamp.branch)
        return f"since it was stamped on branch {stamp.branch}" if is_foreign else f"since commit {stamp.commit[:8]}"

    def other_branch(self, stamp: Stamp, path: str, digest: Digest, digest_now: str) -> str:
        """The branch that the stamped code was written on, if it has never arrived here."""
        is_own = bool(stamp.branch) and stamp.branch == self.head.branch
        if not self.head.commit or (not stamp.uncommitted and (is_own or self.is_merged(stamp.commit))):
            return ""
        elsewhere = self._unmerged(path)
        if is_own:
            # Its upstream and the stash hold earlier drafts of the work in hand.
            elsewhere = [(c, tip) for c, tip in elsewhere if tip != _STASH and _short(tip) != stamp.branch]
            if elsewhere and digest(self.version("HEAD", path)) != digest_now:
                return ""
        tips = [tip for commit, tip in elsewhere if digest(self.version(commit, path)) == stamp.digest]
        home = f"refs/heads/{stamp.branch}" if _is_branch_name(stamp.branch) and not is_own else ""
        if home and elsewhere and self._commits(f"HEAD..{home}", path):
            tips.insert(0, home)
        for tip in dict.fromkeys(tips):
            theirs = digest(self.version(tip, path))
            if theirs not in ("", digest_now) and not self._has_held(tip, path, digest, {stamp.digest, theirs}):
                return stamp.branch if tip == _STASH and home else _short(tip)
        return stamp.branch if home and self._is_work_in_progress(stamp, home, path, digest) else ""

    def _is_work_in_progress(self, stamp: Stamp, home: str, path: str, digest: Digest) -> bool:
        """Whether the code may lie uncommitted in another worktree."""
        if not stamp.uncommitted or not is_commit(stamp.commit):
            return False
        if f"branch {home}\n" not in (self._ask("worktree", "list", "--porcelain") or ""):
            return False
        is_untouched = digest(self.version(home, path)) == digest(self.version(stamp.commit, path))
        return is_untouched and not self._has_held(home, path, digest, {stamp.digest})

    def _has_held(self, tip: str, path: str, digest: Digest, digests: set[str]) -> bool:
        """Whether this branch had such code when the other forked or since, as after a squash or a cherry-pick."""
        base = (self._ask("merge-base", "--end-of-options", tip, "HEAD") or "").strip()
        commits = [base, *self._commits(f"{base}..HEAD", path)] if base else self._commits("HEAD", path)
        return any(digest(self.version(commit, path)) in digests for commit in commits)

    def _unmerged(self, path: str) -> list[tuple[str, str]]:
        if not self._ask("rev-list", "--max-count=1", "--all", "--not", "HEAD"):
            return []
        tips = ("--exclude=refs/remotes/*/HEAD", "--all", "^HEAD")
        log = self._ask("log", "--no-show-signature", "--format=%H %S", _MOST_COMMITS, *tips, "--", path)
        return [(line.partition(" ")[0], line.partition(" ")[2]) for line in (log or "").splitlines()]

    def _commits(self, span: str, path: str) -> list[str]:
        """Those that touch the path, newest first."""
        return (self._ask("rev-list", _MOST_COMMITS, "--end-of-options", span, "--", path) or "").split()


def _is_branch_name(name: str) -> bool:
    return bool(re.fullmatch(r"[^\s~^:?*\[\\]{1,200}", name)) and name.isprintable() and ".." not in name


def _short(tip: str) -> str:
    return re.sub(r"^refs/(heads/|tags/|remotes/[^/]+/)?", "", tip)
