"""`pickle` by its C part alone. The module imports `re`, and defines all of it again in Python."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pickle import *  # noqa: F403
else:
    from _pickle import *  # noqa: F403
