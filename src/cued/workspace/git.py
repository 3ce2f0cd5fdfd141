"""What git knows about a checkout."""

import os

from cued.workspace.errors import OutOfTimeError
from cued.workspace.files import IS_WINDOWS, read_text
from cued.workspace.paths import Workspace, common_dir
from cued.workspace.tuples import NamedTuple

_LONGEST_WAIT = 60.0
_BRANCH_PREFIX = "ref: refs/heads/"
# Set inside git's own hooks, where they would point our calls at another repository.
_REDIRECTING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


class Head(NamedTuple):
    branch: str = ""  # empty when detached, but not by a rebase or a bisection
    commit: str = ""  # empty before the first commit


def head(workspace: Workspace) -> Head:
    """The current branch and commit, from git's files where that is simple, so that most hooks start no process."""
    if not workspace.git_dir:
        return Head()
    pointer = read_text(os.path.join(workspace.git_dir, "HEAD")).strip()
    if not pointer.startswith(_BRANCH_PREFIX):
        return Head(_branch_worked_on(workspace), pointer)
    branch = pointer.removeprefix(_BRANCH_PREFIX)
    loose = os.path.join(common_dir(workspace.git_dir), "refs", "heads", branch)
    if os.path.isfile(loose):
        return Head(branch, read_text(loose).strip())
    if branch != ".invalid":
        return Head(branch, _packed(workspace, branch))
    # The reftable format keeps only that placeholder in HEAD.
    branch = (git(workspace, "branch", "--show-current") or "").strip()
    return Head(branch, (git(workspace, "rev-parse", "--quiet", "--verify", "HEAD") or "").strip())


def _branch_worked_on(workspace: Workspace) -> str:
    for name in ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"):
        if os.path.isfile(path := os.path.join(workspace.git_dir, name)):
            branch = read_text(path).strip().removeprefix("refs/heads/")
            is_commit = len(branch) >= 40 and not branch.strip("0123456789abcdef")
            return "" if is_commit or branch == "detached HEAD" else branch
    return ""


def _packed(workspace: Workspace, branch: str) -> str:
    path = os.path.join(common_dir(workspace.git_dir), "packed-refs")
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        before, found, _ = file.read().partition(f" refs/heads/{branch}\n".encode())
    return before.rpartition(b"\n")[2].decode() if found else ""


def head_files(workspace: Workspace) -> list[str]:
    """Git rewrites one of these whenever HEAD comes to mean something else."""
    names = (("HEAD",), ("logs", "HEAD"), ("reftable", "tables.list")) if workspace.git_dir else ()
    return [os.path.join(workspace.git_dir, *each) for each in names]


def git(workspace: Workspace, *arguments: str) -> str | None:
    """Git's output, or None if it fails or there is no repository. Raises OutOfTimeError at the deadline."""
    if not workspace.git_dir:
        return None
    from cued.workspace.spawning import output_of

    workspace.check_time("asking git")
    if IS_WINDOWS:
        os.environ["NoDefaultCurrentDirectoryInExePath"] = "1"  # noqa: SIM112 - or it would run a cloned git.exe
    command = ["git", "-C", workspace.root, "--no-optional-locks", "--literal-pathspecs", "-c", "core.quotepath=off"]
    environment = {name: value for name, value in os.environ.items() if name not in _REDIRECTING}
    environment["GIT_NO_LAZY_FETCH"] = "1"
    try:
        output = output_of([*command, *arguments], environment, min(workspace.time_left(), _LONGEST_WAIT))
    except TimeoutError:
        raise OutOfTimeError(f"`git {arguments[0]}` did not answer in time; see whether it hangs for you too") from None
    return None if output is None else output.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")


def git_paths(workspace: Workspace, command: str, *arguments: str) -> list[str]:
    """The paths that a git command such as `ls-files` or `diff --name-only` lists."""
    return [path for path in (git(workspace, command, "-z", *arguments) or "").split("\0") if path]


def is_merged(workspace: Workspace, commit: str) -> bool:
    """Whether HEAD contains `commit`."""
    return git(workspace, "merge-base", "--is-ancestor", "--end-of-options", commit, "HEAD") is not None
