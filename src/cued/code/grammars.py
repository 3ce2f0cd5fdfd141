"""Loading a tree-sitter grammar in about a millisecond."""

import os
import time
from functools import cache

from cued.code.bindings import Language, Node, Parser, binding_of
from cued.workspace.errors import CuedError
from cued.workspace.tuples import NamedTuple

_ALWAYS_QUICK = 30_000  # bytes


class Grammar(NamedTuple):
    language: Language
    version: str

    def parse(self, source: bytes) -> Node:
        return Parser(self.language).parse(source).root_node

    def parse_within_reason(self, source: bytes) -> Node | None:
        """None if recovering from errors takes too long, as it can in a large file that is not in this language."""
        if len(source) < _ALWAYS_QUICK:
            return self.parse(source)
        limit = time.thread_time() + 0.5 + len(source) / 1e6
        parser, view = Parser(self.language), memoryview(source)
        tree = parser.parse(
            lambda offset, _: view[offset : offset + 512],
            progress_callback=lambda _, has_error: has_error and time.thread_time() > limit,
        )
        return tree.root_node if tree else None


@cache
def load_grammar(package: str, entry: str = "language") -> Grammar:
    try:
        binding = binding_of(package)
    except ModuleNotFoundError as error:
        raise CuedError(f"the grammar {error.name} is not installed; reinstall cued") from None
    site = os.path.dirname(os.path.dirname(str(binding.__file__)))
    return Grammar(Language(getattr(binding, entry)()), _version(package, site))


def _version(package: str, site: str) -> str:
    """From the name of the `.dist-info` folder, as importlib.metadata is too slow for a hook."""
    prefix = f"{package}-"
    names = (name for name in os.listdir(site) if name.startswith(prefix) and name.endswith(".dist-info"))
    return max(names, default="").removeprefix(prefix).removesuffix(".dist-info")
