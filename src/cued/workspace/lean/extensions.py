"""A package's extension module, without the imports of its `__init__`."""

import sys
from collections.abc import Sequence
from types import ModuleType

from cued.workspace.lean.typing import TYPE_CHECKING

if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec


def extension_of(package: str, module: str) -> ModuleType:
    """It is entered under its own name, so that whoever imports the package later gets the same classes."""
    name = f"{package}.{module}"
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
