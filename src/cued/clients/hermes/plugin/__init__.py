"""cued for Hermes, as a plugin and as a MemoryProvider. Written by `cued init`; `cued uninstall` removes it.

These files run in Hermes's Python, which need not have cued, so they import each other by relative names.
"""

from typing import Any


def register(context: Any) -> None:
    """Hermes calls this once for each role that its config gives this folder."""
    if hasattr(context, "register_memory_provider"):
        from .provider import CuedProvider

        context.register_memory_provider(CuedProvider())
    else:
        from .listener import Listener

        listener = Listener()
        for name, callback in listener.callbacks().items():
            context.register_hook(name, callback)
        context.register_command("cued:remember", listener.remember, "Save your exact words as a cued note")
