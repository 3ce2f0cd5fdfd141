"""How each family of languages finds a module's files.

A locator is given the importing path, the module as written and a dotted name in it, and lists the places where that
name may be defined. An empty module stands for what a file sees with no import.
"""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from posixpath import basename, dirname, join, normpath, splitext

from cued.code.anchors import Ref
from cued.code.outline import Import
from cued.workspace.lean import json
from cued.workspace.lean.typing import Protocol
from cued.workspace.tuples import NamedTuple

_SCRIPT_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts")
_JSON_EXTRAS = r'(?s)("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/'


class Sources(Protocol):
    """The files of a checkout, by their paths from its root."""

    def exists(self, path: str) -> bool: ...

    def text(self, path: str) -> str:
        """Empty if there is no such file."""

    def imports(self, path: str) -> Sequence[Import]: ...

    def defines(self, path: str, name: str) -> bool: ...

    def files_in(self, folder: str) -> Sequence[str]:
        """The paths directly in a folder; the root is the empty string."""


class System(NamedTuple):
    locate: Callable[[Sources, str, str, str], Iterable[Ref]]
    passes_on: bool = True  # whether what a file imports can be imported from it


def _python(sources: Sources, path: str, module: str, name: str) -> Iterator[Ref]:
    dots = len(module) - len(module.lstrip("."))
    parts = [part for part in module.split(".") if part]
    if dots:
        roots = _folders_above(path)[dots - 1 : dots]
    elif parts and parts[0] not in sys.stdlib_module_names:
        outer = [folder for folder in _folders_above(path) if not sources.exists(join(folder, "__init__.py"))]
        roots = list(dict.fromkeys(root for folder in outer or [""] for root in (folder, join(folder, "src"))))
    else:
        roots = []
    for root in roots:
        for folder, inner in _splits(join(root, *parts), name):
            files = (join(folder, "__init__.py"), f"{folder}.py", join(folder, "__init__.pyi"), f"{folder}.pyi")
            yield from _first(sources, files, inner)


def _javascript(sources: Sources, path: str, module: str, name: str) -> list[Ref]:
    if not module:
        return [Ref(path, name)]
    bases = [join(dirname(path), module)] if module.startswith(".") else _aliased(sources, path, module)
    files = []
    for base in bases:
        stem, suffix = splitext(base)
        if suffix in _SCRIPT_SUFFIXES:  # TypeScript imports a file by the name that it has once compiled
            files += [stem + suffix.replace("j", "t"), f"{stem}.tsx", base]
        files += [start + suffix for start in (base, f"{base}/index") for suffix in _SCRIPT_SUFFIXES]
    return _first(sources, files, name or "default")


def _aliased(sources: Sources, path: str, module: str) -> list[str]:
    folder, text = _nearest(sources, path, "tsconfig.json", "jsconfig.json")
    base_url = _setting(text, "compilerOptions", "baseUrl")
    base = join(folder, base_url) if isinstance(base_url, str) else folder
    for pattern, targets in sorted(_paths(text, "compilerOptions", "paths"), reverse=True):
        if module == pattern or (pattern.endswith("*") and module.startswith(pattern[:-1])):
            return [join(base, target.replace("*", module[len(pattern) - 1 :])) for target in targets]
    return [join(base, module)] if base_url else []


def _go(sources: Sources, path: str, module: str, name: str) -> list[Ref]:
    folder = dirname(path)
    if module:
        root, text = _nearest(sources, path, "go.mod")
        declared = re.search(r'(?m)^\s*module\s+"?([^\s"]+)', text)
        if not declared or not f"{module}/".startswith(f"{declared[1]}/"):
            return []
        folder = join(root, module[len(declared[1]) + 1 :]).rstrip("/")
    sees_tests = not module and path.endswith("_test.go")
    files = (file for file in sources.files_in(folder) if file.endswith(".go"))
    return [Ref(file, name) for file in files if sees_tests or not file.endswith("_test.go")]


def _rust(sources: Sources, path: str, module: str, name: str) -> Iterator[Ref]:
    parts = [part for part in re.split(r"::|\.", f"{module}.{name}") if part]
    folder = dirname(path) if basename(path) in ("mod.rs", "lib.rs", "main.rs") else path.removesuffix(".rs")
    while parts and parts[0] in ("crate", "super", "self"):
        word = parts.pop(0)
        if word == "crate":
            roots = (each for each in _folders_above(path) if _first(sources, _crate_files(each), ""))
            folder = next(roots, folder)
        elif word == "super":
            folder = dirname(folder)
    for each, inner in _splits(folder, ".".join(parts)):
        yield from _first(sources, (f"{each}.rs", join(each, "mod.rs"), *_crate_files(each)), inner)


def _crate_files(folder: str) -> tuple[str, str]:
    return join(folder, "lib.rs"), join(folder, "main.rs")


def _packages(sources: Sources, path: str, module: str, name: str) -> Iterator[Ref]:
    """A package is a folder. A class is in the file of its name, and anything else in any Kotlin or Swift file."""
    parts = [part for part in f"{module}.{name}".split(".") if part]
    depth = next((at for at, part in enumerate(parts) if part[0].isupper()), len(parts) - 1)
    inner, suffix = parts[depth:], splitext(path)[1]
    homes = dict.fromkeys((path, f"/{path}".replace("/src/test/", "/src/main/")[1:]))
    roots = dict.fromkeys(root for home in homes for root in _folders_above(home)[: None if depth else 1])
    for folder in (join(root, *parts[:depth]) for root in roots):
        named = _first(sources, (join(folder, inner[0] + each) for each in (suffix, ".java", ".kt")), ".".join(inner))
        others = sources.files_in(folder) if not named and suffix in (".kt", ".kts", ".swift") else ()
        yield from named or (Ref(file, ".".join(inner)) for file in others if file.endswith((".kt", ".swift")))


def _php(sources: Sources, path: str, module: str, name: str) -> list[Ref]:
    file = f"{name.partition('.')[0]}.php"
    if not module:
        return _first(sources, [join(dirname(path), file)], name)
    root, text = _nearest(sources, path, "composer.json")
    prefixes = [*_paths(text, "autoload", "psr-4"), *_paths(text, "autoload-dev", "psr-4")]
    files = [
        join(root, folder, module[len(prefix) :].replace("\\", "/"), file)
        for prefix, folders in sorted(prefixes, reverse=True)
        if f"{module}\\".startswith(prefix)
        for folder in folders
    ]
    return _first(sources, files, name)


def _includes(sources: Sources, path: str, module: str, name: str) -> list[Ref]:
    """A file that is read in whole. What a header declares is looked for in the source file beside it."""
    roots = [root for folder in _folders_above(path) for root in (folder, join(folder, "include"))] if module else []
    files = (join(root, module + suffix) for root in roots for suffix in ("", splitext(path)[1]))
    found = _first(sources, files, name)
    if found and splitext(module)[1].startswith(".h") and sources.defines(found[0].path, name):
        beside = _first(sources, (splitext(found[0].path)[0] + each for each in (".c", ".cc", ".cpp", ".cxx")), name)
        return [ref for ref in beside if sources.defines(ref.path, name)] or found
    return found


def _folders_above(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:length]) for length in range(len(parts) - 1, -1, -1)]


def _splits(folder: str, name: str) -> list[tuple[str, str]]:
    """Any leading parts of a dotted name may be modules."""
    parts = name.split(".")
    return [(join(folder, *parts[:at]).rstrip("/"), ".".join(parts[at:])) for at in range(len(parts))]


def _first(sources: Sources, files: Iterable[str], name: str) -> list[Ref]:
    inside = (file for file in map(normpath, files) if not file.startswith(("/", "../")))
    return next(([Ref(file, name)] for file in inside if sources.exists(file)), [])


def _nearest(sources: Sources, path: str, *names: str) -> tuple[str, str]:
    """The folder and text of the closest file with one of these names."""
    found = _first(sources, (join(folder, name) for folder in _folders_above(path) for name in names), "")
    return (dirname(found[0].path), sources.text(found[0].path)) if found else ("", "")


def _setting(text: str, *keys: str) -> object:
    """From JSON that may have comments and trailing commas."""
    try:
        value = json.loads(re.sub(r",(?=\s*[]}])", "", re.sub(_JSON_EXTRAS, r"\1", text.lstrip("\ufeff"))))
    except (ValueError, RecursionError):
        return None
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _paths(text: str, *keys: str) -> list[tuple[str, list[str]]]:
    table = _setting(text, *keys)
    entries = table.items() if isinstance(table, dict) else ()
    return [(key, [str(each) for each in (value if isinstance(value, list) else [value])]) for key, value in entries]


SYSTEMS = {
    "python": System(_python),
    "javascript": System(_javascript),
    "go": System(_go, passes_on=False),
    "rust": System(_rust),
    "packages": System(_packages, passes_on=False),
    "php": System(_php, passes_on=False),
    "includes": System(_includes),
}
