"""The stretches of public history on which claims were written, and a checkout that moves across one."""

import io
import shutil
import subprocess
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.support import clean_environment
from cued.workspace.paths import Workspace, find_workspace


class Span(NamedTuple):
    repository: str  # on GitHub
    suffix: str
    old: str
    new: str
    is_unseen: bool = False  # its claims were first read and scored when the rule was final

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]


SPANS = (
    Span("pallets/click", ".py", "dbf4d14c7127", "2c8cd3ac958a"),
    Span("python-poetry/poetry", ".py", "157715887a0c", "f46702336862"),
    Span("simonw/llm", ".py", "3d0321fbb4c1", "f3f4f29c6e5e"),
    Span("honojs/hono", ".ts", "2f01b774b168", "28a9c128912d"),
    Span("hutusi/amytis", ".ts", "3f7a0141c720", "34829e4c55f7"),
    Span("FSM1/cipher-box", ".ts", "b38faad8adef", "e007f15bd576"),
    Span("caddyserver/caddy", ".go", "217a78582465", "0cf03d32f7d9"),
    Span("go-task/task", ".go", "48dd62cdc137", "b250872d9aeb"),
    Span("junegunn/fzf", ".go", "3db63f5e52eb", "956562daaa82"),
    Span("casey/just", ".rs", "ff2177bfc1fc", "4f41f609278e"),
    Span("sharkdp/bat", ".rs", "3ecbd18e56ee", "2ba8db9c14e5"),
    Span("rust-lang/mdBook", ".rs", "3f45b024f243", "e8d7dd6f575a"),
    Span("pypa/pipx", ".py", "f7a3ec3e9cbf", "9bb766c055d4"),
    Span("unjs/h3", ".ts", "7711f788fe07", "ac609aae8fa9"),
    Span("benbjohnson/litestream", ".go", "ff1c063f861f", "63225f17ccbb"),
    Span("rust-lang/rustup", ".rs", "1aeaee24bd49", "0878429a3d08"),
    Span("pypa/hatch", ".py", "b998d2b755bc", "ed8e30bebf98", is_unseen=True),
    Span("pallets/werkzeug", ".py", "e03a161c9256", "1b00618e787f", is_unseen=True),
    Span("nitrojs/nitro", ".ts", "7765bcb74668", "e36e7a60a339", is_unseen=True),
    Span("antfu-collective/taze", ".ts", "43d2f932aabc", "b3ccef61b815", is_unseen=True),
    Span("gin-gonic/gin", ".go", "6a1d1218c3db", "dcaa4296d111", is_unseen=True),
    Span("gokcehan/lf", ".go", "ede1e7e7c3ce", "9f27e57c4b0e", is_unseen=True),
    Span("sharkdp/fd", ".rs", "e1cb0f44a30b", "ee20f426ddf3", is_unseen=True),
    Span("ducaale/xh", ".rs", "2ac5bf963b19", "8a78dc664b16", is_unseen=True),
)
_MANIFESTS = ("go.mod", "Cargo.toml", "tsconfig.json", "package.json")  # they say where imports lead


def clone_of(clones: Path, repository: str) -> Path:
    """A bare clone in `clones/OWNER+NAME/repo`, which is made if it is not there."""
    folder = clones / repository.replace("/", "+") / "repo"
    if not folder.exists():
        subprocess.run(["git", "clone", "--bare", "--quiet", f"https://github.com/{repository}", folder], check=True)
    return folder


def files_at(clone: Path, revision: str, suffixes: tuple[str, ...]) -> dict[str, bytes]:
    listing = subprocess.run(
        ["git", "--git-dir", clone, "ls-tree", "-r", "--name-only", revision],
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    globs = [f"*{suffix}" for suffix in suffixes if f"{suffix}\n" in listing]
    archive = subprocess.run(["git", "--git-dir", clone, "archive", revision, *globs], capture_output=True, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        return {each.name: tar.extractfile(each).read() for each in tar if each.isfile()}


class Repository:
    """A new repository that has the old revision, until `advance` commits the new one on top."""

    def __init__(self, clone: Path, span: Span, folder: Path) -> None:
        self.root, self._environment = folder / "work", clean_environment(folder / "home")
        self.old, self.new = (files_at(clone, each, (span.suffix, *_MANIFESTS)) for each in (span.old, span.new))
        self.root.mkdir()
        self._git("init", "--quiet")
        self._commit(self.old)
        self.workspace: Workspace = find_workspace(str(self.root))
        self.workspace.set_up()

    def advance(self) -> None:
        for entry in self.root.iterdir():
            if entry.name != ".git":
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        self._commit(self.new)

    def _commit(self, files: dict[str, bytes]) -> None:
        for path, data in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(data)
        self._git("add", "--all")
        self._git("commit", "--quiet", "--message", "Change")

    def _git(self, *arguments: str) -> None:
        subprocess.run(["git", *arguments], cwd=self.root, env=self._environment, check=True, capture_output=True)


@contextmanager
def repository_of(clones: Path, span: Span) -> Iterator[Repository]:
    with TemporaryDirectory() as folder:
        yield Repository(clone_of(clones, span.repository), span, Path(folder).resolve())
