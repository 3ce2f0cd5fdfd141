"""Path patterns, as cues and task scopes write them."""

from functools import lru_cache


def has_wildcard(pattern: str) -> bool:
    return any(character in pattern for character in "*?[")


@lru_cache(maxsize=1024)  # the notes on one file all ask the same
def matches_path(pattern: str, path: str) -> bool:
    """Like `.gitignore`: `*` stays in a folder, `**` crosses them, and a folder covers what is in it.

    A pattern with no slash matches a name at any depth.
    """
    wanted = pattern.removeprefix("./").strip("/").split("/")
    if "/" not in pattern.rstrip("/"):
        wanted = ["**", *wanted]
    names = path.split("/")
    reached = {0}
    for part in wanted:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _matches_name(part, names[at])}
        if not reached:
            return False
    return True


def _matches_name(part: str, name: str) -> bool:
    # Equality first: `[id].tsx` is a real file name in several frameworks.
    if part == name or not has_wildcard(part):
        return part == name
    from fnmatch import fnmatchcase

    return fnmatchcase(name, part)
