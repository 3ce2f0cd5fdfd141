"""The releases and tools that the benchmark uses, fetched by name with each registry's own client."""

import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.caveats.spans import clone_of, files_at


class Pair(NamedTuple):
    language: str
    registry: str
    package: str
    old: str
    new: str
    base: str  # the folder of the download that becomes the repository
    folders: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.package} {self.old} to {self.new}"


RUST_LIBRARY = "lib/rustlib/src/rust/library/std/src"
JQ_SOURCES = tuple(
    f"src/{name}.c" for name in ("builtin", "compile", "execute", "jv", "jv_aux", "jv_parse", "main", "util")
)
FMT_HEADERS = tuple(f"include/fmt/{name}.h" for name in ("base", "color", "compile", "os", "printf", "ranges", "std"))
PAIRS = (
    Pair("python", "pypi", "flask", "2.2.5", "2.3.0", ".", ("flask",)),
    Pair("python", "pypi", "click", "8.1.8", "8.2.0", ".", ("click",)),
    Pair("python", "pypi", "httpx", "0.27.2", "0.28.0", ".", ("httpx",)),
    Pair("python", "pypi", "requests", "2.31.0", "2.32.2", ".", ("requests",)),
    Pair("python", "pypi", "werkzeug", "3.0.6", "3.1.0", ".", ("werkzeug",)),
    Pair("typescript", "npm", "rxjs", "7.8.1", "7.8.2", ".", ("src/internal",)),
    Pair("typescript", "npm", "immer", "10.1.3", "10.2.0", ".", ("src",)),
    Pair("typescript", "npm", "@tanstack/query-core", "4.36.1", "5.0.0", ".", ("src",)),
    Pair("javascript", "npm", "eslint", "9.22.0", "9.23.0", ".", ("lib/linter", "lib/config", "lib/eslint")),
    Pair("javascript", "npm", "undici", "7.0.0", "7.1.0", ".", ("lib",)),
    Pair(
        "go", "conda", "go", "1.25.10", "1.26.0", "go/src", ("net/url", "go/parser", "log/slog", "archive", "os/exec")
    ),
    Pair("rust", "conda", "rust-src", "1.89.0", "1.90.0", RUST_LIBRARY, ("lib.rs", "sync", "io", "thread")),
    Pair("c", "github", "jqlang/jq", "c9c96b3cdd4f", "579e6f76cffd", ".", JQ_SOURCES),
    Pair("cpp", "github", "fmtlib/fmt", "11222685101e", "60ccad511fd6", ".", FMT_HEADERS),
    Pair("kotlin", "github", "square/okio", "a44c98a9cd17", "4164f2976ac7", "okio/src", ("commonMain", "jvmMain")),
    Pair("swift", "github", "Alamofire/Alamofire", "46249e016881", "7595cbcf5980", ".", ("Source/Core",)),
)
SUFFIXES = {"python": ".py", "typescript": ".ts", "javascript": ".js", "go": ".go", "rust": ".rs"}
SUFFIXES |= {"c": ".c", "cpp": ".h", "kotlin": ".kt", "swift": ".swift"}
PYTHON_TOOLS = ("black==25.1.0", "clang-format==19.1.7")
GO = "1.26.0"


def run(*command: object, cwd: Path | None = None, stdin: str = "", env: dict[str, str] | None = None) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, cwd=cwd, input=stdin, env=env, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        sys.exit(f"{' '.join(words[:6])} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def fetch(cache: Path, registry: str, package: str, version: str) -> Path:
    folder = cache / f"{package.replace('/', '-')}-{version}"
    if not (folder / ".fetched").exists():
        shutil.rmtree(folder, ignore_errors=True)
        cache.mkdir(parents=True, exist_ok=True)
        if registry == "pypi":
            wanted = f"{package}=={version}"
            run("uv", "pip", "install", "--python", sys.executable, "--no-deps", "--target", folder, wanted, cwd=cache)
        elif registry == "conda":
            run("micromamba", "create", "-y", "--no-deps", "-p", folder, "-c", "conda-forge", f"{package}=={version}")
        elif registry == "github":
            for path, data in files_at(clone_of(cache / "clones", package), version, tuple(SUFFIXES.values())).items():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(data)
        else:
            archive = cache / run("npm", "pack", "--silent", f"{package}@{version}", cwd=cache).split()[-1]
            with tarfile.open(archive) as tar:
                tar.extractall(cache / "unpacked", filter="data")
            (cache / "unpacked" / "package").rename(folder)
        (folder / ".fetched").touch()
    return folder


def sources(cache: Path, pair: Pair, version: str) -> dict[str, str]:
    """The text of each source file of a release, without its tests."""
    base = fetch(cache, pair.registry, pair.package, version) / pair.base
    files = [file for folder in pair.folders for file in (base / folder).rglob(f"*{SUFFIXES[pair.language]}")]
    files += [base / name for name in pair.folders if (base / name).is_file()]
    paths = sorted(file.relative_to(base).as_posix() for file in files)
    return {path: (base / path).read_text(encoding="utf-8") for path in paths if "test" not in path}


def tools(cache: Path) -> Path:
    """A folder with black, clang-format, prettier and the TypeScript compiler."""
    folder = cache / "tools"
    if not (folder / ".fetched").exists():
        folder.mkdir(parents=True, exist_ok=True)
        run("uv", "pip", "install", "--python", sys.executable, "--target", folder, *PYTHON_TOOLS, cwd=cache)
        run("npm", "install", "--silent", "--prefix", folder, "typescript@5.9.3", "prettier@3.6.2")
        (folder / ".fetched").touch()
    return folder
