"""The index keys under which any cue that could hold is filed. The gate uses these too, so nothing is imported."""


def path_keys(path: str) -> list[str]:
    """The key of every pattern that could match this path."""
    names = path.split("/")
    keys = ["*"]
    for depth, name in enumerate(names, 1):
        keys += ["/" + "/".join(names[:depth]), name, "*." + name.rpartition(".")[2]]
    return keys
