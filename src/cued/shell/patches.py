"""The files that a patch changes."""

_ENVELOPE_HEADERS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def patched_paths(text: str) -> tuple[str, ...]:
    """Paths as the patch gives them, from `apply_patch` text or a unified diff, without a diff's `a/` and `b/`."""
    lines = [line.removesuffix("\r") for line in text.removeprefix("\ufeff").split("\n")]
    paths = [line.partition(":")[2].strip() for line in lines if line.startswith(_ENVELOPE_HEADERS)]
    return tuple(dict.fromkeys(filter(None, paths or _diff_paths(lines))))


def _diff_paths(lines: list[str]) -> list[str]:
    paths: list[str] = []
    for line, second, third in zip(lines, [*lines[1:], ""], [*lines[2:], "", ""], strict=False):
        # All three lines, because a removed line of SQL or Lua also starts with `--- `.
        if line.startswith("--- ") and second.startswith("+++ ") and third.startswith("@@"):
            old, new = (header[4:].partition("\t")[0].strip().strip('"') for header in (line, second))
            if old.startswith(("a/", "/dev/null")) and new.startswith(("b/", "/dev/null")):
                paths += [path[2:] for path in (old, new) if path != "/dev/null"]
            else:
                paths.append(old if new == "/dev/null" else new)
        elif line.startswith(("rename from ", "rename to ")):
            paths.append(line.split(" ", 2)[2])
    return paths
