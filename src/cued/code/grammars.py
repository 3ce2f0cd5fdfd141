"""Loading a tree-sitter grammar in about a millisecond."""

import os
import time
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder

import tree_sitter

from cued.workspace.errors import CuedError
from cued.workspace.tuples import NamedTuple

_ALWAYS_QUICK = 30_000  # bytes


class Grammar(NamedTuple):
    language: tree_sitter.Language
    version: str

    def parse(self, source: bytes) -> tree_sitter.Node:
        return tree_sitter.Parser(self.language).parse(source).root_node

    def parse_within_reason(self, source: bytes) -> tree_sitter.Node | None:
        """None if recovering from errors takes too long, as it can in a large file that is not in this language."""
        if len(source) < _ALWAYS_QUICK:
            return self.parse(source)
        limit = time.thread_time() + 0.5 + len(source) / 1e6
        parser, view = tree_sitter.Parser(self.language), memoryview(source)
        tree = parser.parse(
            lambda offset, _: view[offset : offset + 512],
            progress_callback=lambda _, has_error: has_error and time.thread_time() > limit,
        )
        return tree.root_node if tree else None


@cache
def load_grammar(package: str, entry: str = "language") -> Grammar:
    """Load the package's extension alone: its `__init__` imports importlib.resources, which costs more than a parse."""
    folders = list(_find(package, None).submodule_search_locations or ())
    spec = _find(f"{package}._binding", folders)
    binding = spec.loader and spec.loader.create_module(spec)
    assert spec.loader and binding  # noqa: PT018
    spec.loader.exec_module(binding)
    return Grammar(tree_sitter.Language(getattr(binding, entry)()), _version(package, os.path.dirname(folders[0])))


def _find(module: str, folders: list[str] | None) -> ModuleSpec:
    if spec := PathFinder.find_spec(module, folders):
        return spec
    raise CuedError(f"the grammar {module} is not installed; reinstall cued")


def _version(package: str, site: str) -> str:
    """From the name of the `.dist-info` folder, as importlib.metadata is too slow for a hook."""
    prefix = f"{package}-"
    names = (name for name in os.listdir(site) if name.startswith(prefix) and name.endswith(".dist-info"))
    return max(names, default="").removeprefix(prefix).removesuffix(".dist-info")
