"""Working memory for coding agents. The names below are the whole public API."""

TYPE_CHECKING = False  # importing `typing` must wait until a hook has switched the garbage collector off
if TYPE_CHECKING:
    from cued.api import Memory, Recalled
    from cued.notes.note import Cue
    from cued.workspace.errors import CuedError
    from cued.workspace.events import Event, Reply, ToolCall

__all__ = ["Cue", "CuedError", "Event", "Memory", "Recalled", "Reply", "ToolCall"]


def __getattr__(name: str) -> object:
    """On demand, because every hook imports this package and none needs these."""
    if name not in __all__:
        raise AttributeError(f"module 'cued' has no attribute {name!r}")
    import importlib

    return getattr(importlib.import_module("cued.workspace.errors" if name == "CuedError" else "cued.api"), name)
