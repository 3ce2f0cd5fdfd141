"""`re`, imported when it is first used. Most events need no pattern."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from re import *  # noqa: F403
else:

    def __getattr__(name):
        import re

        return globals().setdefault(name, getattr(re, name))
