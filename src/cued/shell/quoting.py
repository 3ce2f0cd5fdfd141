"""Words as a command that could be typed again."""

from cued.shell.wrappers import Words


def in_folder(folder: str, command: str) -> str:
    return command if folder in (".", "?") else f"cd {quoted((folder,))} && {command}"


def quoted(words: Words) -> str:
    return " ".join(word if word and not set(word) & set(" \t\n'\"|&;<>()\\") else _quote(word) for word in words)


def _quote(word: str) -> str:
    name, equals, value = word.partition("=")
    if equals and name.isidentifier():
        return f"{name}={_quote(value)}"
    return f'"{word}"' if "'" in word and '"' not in word else "'" + word.replace("'", "'\\''") + "'"
