"""Loading a tree-sitter grammar in about a millisecond."""

import os
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from typing import NamedTuple

import tree_sitter

from cued.workspace.errors import CuedError


class Grammar(NamedTuple):
    language: tree_sitter.Language
    version: str

    def parse(self, source: bytes) -> tree_sitter.Node | None:
        return tree_sitter.Parser(self.language).parse(source).root_node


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
