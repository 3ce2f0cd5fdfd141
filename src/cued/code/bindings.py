"""tree-sitter and its grammars, by their extension modules alone.

The packages' own `__init__` import `typing` and `importlib.resources`, which cost a hook more than a parse does.
"""

from types import ModuleType

from cued.workspace.lean.extensions import extension_of
from cued.workspace.lean.typing import TYPE_CHECKING


def binding_of(package: str) -> ModuleType:
    return extension_of(package, "_binding")


if TYPE_CHECKING:
    from tree_sitter import Language, Node, Parser, Query, QueryCursor
else:
    _core = binding_of("tree_sitter")
    Language, Node, Parser = _core.Language, _core.Node, _core.Parser
    Query, QueryCursor = _core.Query, _core.QueryCursor

__all__ = ["Language", "Node", "Parser", "Query", "QueryCursor", "binding_of"]
