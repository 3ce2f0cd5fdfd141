"""The names of `typing` that annotations need. They are blanks in a hook, where nothing reads an annotation.

The gate is known by its `-S`. Any other process gets the real names, since its user may inspect the public records.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING or not sys.flags.no_site:
    from typing import Any, Literal, NamedTuple, Protocol, TypeVar
else:
    from cued.workspace.tuples import NamedTuple

    Any = Protocol = object

    class Literal:
        def __class_getitem__(cls, values):
            return object

    def TypeVar(name, *constraints, bound=object):
        return bound


__all__ = ["TYPE_CHECKING", "Any", "Literal", "NamedTuple", "Protocol", "TypeVar"]
