"""The name under which a plugin that an earlier release installed looks for the clients."""

from cued.clients import load

__all__ = ["load"]
