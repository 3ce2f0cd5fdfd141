"""A fold as bytes. This uses the C part of `pickle`, as the package imports `re` and `struct`."""

import io
from _pickle import Unpickler, UnpicklingError, dumps

_RECORDS = ("cued.session.", "cued.workspace.activity", "cued.workspace.events", "cued.workspace.git")


def pickled(fold: object) -> bytes:
    return dumps(fold)


def unpickled(data: bytes) -> object:
    return _RecordsOnly(io.BytesIO(data)).load()


class _RecordsOnly(Unpickler):
    """Builds the fold's own records and nothing else, so that a planted file can run no code."""

    def find_class(self, module: str, name: str) -> type:
        found = super().find_class(module, name) if module.startswith(_RECORDS) and name.isidentifier() else None
        if not isinstance(found, type) or found.__module__ != module or module.endswith(".ledger"):
            raise UnpicklingError(f"{module}.{name} is no part of a fold")
        return found
