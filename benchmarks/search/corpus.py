"""The packages that the search benchmarks run on, each as a git checkout."""

import argparse
import os
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

from benchmarks.drift.corpus import fetch, run
from cued.notes.store import open_store
from cued.workspace.paths import find_workspace

# Registry, package, version, and the folder of the download that becomes the checkout.
PACKAGES = {
    "werkzeug": ("sdist", "werkzeug", "3.1.3", ""),
    "scrapy": ("sdist", "scrapy", "2.12.0", ""),
    "django": ("sdist", "django", "5.2.7", ""),
    "axios": ("npm", "axios", "1.7.9", ""),
    "fastify": ("npm", "fastify", "5.0.0", ""),
    "net-http": ("conda", "go", "1.26.0", "go/src/net/http"),
    "database-sql": ("conda", "go", "1.26.0", "go/src/database/sql"),
    "log-slog": ("conda", "go", "1.26.0", "go/src/log/slog"),
    "rxjs": ("npm", "rxjs", "7.8.2", ""),
    "query-core": ("npm", "@tanstack/query-core", "5.0.0", ""),
    "mobx": ("npm", "mobx", "6.13.7", ""),
}


def options(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    default = Path(tempfile.gettempdir(), "cued-search")
    parser.add_argument("--cache", type=lambda text: Path(text).resolve(), default=default, help="for downloads")
    return parser


def checkout(cache: Path, name: str) -> Path:
    """With its tests, docs and examples, as far as the release has them."""
    root = cache / "checkouts" / name
    if not (root / ".git").exists():
        registry, package, version, folder = PACKAGES[name]
        source = _sdist(cache, package, version) if registry == "sdist" else fetch(cache, registry, package, version)
        shutil.copytree(source / folder, root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".fetched", ".git"))
        make_repository(root)
    return root


def make_repository(root: Path) -> None:
    run("git", "init", "--quiet", cwd=root)
    run("git", "add", "--all", cwd=root)
    find_workspace(str(root)).set_up()


def with_model(cache: Path) -> None:
    """Give this process and its children the default model and settings, apart from the user's own."""
    for variable in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "HF_HOME"):
        os.environ[variable] = str(cache / variable.lower())
    # In another process, since a child's peak memory starts from its parent's.
    program = "from cued.recall.model import Config, download; download(Config())"
    run(sys.executable, "-c", program)


def store_of(root: Path):
    return open_store(find_workspace(str(root)))


def print_table(headings, rows) -> None:
    for row in [headings, ["---", *["--:"] * (len(headings) - 1)], *rows]:
        print("|", " | ".join(map(str, row)), "|")
    print()


def share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}"


def _sdist(cache: Path, package: str, version: str) -> Path:
    archive = cache / "sdists" / f"{package}-{version}.tar.gz"
    if not archive.exists():
        pip = ("uv", "tool", "run", "--python", sys.executable, "pip")
        run(*pip, "download", "--no-deps", "--no-binary", package, "--dest", archive.parent, f"{package}=={version}")
    with tarfile.open(archive) as tar:
        tar.extractall(archive.parent, filter="data")
        return archive.parent / os.path.commonpath(tar.getnames())
