"""How the gate's process finds modules. Python's own way would add a tenth to a hook's time."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec, SourceFileLoader
else:  # the same classes, without the import of `importlib` and `warnings`
    from _frozen_importlib import ModuleSpec
    from _frozen_importlib_external import SourceFileLoader


class _OwnModules:
    """Goes straight to the source of a module of cued, where Python would ask three finders and list the folder."""

    @staticmethod
    def find_spec(name: str, folders: "Sequence[str] | None", target: object = None) -> ModuleSpec | None:
        if not (folders and name.startswith("cued.")):
            return None
        stem = f"{folders[0]}{os.sep}{name.rpartition('.')[2]}"
        for file, inside in ((f"{stem}{os.sep}__init__.py", [stem]), (f"{stem}.py", None)):
            if os.access(file, os.F_OK):
                spec = ModuleSpec(name, SourceFileLoader(name, file), origin=file)
                spec.has_location, spec.submodule_search_locations = True, inside
                return spec
        return None


class _Environment:
    """Stands last on the path for the packages that `-S` left out. Most hooks need none but those beside cued."""

    @staticmethod
    def find_spec(name: str, target: object = None) -> ModuleSpec | None:
        import importlib.util
        import site

        sys.path.remove(__file__)
        site.main()
        return importlib.util.find_spec(name)


def install() -> None:
    sys.meta_path.insert(0, _OwnModules)
    sys.path.append(__file__)  # any absolute path that is no folder would do
    sys.path_importer_cache[__file__] = _Environment
