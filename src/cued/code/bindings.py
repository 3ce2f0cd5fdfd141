"""tree-sitter and its grammars, by their extension modules alone.

The packages' own `__init__` import `typing` and `importlib.resources`, which cost a hook more than a parse does.
"""

import sys
from collections.abc import Sequence
from types import ModuleType

from cued.workspace.lean.typing import TYPE_CHECKING

if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec


def binding_of(package: str) -> ModuleType:
    """It is entered under its own name, so that whoever imports the package later gets the same classes."""
    name = f"{package}._binding"
    if name not in sys.modules:
        spec = _find(name, _find(package, None).submodule_search_locations)
        binding = spec.loader and spec.loader.create_module(spec)
        assert spec.loader and binding  # noqa: PT018
        spec.loader.exec_module(binding)
        binding.__spec__, binding.__file__ = spec, spec.origin
        sys.modules[name] = binding
    return sys.modules[name]


def _find(module: str, folders: Sequence[str] | None) -> "ModuleSpec":
    for finder in sys.meta_path:
        if spec := finder.find_spec(module, folders):
            return spec
    raise ModuleNotFoundError(f"No module named {module!r}", name=module)


if TYPE_CHECKING:
    from tree_sitter import Language, Node, Parser, Query, QueryCursor
else:
    _core = binding_of("tree_sitter")
    Language, Node, Parser = _core.Language, _core.Node, _core.Parser
    Query, QueryCursor = _core.Query, _core.QueryCursor

__all__ = ["Language", "Node", "Parser", "Query", "QueryCursor", "binding_of"]
