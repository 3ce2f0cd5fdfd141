"""`sqlite3` by its C part alone. The package imports `datetime`, for adapters that cued does not use."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import *  # noqa: F403
else:
    from _sqlite3 import *  # noqa: F403
    from _sqlite3 import sqlite_version

    sqlite_version_info = tuple(map(int, sqlite_version.split(".")))
