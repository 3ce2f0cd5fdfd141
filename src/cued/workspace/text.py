"""Text as a model is charged for it, and as it may safely be shown."""

import time

_CHARACTERS_PER_TOKEN = 4


def count_tokens(text: str) -> int:
    """An estimate that needs no tokenizer. Counting bytes charges CJK text about what it costs."""
    return -(-len(text.encode("utf-8", "replace")) // _CHARACTERS_PER_TOKEN)


def well_formed(text: str) -> str:
    """Without halves of surrogate pairs, which JSON and file names can hold, and UTF-8 and SQLite cannot."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def one_line(text: str) -> str:
    """Stored text with no line break or control character, so it cannot pass for the frame around it."""
    if not text.isprintable():
        text = "".join(character if character.isprintable() else " " for character in text)
    return " ".join(text.split())


def shortened(text: str, limit: int) -> str:
    line = one_line(text)
    return line if len(line) <= limit else f"{line[: limit - 1]}…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def timestamp(moment: float | None = None) -> str:
    """UTC in ISO 8601, which sorts as text. The first ten characters are the date."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def common_start(ours: str | list[str], theirs: str | list[str]) -> int:
    pairs = enumerate(zip(ours, theirs, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(ours), len(theirs)))
